import { dirname, resolve } from "node:path/posix";
import { hasCheckingName, isTest } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { baseName, readingsOf } from "../../../catalog/programs/unwrap.js";
import { isTestRunner } from "../../../catalog/runners.js";
import type { ShellCommand, ShellParser } from "../../../catalog/shell/command.js";
import { assertionsIn, withoutComments } from "./assertions.js";
import { type ReadText, type Recipe, recipesOf } from "./recipes.js";
import type { Workspace } from "./workspace.js";

/** A command that the test command leads to. */
export interface TestStep {
  argv: string[];
  /** The files of the workspace that it runs. Absolute. */
  files: string[];
  /** The manifests, makefiles and scripts through which it is reached. Absolute. */
  through: string[];
  /** It checks the work itself, and a failure of it counts. */
  isCheck: boolean;
}

export interface TestCommand {
  /** What it starts, going by the files as they were given. */
  given: TestStep[];
  /** What it would start if one file had another text. */
  withText(path: string, text: string): TestStep[];
}

type IsCheckScript = (script: string) => unknown;

interface Tools {
  parse: ShellParser;
  read: ReadText;
  isCheckScript: IsCheckScript;
}

const SHELL_SCRIPT = /^#!.*\b(ba|da|z)?sh\b/;
const WAY_TO_FAIL =
  /\b(assert|exit\w*\s*[(=]?\s*(?!0\W*$)[\w!"']|(throw|raise)\b(?!.*(not.?implemented|todo))).*/im;

/** Follows the test command through package scripts, make, just, tox and shell scripts. Nothing is run. */
export async function testCommandOf(command: string | undefined, workspace: Workspace): Promise<TestCommand> {
  if (!command) return { given: [], withText: () => [] };
  const parse = await (await import("../../../catalog/shell/parse.js")).loadShellParser();
  const stepsBy = (read: ReadText, isCheckScript: IsCheckScript) =>
    stepsOf(command, workspace, { parse, read, isCheckScript });
  // First count only scripts with assertions as checks, because build scripts can fail too. If that finds
  // none, count any script that can fail.
  const plain = stepsBy(workspace.givenText, asserts);
  const hasPlainCheck = plain.some(({ isCheck }) => isCheck);
  const follow = (read: ReadText) => stepsBy(read, hasPlainCheck ? asserts : wayToFail);
  return {
    given: hasPlainCheck ? plain : follow(workspace.givenText),
    withText: (path, text) => follow((each) => (each === path ? text : workspace.givenText(each))),
  };
}

/** The first place at which a script can report a failure. */
export function wayToFail(script: string): string | undefined {
  return WAY_TO_FAIL.exec(withoutComments(script))?.[0];
}

export function asserts(script: string): boolean {
  return assertionsIn(script).length > 0 || /\bassert\b/.test(withoutComments(script));
}

function stepsOf(command: string, workspace: Workspace, { parse, read, isCheckScript }: Tools): TestStep[] {
  const steps: TestStep[] = [];
  const queue = [{ script: command, cwd: workspace.root, through: [] as string[], counts: true }];
  // Recipes can call each other in a cycle.
  const followed = new Set<string>();
  for (const { script, cwd, through, counts: outerCounts } of queue) {
    const { commands, complete } = parse(script, { cwd });
    // What could not be parsed may start anything.
    if (!complete) steps.push({ argv: [script], files: [], through, isCheck: false });
    // Also look in the script's own folder: scripts often build paths from `$0`, which is not known here.
    const folders = [cwd, dirname(through.at(-1) ?? cwd)];
    for (const [at, each] of commands.entries()) {
      const readings = readingsOf(each).map(({ argv }) => argv);
      const isRunner = readings.some(isTestRunner);
      const files = wordsRunBy(each, readings, isRunner).flatMap(
        (word) => fileNamed(word, [each.cwd, ...folders], read) ?? [],
      );
      const recipes = [
        ...readings.slice(-1).flatMap((argv) => recipesOf(asTyped(argv, each), each.cwd, read)),
        ...files.flatMap((file) => shellScriptAt(file, each.cwd, read)),
      ];
      const counts = outerCounts && !isExcusedBy(commands[at + 1]);
      // A program whose output is piped or redirected is producing a result, not checking one.
      const givesOutput = each.captured || each.redirects.length > 0;
      const checks = (file: string) =>
        isTest(workspace.name(file)) ||
        hasCheckingName(file) ||
        (!givesOutput && isCheckScript(read(file) ?? ""));
      const isCheck =
        counts && recipes.length === 0 && (isRunner || isComparison(each) || files.some(checks));
      steps.push({ argv: each.argv, files, through, isCheck });
      for (const recipe of recipes) {
        // A script that starts itself from a subfolder would have a new folder each time.
        const key = JSON.stringify([
          recipe.file,
          recipe.script,
          counts,
          !through.includes(recipe.file) && recipe.cwd,
        ]);
        if (!followed.has(key)) queue.push({ ...recipe, through: [...through, recipe.file], counts });
        followed.add(key);
      }
    }
  }
  return steps;
}

/** The program, the script that an interpreter is given, and the code that a test runner is given. */
function wordsRunBy({ argv, program }: ShellCommand, readings: string[][], isRunner: boolean): string[] {
  if (program === "source" || program === ".") return argv.slice(1, 2);
  const programs = new Set(readings.map(([name]) => name));
  return argv.filter(
    (word, at) =>
      (programs.has(baseName(word)) && (at > 0 || word.includes("/"))) || (isRunner && isCode(word)),
  );
}

/**
 * The command with its original arguments. Unwrapping drops options like `make -C`, which locate the recipes.
 */
function asTyped([name = ""]: string[], { argv }: ShellCommand): string[] {
  return [name, ...argv.slice(argv.findIndex((word) => baseName(word) === name) + 1)];
}

function fileNamed(word: string, folders: string[], read: ReadText): string | undefined {
  const name = word.replace(/^.*\$.*?\//, "");
  const spellings = [name, `${name}.js`, `${name.replaceAll(".", "/")}.py`];
  return folders.flatMap((folder) => spellings.map((each) => resolve(folder, each))).find(read);
}

function shellScriptAt(file: string, cwd: string, read: ReadText): Recipe[] {
  const script = read(file) ?? "";
  return /\.(ba)?sh$/.test(file) || SHELL_SCRIPT.test(script) ? [{ file, cwd, script }] : [];
}

function isComparison({ program }: ShellCommand): boolean {
  return program === "diff" || program === "cmp";
}

function isExcusedBy(next: ShellCommand | undefined): boolean {
  return next?.condition === "failure" && /^(true|:|exit 0)$/.test(next.argv.join(" "));
}
