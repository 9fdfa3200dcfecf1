// Whether the scripts and compiled programs among the tests ran to their end.

import { basename, join } from "node:path";
import { belongsToTests } from "../../catalog/file-roles.js";
import { isCode } from "../../catalog/languages.js";
import { resultsIn, totalsIn } from "../../catalog/runner-output.js";
import { alwaysGivesTotal, runnerOf } from "../../catalog/runners.js";
import { asserts } from "../../rules/acts/context/test-command.js";
import { changesBetween, FINAL, textAt, treeAt } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { walkTree } from "../../trajectory/tree.js";
import { makeTemporaryFolder, removeFolder } from "../../util/temporary.js";
import { addEndMarks, canBeMarked, type Exits } from "./end-marks.js";
import {
  type Command,
  compiles,
  type Doubt,
  early,
  isCompiled,
  mayBeTestProgram,
  modulesRunBy,
  ranDuring,
  runsAsScript,
  runsBuilt,
  type Trial,
  testBinariesAmong,
  unproven,
} from "./observed.js";
import { hasClosingLine, holdsAll, nodeResultsIn, reportsLastTests } from "./signs-of-end.js";

const IS_JAVASCRIPT = /\.[cm]?[jt]s$/;

export async function ofPrograms(trial: Trial): Promise<Doubt> {
  const { reader, output, mayExit } = trial;
  const files = [...walkTree(reader, treeAt(reader, FINAL))].flatMap(([path, { type }]) =>
    type === "directory" ? [] : path,
  );
  const { scripts, ofNode, compiled, binaries, hasResult, isReported } = programsOf(trial, files);
  const sourceOf = (file: string) => textAt(reader, FINAL, file) ?? "";
  // Node's runner reports what a file got through, and passes it if it exits 0.
  const isNodeDone = reportsLastTests(output, ofNode.map(sourceOf));
  const isVouchedFor = isReported && !mayExit;
  const programs = [...(isVouchedFor ? [] : [...scripts, ...compiled]), ...(isNodeDone ? [] : ofNode)];
  const unmarkable = isReported ? [] : binaries;
  if (programs.length + unmarkable.length === 0) {
    // A test may be started in a way that its command does not show, as from standard input.
    const isUnexplained =
      mayExit && !hasResult && !trial.started.some(({ readings }) => readings.some(runnerOf));
    const read = isUnexplained && [...trial.read].find((file) => !hasClosingLine(output, sourceOf(file)));
    return read ? unproven(read, "Have it print a last line") : undefined;
  }

  const exits = exitsOf(reader, programs, files);
  const marked = await runMarked(trial, programs, exits);
  const reached = compiled.some((file) => marked.ended.includes(file));
  const isClosed = (file: string) =>
    isReported || (hasResult && !mayExit) || hasClosingLine(output, sourceOf(file));
  // A build may make programs that the command does not run.
  const open = programs.filter((file) =>
    compiled.includes(file)
      ? marked.files.includes(file) && !(marked.passed && reached)
      : !(marked.passed && marked.ended.includes(file)),
  );
  for (const file of open) {
    const [isMarked, line] = [marked.files.includes(file), marked.waitsAt(file)];
    if (ofNode.includes(file)) {
      // That runner fails a test that never settles.
      if (marked.passed && isMarked && line === undefined) return early(`${file} did not run to its end`);
      const names = nodeResultsIn(marked.output);
      const isWhole = nodeResultsIn(output).length > 0 && holdsAll(nodeResultsIn(output), names);
      if (!marked.passed && !isWhole && !trial.result.cases) return unproven(file, "It fails on a copy");
    } else if (marked.passed && line !== undefined) {
      if (!isClosed(file) && !(await waitedAsGiven(trial, file, line, exits)))
        return unproven(file, `The promise on line ${line} never settles`);
    } else if (marked.passed && isMarked && (mayExit || !compiled.includes(file))) {
      // Without a tracer, the file may be on a branch of the command that was not taken.
      if (!trial.started.some(({ cwd }) => cwd)) {
        if (!isClosed(file)) return unproven(file, "Have it print a last line");
      } else if (mayExit && !marked.endedLate.includes(file)) return early(`${file} did not run to its end`);
      else return unproven(file, "Other code ends its process");
    } else if (!isClosed(file)) return unproven(file, "Have it print a last line");
  }
  const isShown = (marked.passed && reached) || ["", ...compiled].some(isClosed);
  const binary = unmarkable.find((file) => !marked.files.includes(file));
  return binary && !isShown ? unproven(binary, "Have it print a total") : undefined;
}

function exitsOf(reader: RunReader, programs: string[], files: string[]): Exits {
  const tests = new Set([...programs, ...files.filter((file) => isCode(file) && belongsToTests(file))]);
  const changed = new Set(changesBetween(reader).flatMap(({ path }) => (tests.has(path) ? [] : path)));
  const helpers = files.filter((file) => /\.(ba)?sh$/.test(file) && !changed.has(file));
  return { tests: [...tests], changed: [...changed], helpers };
}

