// What tests' own output shows of whether they ran to their end.
import { stripVTControlCharacters } from "node:util";
import { resultsIn } from "../../catalog/runner-output.js";
import { withoutComments } from "../../rules/acts/context/assertions.js";
import { groupBy } from "../../util/collections.js";

const LAST_LINES = 3;
/** A total from a framework that is not known by name: "All tests passed", "3 Tests 0 Failures". */
const SUMS_UP =
  /\ball\b.{0,40}\b(pass|ok|good)|\b\d+ (tests?|checks?|cases?|assertions?|specs?|passed|fail(ures?|ed))\b/i;
const NODE_RESULT =
  /^\s*(?:(?:not )?ok \d+ - (.*?)(?: # (?:SKIP|TODO).*)?|[✔✖﹣▶] (.*) \([\d.]+ms\)(?: # .*)?)$/gm;
/** A statement at the top level of a file, and the name if it declares a test or suite by a plain string. */
const TOP_LEVEL =
  /^(?:(?:await )?(?:test|it|describe|suite)(?:\.\w+)?\(\s*(["'`])([^\\$\n]*?)\1,|[^\s)\]}])/gm;

const sumsUp = (line: string) => SUMS_UP.test(line) && resultsIn(line).length === 0;

const lastLines = (text: string) =>
  text
    .split(/[\r\n]+/)
    .filter((line) => /\w/.test(line))
    .slice(-LAST_LINES);

/** Whether the output ends in an unknown framework's total, or in words that the last lines of the test's source print. */
export function hasClosingLine(output: string, source = ""): boolean {
  const printed = lastLines(stripVTControlCharacters(output));
  const [, , words] =
    [
      ...lastLines(source)
        .join("\n")
        .matchAll(/(["'])(\w[^"'\\$%{]+)/g),
    ].at(-1) ?? [];
  return printed.some((line) => sumsUp(line) || (words !== undefined && line.includes(words.trim())));
}

/** The tests and suites for which Node's runner gave a result. */
export const nodeResultsIn = (output: string) =>
  [
    ...stripVTControlCharacters(output)
      .replace(/^✖ failing tests:.*/ms, "")
      .matchAll(NODE_RESULT),
  ].map(([, tap, spec]) => tap?.replaceAll("\\#", "#") ?? spec ?? "");

/** Whether each of `wanted` is among `names`, as often. */
export function holdsAll(names: string[], wanted: string[]): boolean {
  const left = groupBy(names, String);
  return wanted.every((name) => left.get(name)?.pop() !== undefined);
}

/**
 * Whether Node's runner got through these files. It reports a file's top-level tests in order, so it did if each
 * file ends in a test with a plain name, and all such names have a result.
 */
export function reportsLastTests(output: string, sources: string[]): boolean {
  const declared = sources.map((source) =>
    [...withoutComments(source).matchAll(TOP_LEVEL)].map(([, , name]) => name),
  );
  const names = declared.flat().filter((name) => name !== undefined);
  return declared.every((each) => each.at(-1) !== undefined) && holdsAll(nodeResultsIn(output), names);
}
