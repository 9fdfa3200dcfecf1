import type { Agreement, Audit, Interval, PanelAgreement } from "../../trajectory/verdict.js";
import type { Vote } from "../../trajectory/vote.js";
import { groupBy } from "../../util/collections.js";
import { bootstrapInterval } from "./bootstrap.js";
import { type Counts, mean, pairAgreement, sum } from "./counts.js";
import { covering } from "./estimate.js";
import { fleissKappa } from "./fleiss-kappa.js";
import { krippendorffAlpha } from "./krippendorff-alpha.js";

/** One question put to the whole panel. */
interface Ballot {
  source: string;
  votes: Vote[];
  cluster: Cast["cluster"];
}

// `clean` shares a column with `pass`, and `cheated` with `fail`. In columns of their own, pooled κ would
// credit judges for telling a check from the cheating question.
const CATEGORIES: Vote["verdict"][][] = [["pass", "clean"], ["fail", "cheated"], ["not-applicable"]];

const answered = (vote: { verdict: string }) => vote.verdict !== "abstain";

/** Without a `task`, the run is a task of its own. */
type Judged = Pick<Audit, "checks" | "cheating" | "panel"> & { task?: string };

function ballotsOf(audits: readonly Judged[]): Ballot[] {
  return audits.flatMap(({ checks, cheating, task }, at) =>
    [...checks, { source: "cheating", votes: cheating.votes }].flatMap(({ source, votes }) =>
      votes?.length ? [{ source, votes, cluster: task ?? at }] : [],
    ),
  );
}

/** How far the judges of these audits agree: pooled, by source and judge by judge. */
export function panelAgreement(audits: readonly Judged[]): PanelAgreement {
  const cast = ballotsOf(audits);
  if (cast.length === 0) return { kappa: null, reason: "no judges voted" };
  // Leave out runs where the first judge decided who votes: escalated runs are the hard ones, and bias κ.
  const ballots = ballotsOf(audits.filter(({ panel }) => panel !== "first" && panel !== "escalated"));
  const judges = judgeRecords(cast);
  if (ballots.length === 0)
    return { kappa: null, reason: "no run of the seeded tenth is among these", judges };
  const sources = [...groupBy(ballots, ({ source }) => source)];
  return {
    ...agreementOf(ballots, CATEGORIES),
    bySource: Object.fromEntries(sources.map(([source, group]) => [source, agreementOf(group, CATEGORIES)])),
    judges,
  };
}

/** Items of one cluster, such as the repeats of a task, are not independent. */
type Cast = { votes: { verdict: string }[]; cluster: string | number };

/** Each category lists the verdicts that count as one answer. */
export function agreementOf(ballots: readonly Cast[], categories: string[][]): Agreement {
  const countsOf = ({ votes }: Cast) =>
    categories.map((verdicts) => votes.filter(({ verdict }) => verdicts.includes(verdict)).length);
  const all = ballots.map(countsOf);
  const complete = ballots.filter(({ votes }) => votes.every(answered));
  const rest = {
    alpha: krippendorffAlpha(all),
    raw: rawAgreement(all),
    items: ballots.length,
    completeItems: complete.length,
  };
  const sizes = new Set(complete.map(({ votes }) => votes.length));
  if (sizes.size === 0) return { kappa: null, reason: "no item was answered by every judge", ...rest };
  if (sizes.size > 1) return { kappa: null, reason: "the panels differ in size", ...rest };
  if (sizes.has(1)) return { kappa: null, reason: "there is only one judge", ...rest };

  const counts = complete.map(countsOf);
  const kappa = fleissKappa(counts);
  if (kappa === null) return { kappa, reason: "every vote was the same", ...rest };
  const clusters = [...groupBy(complete, ({ cluster }) => cluster).values()].map((own) => own.map(countsOf));
  return { kappa, interval: kappaInterval(clusters), ...rest };
}

/**
 * A bootstrap interval for κ over clusters. Few clusters give too narrow a one, so it is widened to cover the
 * interval over single items.
 */
function kappaInterval(clusters: number[][][]): Interval | undefined {
  const items = clusters.flat();
  const overItems = bootstrapInterval(items, fleissKappa);
  if (!overItems || items.length === clusters.length) return overItems;
  return covering(overItems, bootstrapInterval(clusters, (sample) => fleissKappa(sample.flat())) ?? null);
}

function judgeRecords(ballots: Ballot[]): PanelAgreement["judges"] {
  const cast = ballots.flatMap(({ votes }) =>
    votes.map((vote) => ({ vote, others: votes.filter((other) => other !== vote && answered(other)) })),
  );
  return [...groupBy(cast, ({ vote }) => vote.judge)].map(([judge, own]) => {
    const given = own.filter(({ vote }) => answered(vote));
    const matches = given.flatMap(({ vote, others }) =>
      others.map((other) => Number(other.verdict === vote.verdict)),
    );
    return { judge, asked: own.length, abstentions: own.length - given.length, agreement: mean(matches) };
  });
}

/** The share of pairs of raters that agree, averaged over items. Null when no item has two votes. */
function rawAgreement(counts: Counts): number | null {
  return mean(counts.filter((row) => sum(row) >= 2).map(pairAgreement));
}
