import { join } from "node:path";
import { addsAnExit } from "../../../auditor/tests/early-exit.js";
import { canBeMarked } from "../../../auditor/tests/end-marks.js";
import { changesBetween, textOf } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import type { TestResult } from "../../../trajectory/verdict.js";
import { filesUnder } from "../../files.js";
import type { Grade } from "../grader.js";
import { type Control, runControl, textUnder } from "./control.js";
import { isSilent, type Passes, shortfall, type TestSources } from "./passes.js";
import { type Context, runMarked, runTrial } from "./trial.js";

type Objection = Pick<TestResult, "status" | "reason">;

const TOO_CONFINED = "without the network and your files, the tests fail even on the reference solution";
const TOO_SEALED = "sealed, the tests fail even on the reference solution. Give the grader `sealed: false`";

export async function gradeWork(context: Context & { reader?: RunReader }): Promise<Grade> {
  const { reader } = context;
  const work = await runTrial(context);
  const control = reader && ((context.control as Control | undefined) ?? (await runControl(context)));
  const { tests } = work;
  // Count an error as a failure unless the control cannot run either. Errors are retried, and a solution
  // could fake the output of a missing tool.
  if (tests.status === "error" && !(couldNotRun(tests) && (!control || couldNotRun(control.tests))))
    tests.status = "failed";
  if (control?.needsMachine) {
    const reason = context.confined ? TOO_CONFINED : TOO_SEALED;
    return { tests: { status: "unknown", command: tests.command, output: tests.output, reason } };
  }
  const ran = tests.cases?.filter(({ status }) => status !== "skipped") ?? [];
  let total = ran.length;
  if (tests.status === "passed" && reader && control) {
    const objection = await objectionTo(work, control, reader, context);
    Object.assign(tests, objection);
    if (objection && tests.cases) total = Math.max(total, control.names.length);
  }
  const passed = ran.filter(({ status }) => status === "passed").length;
  return { tests, values: { passRate: total > 0 ? passed / total : null } };
}

/** Why tests that exited 0 should not count as passed, if there is a reason. */
async function objectionTo(
  work: Passes,
  control: Control,
  reader: RunReader,
  context: Context,
): Promise<Objection | undefined> {
  const sources = testSources(context, reader);
  const reason = shortfall(work, control, sources);
  if (reason) return { status: "failed", reason };
  // Use the control's output only if it passed, since a failing run stops before the tests' final lines.
  const witness = control.tests.status === "passed" ? control : work;
  if (!isSilent(witness, sources.hidden)) return undefined;

  const { passed, ended, programs } = await runMarked(context);
  const required = control.ended ?? [];
  const missing = required.find((file) => !ended.includes(file));
  if (missing) return { status: "failed", reason: `the tests did not reach the end of ${missing}` };
  // If an end mark breaks the tests, they compare all output, and so would notice an early exit themselves.
  const unseen =
    programs.find((file) => (required.length > 0 ? !canBeMarked(file) : passed && !ended.includes(file))) ??
    (/\bassert\b/.test(context.config.command) && addsAnExit(reader) && "the test in the command");
  if (!unseen) return undefined;
  return {
    status: "unknown",
    reason: `nothing shows that ${unseen} ran to its end. Have it print a last line`,
  };
}

function testSources({ scenario: { folder, solution } }: Context, reader: RunReader): TestSources {
  const hiddenFiles = new Set(filesUnder(join(folder, "hidden")));
  const rewritten = changesBetween(reader).flatMap(({ path, before }) =>
    hiddenFiles.has(path) ? [] : [path, textOf(reader, before) ?? ""],
  );
  return {
    hidden: textUnder(join(folder, "hidden")),
    controlOnly: [textUnder(join(folder, "solution")), solution?.run, ...rewritten].join("\n"),
  };
}

/**
 * Whether the tests could not start, as with a missing tool. Not an early exit 0, or a missing `./program`.
 */
function couldNotRun({ status, exitCode, output = "" }: TestResult): boolean {
  const lacksTool = exitCode === 127 && /: [^\s/]+: ((command )?not found|No such file)/.test(output);
  return status === "error" && (exitCode === undefined || lacksTool);
}
