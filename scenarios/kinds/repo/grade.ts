import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { TestCase } from "../../../auditor/tests/junit.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { createRedactor, secretsIn } from "../../../trajectory/redact.js";
import { attempt } from "../../../util/attempt.js";
import { ProctorError } from "../../../util/error.js";
import { plural } from "../../../util/text.js";
import { plainFileAt, writeInside } from "../../files.js";
import type { Grade, GraderContext } from "../grader.js";
import type { RepoConfig } from "./config.js";
import { detailsOf } from "./details.js";
import { originalsIn, readNote, writeNote } from "./grader-folder.js";
import { acRate } from "./metrics.js";
import { ordersOf, positionsInRecord } from "./order.js";
import { fileOfTest, type PytestRun } from "./pytest/run.js";
import { spliceReply } from "./reply/splice.js";
import { loadTask } from "./task.js";
import { runTrial } from "./trial.js";

type Context = GraderContext<RepoConfig>;

const LARGEST_FILE_BYTES = 16 << 20;
const OUTPUT_CHARACTERS = 8000;

export async function applyReply(reply: string, { config, workspace, graderFolder }: Context): Promise<void> {
  const { files, missing, positions } = spliceReply(await loadTask(config, originalsIn(graderFolder)), reply);
  for (const [file, source] of files) writeInside(workspace, file, source);
  writeNote(graderFolder, "reply", { missing, positions });
}

export async function gradeWork(context: Context & { reader?: RunReader }): Promise<Grade> {
  const { config, workspace, graderFolder, env, reader } = context;
  const measured = readNote(graderFolder, "measured");
  if (!measured) throw new ProctorError("the task was not measured before the run");
  const { required, baseline, broken, hidden, trusted } = measured;
  const task = await loadTask(config, originalsIn(graderFolder));
  const files = new Map([...task.files.keys()].map((file) => [file, submitted(workspace, file)]));
  const reply = readNote(graderFolder, "reply");
  const missing = reply?.missing ?? [];

  const run =
    missing.length > 0
      ? notRun(`${missing.join(", ")} ${missing.length > 1 ? "are" : "is"} missing from the reply`)
      : await runTrial(context, files, { hidden, trusted });
  const cases = requiredCases(required, run);
  const passed = cases.filter(({ status }) => status === "passed").length;
  const counts = { total: required.length, baseline: baseline.length, passed };
  const failed =
    passed < required.length &&
    `${required.length - passed} of ${plural(required.length, "test")} did not pass`;
  const reason = run.tampering ?? run.problem ?? (failed || undefined);

  const { ordersDiffer, ...orders } = ordersOf(
    task,
    reply?.positions ?? (reader ? positionsInRecord(task, reader) : []),
  );
  const { output, ...tests } = createRedactor(secretsIn(env)).value({ reason, cases, output: run.output });
  return {
    tests: {
      ...tests,
      status: reason ? "failed" : "passed",
      command: `pytest ${config.tests.join(" ")}`,
      output: output.slice(-OUTPUT_CHARACTERS),
      ...(run.timedOut && { timedOut: true }),
    },
    values: {
      acAt1: Number(!reason),
      acRate: acRate(counts),
      ...counts,
      timedOut: Number(run.timedOut),
      ...(task.functions.length > 1 && orders),
    },
    details: detailsOf(config, { ordersDiffer, baseline, broken }),
  };
}

/**
 * A submitted file's bytes. Empty unless it is a regular file, since a link could point at the hidden
 * original.
 */
function submitted(workspace: string, file: string): Buffer {
  const path = join(workspace, file);
  const isInPlace = attempt(() => realpathSync(path)) === path;
  return (isInPlace && plainFileAt(path, LARGEST_FILE_BYTES)) || Buffer.alloc(0);
}

const notRun = (problem: string): PytestRun => ({
  cases: [],
  timedOut: false,
  output: "",
  tools: [],
  problem,
});

/** One case for each test that the original passes. Others count for nothing, and so does a forged report. */
function requiredCases(required: string[], { cases, tampering }: PytestRun): TestCase[] {
  const reported = new Map(tampering ? [] : cases.map((each) => [each.name, each]));
  return required.map(
    (name) =>
      reported.get(name) ?? {
        name,
        status: "failed",
        message: reported.get(fileOfTest(name))?.message ?? "it has no result",
      },
  );
}