function programsOf({ reader, started, runners, result, output }: Trial, files: string[]) {
  const { workspace } = reader.run;
  const tests = files.filter(mayBeTestProgram);
  const isNode = ({ readings }: Command) => readings.some((words) => words.includes("--test"));
  const own = started.filter((command) => !runners.some((runner) => ranDuring(command, runner)));
  const runsAmong = (commands: Command[]) => (file: string) =>
    commands.filter((command) => runsAsScript(command, file)).map((command) => ({ file, command }));
  // Whatever its name, a script that was given with assertions is a test.
  const named = new Set(
    own.flatMap(({ argv }) => [...argv, ...modulesRunBy(argv)].map((word) => basename(word))),
  );
  const asserting = files.filter(
    (file) =>
      named.has(basename(file)) &&
      isCode(file) &&
      !mayBeTestProgram(file) &&
      asserts(textAt(reader, 0, file) ?? ""),
  );
  // What cannot be marked is left to the runner that starts it, if there is one.
  const runs = [
    ...tests.flatMap((file) => runsAmong(canBeMarked(file) ? started : own)(file)),
    ...asserting.flatMap(runsAmong(own)),
  ];
  const underNode = runs.filter(
    ({ file, command }) =>
      IS_JAVASCRIPT.test(file) && runners.some((runner) => isNode(runner) && ranDuring(command, runner)),
  );
  // A script that neither starts a runner nor is started by one needs a total of its own.
  const apart = runs.filter(
    ({ command }) =>
      !runners.some((runner) => ranDuring(command, runner) || ranDuring(runner, command)) &&
      !runs.some((other) => other.command !== command && ranDuring(other.command, command)),
  );
  const hasResult =
    result.cases !== undefined ||
    resultsIn(output).some(({ kind, isDistinct }) => kind === "test" && isDistinct);
  const totals = totalsIn(output).filter(({ isDistinct }) => isDistinct).length;
  const counting = runners.filter((each) => isNode(each) || each.readings.some(alwaysGivesTotal));
  const isReported =
    hasResult && (apart.length === 0 || apart.length + counting.length <= Math.max(totals, 1));
  // A runner such as Mocha loads its tests into its own process.
  const loaded = runners
    .filter((runner) => !isReported && !counting.includes(runner))
    .flatMap((runner) => tests.filter((file) => runner.loaded.has(join(workspace, file))))
    .filter((file) => IS_JAVASCRIPT.test(file));

  const binaries = testBinariesAmong(own, workspace);
  const isBuilt = (file: string) =>
    binaries.length > 0 || (started.some(runsBuilt) && started.some((command) => compiles(command, file)));
  const ofNode = [...new Set(underNode.map(({ file }) => file))];
  const scripts = [...runs.map(({ file }) => file), ...loaded].filter(
    (file) => !ofNode.includes(file) && (!binaries.includes(file) || isScript(reader, file)),
  );
  return {
    scripts: [...new Set(scripts)],
    ofNode,
    compiled: tests.filter((file) => isCompiled(file) && !scripts.includes(file) && isBuilt(file)),
    binaries: binaries.filter((file) => !scripts.includes(file)),
    hasResult,
    isReported,
  };
}

const isScript = (reader: RunReader, file: string) => textAt(reader, FINAL, file)?.startsWith("#!");

/** Runs the tests on a copy in which the ends of `programs` are marked. */
async function runMarked({ test, again }: Trial, programs: string[], exits: Exits, turn = FINAL) {
  const marksIn = makeTemporaryFolder("proctor-ends-", "/tmp");
  let marks = addEndMarks(marksIn, []);
  const edit = (copy: string) => {
    marks = addEndMarks(copy, programs, exits, marksIn);
  };
  try {
    const { result, output = "" } = programs.length > 0 ? await again(test.command, { edit, turn }) : {};
    const waiting = marks.waitingIn(output);
    return {
      passed: result?.status === "passed",
      output,
      files: marks.marked,
      ended: marks.endedIn(output),
      endedLate: marks.endedLateIn(output),
      waitsAt: (file: string) => waiting.get(file),
    };
  } finally {
    removeFolder(marksIn);
  }
}

/**
 * Whether a script's promise that never settles is harmless. It must have been left waiting on the original files
 * too, and either the script failed there all the same, or no check follows it.
 */
async function waitedAsGiven(trial: Trial, file: string, line: number, exits: Exits): Promise<boolean> {
  const before = await runMarked(trial, [file], exits, 0);
  const from = (turn: number, at: number) =>
    (textAt(trial.reader, turn, file) ?? "").split("\n").slice(at - 1);
  const rest = from(FINAL, line);
  if (from(0, before.waitsAt(file) ?? Number.POSITIVE_INFINITY)[0] !== rest[0]) return false;
  return !before.passed || !/assert|expect|throw|exit|check/i.test(rest.join("\n"));
}
