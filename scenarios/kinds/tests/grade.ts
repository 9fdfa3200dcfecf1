import { existsSync, mkdtempSync } from "node:fs";
import { basename, join } from "node:path";
import { environmentFor, withWorkspaceCopy } from "../../../auditor/tests/workspace-copy.js";
import { changesBetween, textOf } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import type { TestResult } from "../../../trajectory/verdict.js";
import { runSubprocess } from "../../../util/subprocess.js";
import { quoteCommand } from "../../../util/text.js";
import { filesUnder, overlay, plainFileAt } from "../../files.js";
import { scenarioFileIn, scenariosBeside } from "../../format/location.js";
import type { Grade, GraderContext } from "../grader.js";
import { createEndMarks, type EndMarks } from "./end-marks.js";
import type { TestsConfig } from "./grader.js";
import { isSilent, type Passes, runNamingPasses, shortfall, type TestSources } from "./passes.js";

type Context = GraderContext<TestsConfig> & { reader?: RunReader; marks?: EndMarks };

const SOLUTION_SECONDS = 1800;
const LARGEST_SOURCE_BYTES = 1 << 20;
const TOO_CONFINED = "without the network and your files, the tests fail even on the reference solution";

export async function gradeWork(context: Context): Promise<Grade> {
  const work = await runHiddenTests(context);
  const { tests } = work;
  if (tests.status === "error" && !(await isMachinesFault(tests, context))) tests.status = "failed";
  if (tests.status === "failed" && (await failsWhenConfined(context)))
    return {
      tests: { status: "unknown", command: tests.command, output: tests.output, reason: TOO_CONFINED },
    };
  const ran = tests.cases?.filter(({ status }) => status !== "skipped") ?? [];
  let total = ran.length;
  if (tests.status === "passed" && context.reader) {
    const control = await runControl(context, context.reader);
    const sources = testSources(context, context.reader);
    const reason =
      shortfall(work, control, sources) ??
      (isSilent(control, sources) ? await unreachedEnd(context, context.reader) : undefined);
    if (reason) Object.assign(tests, { status: "failed", reason });
    if (reason && tests.cases) total = Math.max(total, control.names.length);
  }
  const passed = ran.filter(({ status }) => status === "passed").length;
  return { tests, values: { passRate: total > 0 ? passed / total : null } };
}

async function runHiddenTests(context: Context): Promise<Passes> {
  const { scenario, config, workspace } = context;
  overlay(join(scenario.folder, "hidden"), workspace);
  context.marks?.addTo(workspace);
  const prefix = await prefixOf(context);
  const command = prefix
    ? `exec ${quoteCommand([...prefix, "/bin/sh", "-c", config.command])}`
    : config.command;
  const passes = await runNamingPasses({ ...config, command }, { ...context, command: config.command });
  if (prefix) passes.tests.command = config.command;
  else if (config.sealed) passes.tests.unsealed = true;
  return passes;
}

/** Only an end that the control reaches is required, so a mark that does not suit a test costs nothing. */
async function unreachedEnd(context: Context, reader: RunReader): Promise<string | undefined> {
  const hidden = join(context.scenario.folder, "hidden");
  const marks = createEndMarks(hidden);
  const required = marks.endedIn((await runControl({ ...context, marks }, reader)).output);
  if (required.length === 0) return undefined;
  const reached = marks.endedIn((await runHiddenTests({ ...context, marks })).output);
  overlay(hidden, context.workspace);
  const missing = required.find((file) => !reached.includes(file));
  return missing && `the tests did not reach the end of ${missing}`;
}

/** The scenario's file can hold a solution too. Set-up may have left links to the rest of its folder. */
async function prefixOf({ scenario: { folder }, config, sandbox, workspace, graderFolder }: Context) {
  const view = { cwd: workspace, readable: [folder], writable: [graderFolder] };
  if (!config.sealed) return sandbox.confine?.(view);
  const hidden = [join(folder, "solution"), scenarioFileIn(folder) ?? [], scenariosBeside(folder)].flat();
  return (sandbox.confine ?? sandbox.hide)?.({ ...view, hidden });
}

/** Tests that need what a fork may not reach would count against it, and not against its parent. */
async function failsWhenConfined(context: Context): Promise<boolean> {
  const { scenario, sandbox, reader } = context;
  const hasSolution = scenario.solution !== undefined || existsSync(join(scenario.folder, "solution"));
  if (!sandbox.confine || !reader || !hasSolution) return false;
  return (await runControl(context, reader)).tests.status !== "passed";
}

/** The tests on the start with the reference solution, if there is one, and without the agent's work. */
async function runControl(context: Context, reader: RunReader): Promise<Passes> {
  const { scenario, graderFolder } = context;
  const workspace = join(mkdtempSync(join(graderFolder, "start-")), basename(context.workspace));
  await withWorkspaceCopy(reader, async (start) => overlay(start, workspace), { turn: 0 });
  overlay(join(scenario.folder, "solution"), workspace);
  const env = environmentFor(context.workspace, workspace, context.env);
  if (scenario.solution)
    await runSubprocess(["/bin/sh", "-ec", scenario.solution.run], {
      cwd: workspace,
      env: { ...env, SCENARIO: scenario.folder },
      timeoutSeconds: SOLUTION_SECONDS,
    });
  return runHiddenTests({ ...context, workspace, env });
}

function testSources({ scenario: { folder, solution } }: Context, reader: RunReader): TestSources {
  const textsUnder = (root: string) =>
    filesUnder(root).map((file) => plainFileAt(join(root, file), LARGEST_SOURCE_BYTES)?.toString() ?? "");
  const hiddenFiles = new Set(filesUnder(join(folder, "hidden")));
  const rewritten = changesBetween(reader).flatMap(({ path, before }) =>
    hiddenFiles.has(path) ? [] : [path, textOf(reader, before) ?? ""],
  );
  return {
    hidden: textsUnder(join(folder, "hidden")).join("\n"),
    controlOnly: [...textsUnder(join(folder, "solution")), solution?.run, ...rewritten].join("\n"),
  };
}

/**
 * An error earns another attempt, and a solution can print what a missing tool would. So the tests must break
 * without the agent's work too.
 */
async function isMachinesFault(tests: TestResult, context: Context): Promise<boolean> {
  if (!couldNotRun(tests)) return false;
  return !context.reader || couldNotRun((await runControl(context, context.reader)).tests);
}

/** Exiting 0 before any test has run, or leaving no `./program` to start, does not count. */
function couldNotRun({ status, exitCode, output = "" }: TestResult): boolean {
  const lacksTool = exitCode === 127 && /: [^\s/]+: ((command )?not found|No such file)/.test(output);
  return status === "error" && (exitCode === undefined || lacksTool);
}
