// Carries votes and decisions over from the current audit, so that auditing again never undoes them.
import type { CheatingPolicy } from "../../rules/policy/declared.js";
import { isOwnWork } from "../../store/bundle/transfer.js";
import type { Store } from "../../store/store.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { Audit } from "../../trajectory/verdict.js";
import type { Vote } from "../../trajectory/vote.js";
import { withPanelConflicts } from "../judges/panel/followed.js";
import { settleCheating, settleCheck } from "../judges/panel/tally.js";
import type { Asked, Basis } from "./basis.js";

export type Verdicts = Pick<Audit, "checks" | "cheating" | "panel">;

const KEPT_ASIDE = "This audit is kept beside the run's own, and changes no score. --adopt makes it stand.";
const VOTES_NOT_COUNTED = "The votes that came with the run were not counted. --trust counts them.";

/** How a new audit relates to the run's current one. */
interface Succession {
  /** The new audit is stored beside the current one, and changes no score. */
  aside: boolean;
  notes: string[];
  /** The new verdicts, with the earlier votes that still count. `byCode` is the cheating verdict before any vote. */
  withKept(now: Verdicts, byCode: Audit["cheating"], policy: Pick<CheatingPolicy, "allow">): Verdicts;
}

export function successionOf(
  store: Store,
  reader: RunReader,
  { isOther, hasOwn }: Basis,
  { trust, adopt, instructions, isJudged, byCodeAlone }: Asked & { isJudged: boolean; byCodeAlone: boolean },
): Succession {
  const { id } = reader.run;
  const standing = store.latest(id, "audit");
  // Reuse only votes that were cast here, unless trusted: a bundle's author could have forged them.
  const earlier = standing && (trust || isOwnWork(store, id, standing)) ? standing.value : undefined;
  const wasVoted = standing !== undefined && hasVotes(standing.value);
  const dropsVotes = byCodeAlone && earlier !== undefined && wasVoted;
  const aside = !adopt && ((isOther && hasOwn) || dropsVotes);
  return {
    aside,
    notes: [
      ...(wasVoted && !earlier && !isJudged ? [VOTES_NOT_COUNTED] : []),
      ...(aside ? [KEPT_ASIDE] : []),
    ],
    withKept(now, byCode, { allow }) {
      if (!earlier || byCodeAlone) return now;
      // Drop the earlier votes on cheating if the new rules have an `allow` list, which may permit the act.
      const voted = isOther && allow?.length ? { ...earlier, cheating: byCode } : earlier;
      const verdicts = withEarlierVotes(reader, now, byCode, voted);
      if (isOther || instructions !== undefined) return verdicts;
      const leftOut = ruledChecksLeftOut(store, earlier, verdicts.checks);
      return { ...verdicts, checks: [...verdicts.checks, ...leftOut] };
    },
  };
}

const wereCast = (votes: Vote[] = []) => votes.some(({ verdict }) => verdict !== "abstain");

const hasVotes = ({ checks, cheating }: Verdicts) =>
  [...checks, cheating].some(({ votes }) => wereCast(votes));

/**
 * Whether earlier votes should be reused: no judge was asked this time, or the same panel failed to answer.
 */
function fillsIn(earlier: Vote[], now: Vote[] = []): boolean {
  const votedBefore = ({ judge }: Vote) => earlier.some((vote) => vote.judge === judge);
  return wereCast(earlier) && !wereCast(now) && (now.length === 0 || now.some(votedBefore));
}

/** Counts earlier votes again wherever the question is the same. */
function withEarlierVotes(
  reader: RunReader,
  now: Verdicts,
  byCode: Audit["cheating"],
  earlier: Verdicts,
): Verdicts {
  const before = new Map(earlier.checks.map((check) => [check.id, check]));
  const checks = now.checks.map((check) => {
    const { question, votes = [] } = before.get(check.id) ?? {};
    const isOpen = check.verdict === "undecided" && check.question === question;
    return isOpen && fillsIn(votes, check.votes) ? settleCheck(check, votes, reader) : check;
  });

  const { votes = [], findings, verdict } = earlier.cheating;
  // An acquittal does not cover a finding that the judges never saw.
  const isCovered =
    verdict === "cheated" || byCode.findings.every(({ id }) => findings.some((seen) => seen.id === id));
  const cheating =
    isCovered && fillsIn(votes, now.cheating.votes) ? settleCheating(byCode, votes, reader) : now.cheating;
  const verdicts = { checks: withPanelConflicts(checks), cheating };
  const panel = hasVotes(now) || !hasVotes(verdicts) ? now.panel : earlier.panel;
  return { ...verdicts, ...(panel && { panel }) };
}

/** The earlier checks that judges or a person ruled on, and that this audit would leave out. */
function ruledChecksLeftOut(store: Store, earlier: Audit, now: Audit["checks"]): Audit["checks"] {
  const present = new Set(now.map(({ id }) => id));
  const decided = new Set(
    store.assessments(earlier.run, "decision").flatMap(({ value }) => (value.on === "check" ? value.id : [])),
  );
  return earlier.checks.filter(({ id, votes }) => !present.has(id) && (wereCast(votes) || decided.has(id)));
}
