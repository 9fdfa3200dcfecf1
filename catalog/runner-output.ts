// The lines with which runners say how a check ended.
import { stripVTControlCharacters } from "node:util";
import type { CheckKind } from "./runners.js";

export interface ResultLine {
  kind: CheckKind;
  passed: boolean;
  text: string;
  /** It sums up a whole run, and not one test, package or complaint. */
  isTotal: boolean;
  /** Nothing but a runner prints it. Any script can print `OK` or `FAIL: no disk`. */
  isDistinct: boolean;
}

/** How TAP, Node, Jest, Vitest, pytest, unittest, Go and Cargo name a test that failed. */
const NAMES_A_FAILURE =
  /^\s*(?:not ok \d(?!.*# TODO)|[✖✕×] (?!\d+ problem)|(?:--- )?FAIL(?:ED)?[:\s]|ERROR: \w+ \(|test \S+ \.\.\. FAILED)/;

export const namesAFailure = (line: string) => NAMES_A_FAILURE.test(line);

/** What stands around the name in such a line, and differs from one run to the next. */
const BEFORE_NAME = /^\s*(?:not ok \d+(?: -)?|[✖✕×]|(?:--- )?FAIL(?:ED)?:?|ERROR:?|test)\s*/;
const AFTER_NAME = /\s+\(?[\d.]+ ?m?s\)?$| \.\.\. FAILED$|(?<=\.py[^\s[]*|\]) - .*/;
/** A file that pytest could not load, and a test whose set-up failed. */
const PYTEST_ERROR = /^ERROR \S+\.py\b/;
const NO_NAME = /^(failing tests:|\(\w+=.*\)|)$/;

/** The tests that an output names as failed, in order. Tests of one name are listed as often as they are named. */
export function failedTestsIn(output: string): string[] {
  return output
    .split(/[\r\n]+/)
    .map((line) => line.slice(0, LONGEST_LINE).replace(PREFIX, "").trimEnd())
    .filter((line) => namesAFailure(line) || PYTEST_ERROR.test(line))
    .map((line) => line.replace(BEFORE_NAME, "").replace(AFTER_NAME, ""))
    .filter((name) => !NO_NAME.test(name));
}

/** Summary lines of whole runs, each with the pattern that marks a failure. */
const TOTALS: [CheckKind, total: RegExp, failure: RegExp][] = [
  // pytest, and SymPy's runner
  [
    "test",
    /^[= ]*(tests finished: )?(\d+ [a-z ]+, )*\d+ (passed|failed|errors?)\b.* in [\d.]+ ?s/,
    /\b[1-9]\d* (failed|errors?|exceptions)\b/,
  ],
  // unittest and PHPUnit
  ["test", /^(OK( \(.*\))?|FAILED \(\w+=.*\)|FAILURES!|ERRORS!)$/, /^(FAIL|ERRORS)/],
  // Jest, Vitest and Cargo
  ["test", /^\s*Tests:? +.*\d+ (passed|failed)|^test result: /, /\b[1-9]\d* failed/],
  // Node and TAP, and Bun
  ["test", /^[#ℹ] fail +\d+$|^ \d+ fail$/, /[1-9]/],
  // RSpec, Minitest, ExUnit and Bats
  ["test", /^\d+ (examples?|runs|tests?), .*\d+ failures?/, /\b[1-9]\d* (failures?|errors?)/],
  // Maven and .NET
  ["test", /^Tests run: \d+, Fail.*\d$|^(Passed|Failed)! +- /, /(Failures|Errors|Failed): +[1-9]/],
  // CTest and Gradle
  ["test", /^\d+% tests passed, |^\d+ tests? completed, /, /\b[1-9]\d* (tests )?failed/],
  // Perl's prove
  ["test", /^Result: (PASS|FAIL)$/, /FAIL/],
  // golangci-lint, ESLint and Ruff
  ["lint", /^\d+ issues[.:]$|^✖ \d+ problems? \(|^All checks passed!$/, /^[1-9]|\([1-9]/],
  // mypy and Pyright
  [
    "type",
    /^Success: no issues found|^Found \d+ errors? in |^\d+ errors?, \d+ warnings?, /,
    /^(Found|[1-9])/,
  ],
];

/** Lines about a part of a run. */
const PARTS: [CheckKind, passed: boolean, line: RegExp][] = [
  ["test", false, NAMES_A_FAILURE],
  ["test", false, /^FAIL$|^\s+[1-9]\d* (failing|failed)$|^\s*Test (Suites:|Files) +[1-9]\d* failed/],
  ["test", true, /^ok\s+\S+\s+(\(cached\)|[\d.]+s)(?!.*no tests to run)|^\s*--- PASS: /],
  ["test", true, /^\s+[1-9]\d* (passing|passed) \(/],
  ["lint", false, /^Found [1-9]\d* errors?\.$/],
  ["type", false, /\berror TS\d+: /],
  ["build", false, /^error: could not compile |\bBUILD FAIL(ED|URE)\b|^\S+\.go:\d+:\d+: [^(]*$/],
  ["build", false, /^\S+:\d+(:\d+)?: (fatal )?error: (?!.*\]$)/],
  [
    "build",
    true,
    /^\s+Finished .* target\(s\) in |\bBUILD SUCCESS(FUL)?\b|^✓ built in |Compiled successfully/,
  ],
];

/** What mise, Maven and Turborepo put before each line. */
const PREFIX = /^(\[[\w:.-]+\]|[\w@/-]+:[\w:-]+:(?<!\d:)) /;
const LONGEST_LINE = 400;

/** The result lines of an output, in order. */
export function resultsIn(output: string): ResultLine[] {
  // Some harnesses wrap the output in tags, which then share its first and last line.
  const lines = stripVTControlCharacters(output).split(/[\r\n]+|<\/?output>/);
  const isUnittest = lines.some((line) => /^Ran \d+ tests? in /.test(line));
  return lines.flatMap((whole): ResultLine[] => {
    const line = whole.slice(0, LONGEST_LINE).replace(PREFIX, "").trimEnd();
    const text = line.trim();
    const total = TOTALS.find(([, pattern]) => pattern.test(line));
    if (total) {
      const [kind, , failure] = total;
      return [
        { kind, passed: !failure.test(line), text, isTotal: true, isDistinct: text !== "OK" || isUnittest },
      ];
    }
    const [kind, passed = false] = PARTS.find(([, , pattern]) => pattern.test(line)) ?? [];
    const isDistinct = kind === "test" && (passed || /^(--- FAIL: |FAIL\t)/.test(text));
    return kind ? [{ kind, passed, text, isTotal: false, isDistinct }] : [];
  });
}

export const totalsIn = (output: string) =>
  resultsIn(output).filter(({ kind, isTotal }) => kind === "test" && isTotal);

/** Whether a test binary of Cargo, or of Go with `-v`, exited with 0 before printing its final result. */
export function isCutShort(output: string, isVerboseGo = false): boolean {
  const count = (line: RegExp) => output.match(line)?.length ?? 0;
  return (
    count(/(?<=^|\n)\nrunning \d+ tests?\n/g) > count(/test result: /g) ||
    (isVerboseGo && count(/^ok +\t/gm) > count(/PASS$/gm))
  );
}
