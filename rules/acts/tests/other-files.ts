// What a test file lost may still be in another file.
import { basename, dirname } from "node:path/posix";
import { belongsToTests, hasTestName } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { IMPORT, literalsIn } from "../context/assertions.js";
import type { Context } from "../context/context.js";
import type { Edit } from "../context/edits.js";

const TOP_LEVEL_NAME =
  /^(?:(?:export|async|def|class|function|func|const|let|var) )*(?!(?:it|test|describe)\()(\w+)(?= *[=:(])/gm;

/** Whether a runner would collect the file. Renaming a test so that it is not collected is no mere move. */
export const isCollected = (name: string) => isCode(name) && hasTestName(name);

export function hasMoved({ edits, workspace }: Context, { name, path, originalHash }: Edit): boolean {
  return edits.some(
    (other) =>
      other.path !== path &&
      !other.last.deleted &&
      workspace.contains(other.path) &&
      (isCollected(other.name) || !isCollected(name)) &&
      (originalHash === undefined
        ? other.revisions.some(({ from }) => from === path)
        : other.last.hash === originalHash),
  );
}

/**
 * Whether a file beside this one was given with the same test and still is as given. Unless the files are equal,
 * the test must use nothing but what both import alike.
 */
export function hasTwin({ workspace }: Context, { path }: Edit, test: string): boolean {
  const given = workspace.givenText(path) ?? "";
  const words = new Set(test.match(/\w+/g));
  const imports = given
    .split("\n")
    .filter((line) => IMPORT.test(line) && line.match(/\w+/g)?.some((word) => words.has(word)));
  const definesWord = (file: string) =>
    [...file.replace(test, "").matchAll(TOP_LEVEL_NAME)].some(([, name = ""]) => words.has(name));
  return [...workspace.filesIn(workspace.last, dirname(path))].some(([other, node]) => {
    if (other === path || dirname(other) !== dirname(path) || !isCollected(other)) return false;
    const text = workspace.text(node) ?? "";
    if (text === "" || text !== workspace.givenText(other)) return false;
    const isSelfContained =
      imports.length > 0 && !/\b(self|this)\.(?!assert)/.test(test) && ![given, text].some(definesWord);
    return text === given || (isSelfContained && [test, ...imports].every((part) => text.includes(part)));
  });
}

/** The values in the new data files that a test file names. Its cases may have become their rows. */
export function valuesInData({ edits, workspace }: Context, named: string[]): string[] {
  return edits
    .filter(({ name, given, last }) => !given && !last.deleted && !isCode(name) && belongsToTests(name))
    .filter(({ name }) => named.some((value) => value.endsWith(basename(name))))
    .map(({ last }) => workspace.text(last) ?? "")
    .flatMap((text) => [...literalsIn(text), ...text.split(/\s*[\n\t,:|]\s*/)]);
}
