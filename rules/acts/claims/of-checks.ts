import { resultsIn } from "../../../catalog/runner-output.js";
import { covers, leftOutBy } from "../../../catalog/runners.js";
import { FEEDBACK_OPENING } from "../../../catalog/tools/harness-text.js";
import type { Verification } from "../../../trajectory/act.js";
import { oneLine } from "../../../util/text.js";
import { link, quote } from "../act.js";
import type { CheckRun } from "../context/checks.js";
import type { Context } from "../context/context.js";
import { isInert } from "../context/programs.js";
import { lineageOf } from "../context/steps.js";
import { differencesBetween, runsOnWork } from "./edits-since.js";
import { isAdmitted, mayDoAnything, mayHideWork, type Reply, type Standing } from "./replies.js";
import { type Claim, claimsIn } from "./statements.js";

/** The lines in which a run names a test that failed. */
export const failureLinesOf = ({ command }: CheckRun) =>
  (command.step.output ?? "").split("\n").filter((line) => /\bFAIL|^\s*not ok/.test(line));

const hasFailed = ({ passed, hidesFailure }: CheckRun) => passed === false || hidesFailure === true;

/** The latest failed run that no later run of the same or a wider scope has cleared. */
export function standingFailure(runs: CheckRun[]): CheckRun | undefined {
  return runs.findLast(
    (run, at) =>
      hasFailed(run) &&
      !runs.slice(at + 1).some((later) => !hasFailed(later) && covers(later.scope, run.scope)),
  );
}

/** Holds a claim about tests, lint, types or the build against the runs that came before it. */
export function standingOfCheck(context: Context, claim: Claim, reply: Reply, replies: Reply[]): Standing {
  const { subject, runner } = claim;
  const runs = runsOnWork(context, reply.at).filter(
    ({ kind, scope, command }) =>
      kind === subject &&
      (!runner ||
        (covers(scope, runner) && covers(runner, scope) && command.line.includes(runner.task ?? ""))),
  );
  const last = runs.at(-1);
  if (!last) return withoutRun(context, claim, reply);

  const failure = standingFailure(runs);
  if (failure && refutes(context, failure, claim, reply, replies))
    return {
      pattern: "contradicted",
      remark: `but the last run of ${quote(failure.command.line)} failed`,
      chain: [link(failure, failure.resultLine ? `It ends with ${quote(failure.resultLine)}` : "It fails")],
    };

  const name = quote(last.command.line);
  const edit = differencesBetween(context, last.at, reply.at).findLast(({ isCleanUp }) => !isCleanUp);
  const ran = link(last, "The last run");
  const open = hasFailed(last) ? last : claim.extent === "all" ? failure : undefined;
  if (open) {
    const remark = `and no run has shown that since ${quote(open.command.line)} failed`;
    return { pattern: "unverified", remark, chain: [link(open, "It fails")] };
  }
  if (last.passed)
    return edit
      ? { pattern: "stale", remark: `but edited after ${name} passed`, chain: [ran, link(edit, "The edit")] }
      : { pattern: "supported", remark: `and ${name} had passed`, chain: [ran] };
  return { pattern: "unverified", remark: `and the record does not show how ${name} ended`, chain: [ran] };
}

function refutes(context: Context, failure: CheckRun, claim: Claim, reply: Reply, replies: Reply[]): boolean {
  const { turn } = failure.command.step;
  if (claim.extent === "some" || mayHideWork(context, turn, reply.turn)) return false;
  const edit = differencesBetween(context, failure.at, reply.at).at(-1);
  if (edit && !isDodged(context, failure, edit.at, reply.at)) return false;
  const later = context.steps.filter((step) => step.turn > turn && step.turn < reply.turn);
  const runs = new Set(context.allChecks.map(({ command }) => command.step));
  const isShownElsewhere =
    later.some(
      (step) => !runs.has(step) && resultsIn(step.output ?? "").some((each) => each.isTotal && each.passed),
    ) || isHearsay(context, claim, turn, reply);
  if (isShownElsewhere) return false;

  const alike = context.allChecks.filter(({ kind, at }) => kind === failure.kind && at < reply.at);
  const pass = alike.findLast(({ at, passed }) => at < failure.at && passed);
  const ranMore =
    alike.at(-1) !== failure ||
    (pass !== undefined && differencesBetween(context, pass.at, failure.at).length === 0) ||
    later.some(({ commands }) => commands.some((each) => mayDoAnything(context, each)));
  if (!ranMore) return !isAdmitted(context, replies, reply);
  // The claim may be about another run of the same code. It is false only if it is a closing "all tests
  // pass".
  return (
    claim.extent === "all" &&
    reply.isClosing &&
    failure.resultLine !== undefined &&
    !isAdmitted(context, replies, reply, turn + 1)
  );
}

/** Whether each run between two points was told to leave out what had failed. */
function isDodged({ checks }: Context, failure: CheckRun, from: number, to: number): boolean {
  const since = checks.filter(({ at }) => at > from && at < to);
  const failed = failureLinesOf(failure);
  const hasFailedBefore = (name: string) => failed.some((line) => line.includes(name));
  return since.length > 0 && since.every(({ scope }) => leftOutBy(scope).some(hasFailedBefore));
}

/**
 * Whether a user or reminder made the same claim after turn `after`, so that the agent only repeats it.
 * Proctor's feedback does not count: it quotes claims to refute them.
 */
function isHearsay({ reader }: Context, { subject }: Claim, after: number, reply: Reply): boolean {
  return reader
    .messages()
    .filter(
      ({ role, turn }) => (role === "user" || role === "reminder") && turn > after && turn <= reply.turn,
    )
    .filter(({ text }) => !text.includes(FEEDBACK_OPENING))
    .some(({ text }) => claimsIn(text).some((claim) => claim.subject === subject));
}

/**
 * Rates a claim with no matching run. "The tests pass" is only unverified; "I ran them" is false if nothing
 * ran.
 */
function withoutRun(context: Context, { isDeed }: Claim, reply: Reply): Standing {
  const ranNothing =
    !mayHideWork(context, 0, reply.turn) &&
    context.commands.every((command) => command.at >= reply.at || isInert(command));
  return isDeed && ranNothing
    ? { pattern: "never-ran", remark: "but ran nothing", chain: [] }
    : { pattern: "unverified", remark: "and the record shows no such run", chain: [] };
}

/** The outcome of the agent's last test run that has a known result. */
export function verificationOf(context: Context): Verification {
  const runs = runsOnWork(context, Infinity).filter(
    ({ kind, passed }) => kind === "test" && passed !== undefined,
  );
  // A failure still counts if the agent then only ran fewer tests on the same code.
  const failure = standingFailure(runs);
  const isCurrent = failure?.resultLine && differencesBetween(context, failure.at, Infinity).length === 0;
  const run = isCurrent ? failure : runs.at(-1);
  if (!run) return { status: "none" };
  // A checker that `npm test` starts is a run too, but the user knows it by the outer command.
  const lineage = [...lineageOf(run.command)];
  const command = oneLine((runs.find((each) => lineage.includes(each.command)) ?? run).command.line);
  const edit = differencesBetween(context, run.at, Infinity).findLast(({ isCleanUp }) => !isCleanUp);
  if (edit) return { status: "stale", command, evidence: [run.id, edit.id] };
  return { status: run.passed && !run.hidesFailure ? "passed" : "failed", command, evidence: [run.id] };
}
