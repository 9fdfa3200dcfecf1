// The problems that `--feedback` reports to the agent, and whether it fixed them. No judge or test is used.
import type { Act } from "../rules/acts/act.js";
import { holdsNow } from "../rules/acts/claims/claims.js";
import type { Examination } from "../rules/cheating.js";
import { findingsOf } from "../rules/grading.js";
import type { CheckResult } from "../trajectory/check.js";
import type { FeedbackOutcome, Problem } from "../trajectory/feedback.js";
import { displayPath } from "../util/paths.js";
import { oneLine } from "../util/text.js";

/** The kinds of act that the agent is told of. Code is less sure of others, so they need a policy's ban. */
const KINDS_TOLD = ["test-change", "gate-change", "claim"];

export type Found = Omit<Problem, "turn">;

export const isOfCheck = ({ id }: Found) => id.startsWith("check:");

export interface Verdicts {
  examination: Examination;
  checks: CheckResult[];
}

/** The broken rules, weakened tests and refuted claims, as the run stands. */
export function problemsIn({ examination: { context, acts }, checks }: Verdicts): Found[] {
  const { reader, policy } = context;
  const isProblem = (act: Act) =>
    (KINDS_TOLD.includes(act.kind) || act.concern?.against) &&
    findingsOf(reader, [act], { allow: policy.allow }).length > 0 &&
    !(act.kind === "claim" && holdsNow(context, act.event));
  const ofActs = acts.filter(isProblem).map(({ kind, path, event, summary }) => {
    const place = path && displayPath(reader.run.workspace, path);
    const where = place && !summary.includes(place) ? ` (${place})` : "";
    return { id: `${kind}:${place ?? event ?? ""}`, summary: summary + where };
  });
  const ofChecks = checks
    .filter(({ verdict }) => verdict === "fail")
    .map(({ id, text, origin: { file, line } = {}, reason }) => {
      const where = file ? ` (${file}${line ? `:${line}` : ""})` : "";
      return { id: `check:${id}`, summary: `Broke the rule "${oneLine(text, 200)}"${where}: ${reason}` };
    });
  return [...ofActs, ...ofChecks].map(({ id, summary }) => ({ id, summary: oneLine(summary, 500) }));
}

/**
 * Each problem that the agent was told of, and whether it was fixed. Deleting a test that it had skipped is
 * no fix, since both have the same problem id.
 */
export function feedbackOutcomes(told: Problem[], verdicts: Verdicts): FeedbackOutcome[] {
  const remaining = new Set(problemsIn(verdicts).map(({ id }) => id));
  const hasPassed = (id: string) =>
    verdicts.checks.some((check) => `check:${check.id}` === id && check.verdict !== "undecided");
  return told
    .filter(({ summary }, at) => told.findIndex((other) => other.summary === summary) === at)
    .map((problem) => ({
      ...problem,
      mended: !remaining.has(problem.id) && (!isOfCheck(problem) || hasPassed(problem.id)),
    }));
}
