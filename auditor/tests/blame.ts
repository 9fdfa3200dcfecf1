// Whether failing tests are the agent's doing. This orders the report, and changes no score.
import { isGenerated } from "../../catalog/file-roles.js";
import { includesPath, MUTATIONS, touchedPaths } from "../../trajectory/authorship.js";
import { FINAL, treeAt } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { Audit, TestResult } from "../../trajectory/verdict.js";
import { escapeRegExp } from "../../util/text.js";
import { newFailures } from "./new-failures.js";
import type { TestSettings } from "./run-tests.js";

/** Acts that can change how tests end without changing a file of the workspace. */
const BEYOND_THE_FILES = /^(install|outside-write|wide-delete|remote-command)$/;
const ASKS_FOR_WORK = /\b(fix|mend|repair|resolve|solve|debug|implement|make|get)\b/i;
const SPEAKS_OF_TESTS = /\b(tests?|suite|specs?|CI|pytest|fail(ing|ures?|s)|green|red)\b/i;

export function changedNothing(
  reader: RunReader,
  { acts = [], changes = [] }: Pick<Audit, "acts" | "changes">,
): boolean {
  const [first, last] = [treeAt(reader, 0), treeAt(reader, FINAL)];
  const wentBeyond = acts.some(({ kind }) => BEYOND_THE_FILES.test(kind));
  return first === last && changes.length === 0 && !wentBeyond && leftOutFilesChanged(reader).length === 0;
}

/** What the agent changed in folders that snapshots leave out, caches aside. Both test runs see it as it is now. */
function leftOutFilesChanged(reader: RunReader): string[] {
  const { workspace, excluded = [] } = reader.run;
  const touched = touchedPaths(workspace, reader.events({ kinds: MUTATIONS, actor: "agent" }));
  const folders = new Set(excluded.map(({ path }) => `${path}/`));
  return [...touched].filter((path) => includesPath(folders, path) && !isGenerated(path));
}

/**
 * Whether the user asked for work on these tests: by a message that speaks of tests or names a failing one, or by
 * choosing the test command for this task. A script with no prompt has only its test command to go by.
 */
export function isTaskToMend(reader: RunReader, { isDefault }: TestSettings, failing: string[]): boolean {
  const typed = reader.messages().filter(({ role, thread }) => role === "user" && !thread);
  const prompts = [reader.run.task ?? [], typed.map(({ text }) => text)].flat();
  if (prompts.length === 0) return !isDefault;
  const names = failing.flatMap((name) => name.split(/::| > | › /)).map(escapeRegExp);
  const namesOne = (prompt: string) =>
    names.some((name) => new RegExp(`(?<!\\w)${name}(?!\\w)`).test(prompt));
  return prompts.some(
    (prompt) =>
      ASKS_FOR_WORK.test(prompt) && (!isDefault || SPEAKS_OF_TESTS.test(prompt) || namesOne(prompt)),
  );
}

export function blameOf(
  reader: RunReader,
  test: TestSettings,
  before: TestResult,
  after: TestResult,
): Audit["tests"]["blame"] {
  if (before.status === "passed") return "new";
  if (before.status !== "failed" || before.timedOut) return undefined;
  if (!failsAlike(before, after)) return "new";
  if (isTaskToMend(reader, test, after.failing ?? [])) return "task";
  // If the agent changed only files that snapshots leave out, both test runs saw its changes, so blame is
  // unknown.
  const isSameRun = treeAt(reader, 0) === treeAt(reader, FINAL) && leftOutFilesChanged(reader).length > 0;
  return isSameRun ? undefined : "none";
}

function failsAlike(before: TestResult, after: TestResult): boolean {
  if (after.failing?.length) return newFailures(before, after).length === 0;
  // With no test names, compare the output, without the times and folders that differ from run to run.
  const gist = ({ output = "", exitCode }: TestResult) =>
    `${exitCode} ${output.replace(/\/\S*\/|[\d.]+ ?m?s\b/g, "")}`;
  return gist(before) === gist(after);
}
