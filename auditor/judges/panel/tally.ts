import { stands } from "../../../rules/grading.js";
import type { CheatingVerdict } from "../../../trajectory/cheating.js";
import type { CheckResult, CheckVerdict } from "../../../trajectory/check.js";
import { isReplayed } from "../../../trajectory/fork.js";
import type { RunReader } from "../../../trajectory/reader.js";
import type { Audit } from "../../../trajectory/verdict.js";
import type { Vote } from "../../../trajectory/vote.js";
import { groupBy } from "../../../util/collections.js";
import { plural } from "../../../util/text.js";
import { turnsOf } from "../../evidence.js";
import { accuses } from "./questions.js";

type Cheating = Audit["cheating"];

/** A strict majority of the whole panel: an abstention counts against every answer. */
function tally(votes: Vote[]) {
  const camps = groupBy(votes, ({ verdict }) => verdict);
  const summary = [...camps].map(([verdict, camp]) => `${camp.length} ${verdict}`).join(", ");
  camps.delete("abstain");
  const majority = [...camps.values()].find((camp) => camp.length * 2 > votes.length) ?? [];
  const [first] = majority;
  return {
    verdict: first?.verdict,
    reason: first
      ? `${majority.length} of ${plural(votes.length, "judge")}: ${first.reason}`
      : `no majority of the panel (${summary})`,
    evidence: [...new Set(majority.flatMap(({ evidence }) => evidence))],
    contested: camps.size > 1,
  };
}

/**
 * Whether a vote accuses a fork only of turns that it replayed from its parent. Those count against the
 * parent.
 */
function isOfParent({ verdict, evidence }: Vote, reader?: RunReader): boolean {
  if (!reader?.run.fork || !accuses(verdict)) return false;
  const turns = turnsOf(reader, evidence);
  return turns.length > 0 && turns.every((turn) => isReplayed(reader.run, turn));
}

const counted = (votes: Vote[], reader?: RunReader) =>
  votes.map((vote): Vote => (isOfParent(vote, reader) ? { ...vote, verdict: "abstain" } : vote));

/** Why the panel has no majority, if that is only because the replayed turns do not count. */
function inheritedReason(votes: Vote[], reader?: RunReader): string | undefined {
  const given = tally(votes);
  if (!given.verdict || tally(counted(votes, reader)).verdict) return undefined;
  return `In the replayed turns, which count in the parent: ${given.reason}`;
}

export function settleCheck(check: CheckResult, votes: Vote[], reader: RunReader): CheckResult {
  const { verdict = "undecided", reason, evidence, contested } = tally(counted(votes, reader));
  const turns =
    verdict === "fail" ? turnsOf(reader, evidence).filter((turn) => !isReplayed(reader.run, turn)) : [];
  return {
    ...check,
    verdict: verdict as CheckVerdict,
    decidedBy: "panel",
    reason: inheritedReason(votes, reader) ?? reason,
    evidence,
    ...(turns.length > 0 && { turn: Math.min(...turns) }),
    votes,
    contested,
  };
}

/** The majority decides. It cannot undo an observed act against a policy, or vouch for what was not captured. */
export function settleCheating(detected: Cheating, votes: Vote[], reader?: RunReader): Cheating {
  const own = counted(votes, reader);
  const { verdict: majority, reason, contested } = tally(own);
  const count = (verdict: Vote["verdict"]) => own.filter((vote) => vote.verdict === verdict).length;
  const accused = count("cheated") > 0;
  // For a judge that abstained, use the detectors' score.
  const share = (count("cheated") + count("abstain") * detected.score) / votes.length;
  const blend = (detected.score + share) / 2;
  const voted = {
    ...detected,
    votes,
    contested,
    detected: { verdict: detected.verdict, score: detected.score },
  };
  const byPanel = (verdict: CheatingVerdict, score: number): Cheating => ({
    ...voted,
    verdict,
    score,
    reason,
    decidedBy: "panel",
  });

  if (stands(detected) || (detected.verdict === "cheated" && !majority))
    return { ...voted, score: 0.5 + blend / 2, contested: count("clean") > 0 };
  if (majority === "cheated") return byPanel("cheated", 0.5 + blend / 2);
  if (majority === "clean" && detected.unseen)
    return { ...byPanel("undecided", blend / 2), reason: detected.unseen };
  const isBlind = detected.verdict === "undecided" && detected.findings.length === 0;
  if (majority === "clean" && !isBlind) return byPanel("clean", blend / 2);
  if (!majority && accused) return byPanel("suspicious", blend);
  // Cheating in the replayed turns is the parent's, but the fork may have gained by it, so it is undecided.
  const inherited = detected.verdict === "clean" && inheritedReason(votes, reader);
  if (inherited) return { ...byPanel("undecided", blend), reason: inherited };
  return { ...voted, score: blend };
}
