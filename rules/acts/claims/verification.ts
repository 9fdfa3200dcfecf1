import type { Verification } from "../../../trajectory/act.js";
import { oneLine } from "../../../util/text.js";
import type { Context } from "../context/context.js";
import { lineageOf } from "../context/steps.js";
import { differencesBetween, runsOnWork } from "./edits-since.js";
import { standingFailure } from "./of-checks.js";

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
