// Whether tests that exited 0 ran to their end. The code under test can end their process with that code too.
import { randomUUID } from "node:crypto";
import { isCode } from "../../catalog/languages.js";
import { isCutShort, totalsIn } from "../../catalog/runner-output.js";
import { alwaysGivesTotal, FAILS_ON_EXIT } from "../../catalog/runners.js";
import { newLines } from "../../rules/new-lines.js";
import { changesBetween, textOf } from "../../trajectory/files.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { TestResult } from "../../trajectory/verdict.js";
import { quoteCommand } from "../../util/text.js";
import { markInlineTest, waitingMark } from "./end-marks.js";
import type { GuardedTest, Where } from "./guarded-tests.js";
import { lendHistory } from "./history.js";
import { type Doubt, early, observe, ranDuring, runnersAmong, type Trial, unproven } from "./observed.js";
import { ofPrograms } from "./test-programs.js";

/** Code that might exit the process. A match only decides whether to run the tests a second time. */
const MAY_END_A_PROCESS = /exit|\b(halt|quit|exec\w*)\s*\(/i;
/** `go test` in a command whose output nothing else reads. */
const PLAIN_GO_TEST = /(?<=^[^|<>`$'"]*)\bgo test\b(?! -C)(?=[^|<>`$]*$)/g;

const UNFINISHED = early("its runner did not get to the end of the tests");

/** As `runGuardedTests`, but exit code 0 is a pass only if the tests ran to their end. */
export async function runTestsToTheirEnd(
  reader: RunReader,
  given: GuardedTest,
  where: Where,
): Promise<TestResult> {
  // Go says "ok" for a package whatever ended it with 0. With `-v`, one that got to its end says "PASS".
  const command = / -v\b/.test(given.command) ? given.command : given.command.replace(PLAIN_GO_TEST, "$& -v");
  const madeVerbose = command !== given.command;
  const first = await observe(reader, { ...given, command, madeVerbose }, where);
  const result = { ...first.result };
  if (madeVerbose) result.command = result.command?.replaceAll("go test -v", "go test");
  if (result.status !== "passed") return result;

  const test = { ...given, rules: undefined, junit: undefined };
  const trial: Trial = {
    ...first,
    reader,
    test,
    runners: runnersAmong(first.started),
    mayExit: addsAnExit(reader),
    again: (other, { edit, turn } = {}) =>
      observe(
        reader,
        { ...test, command: other },
        {
          turn,
          edit(copy) {
            lendHistory(reader.run, copy);
            edit?.(copy);
          },
        },
      ),
  };
  if (isCutShort(first.output)) return { ...result, ...UNFINISHED };
  const doubt =
    (await ofGo(trial)) ??
    (await ofTotals(trial)) ??
    (await ofInlineTests(trial)) ??
    (await ofPrograms(trial));
  return { ...result, ...doubt };
}

async function ofGo({ test, runners, output, mayExit, again }: Trial): Promise<Doubt> {
  const isGo = runners.some(({ readings }) => readings.some(([program]) => program === "go"));
  if (!isGo || (/PASS$/m.test(output) && !isCutShort(output, true))) return undefined;
  const command = `export GOFLAGS="$GOFLAGS -v"; ${test.command}`;
  const verbose = await again(command);
  if (!isCutShort(verbose.output, true))
    return verbose.result.status === "passed" || (!mayExit && /^ok\s/m.test(output))
      ? undefined
      : unproven("`go test`", "Give it -v");
  // A package's own `TestMain` may leave without running anything.
  return !mayExit && isCutShort((await again(command, { turn: 0 })).output, true) ? undefined : UNFINISHED;
}

/** Runners such as pytest end in a total, unless a flag silences it or the command hides it. */
async function ofTotals({ runners, result, output, again }: Trial): Promise<Doubt> {
  const counting = runners.filter(({ readings }) => readings.some(alwaysGivesTotal));
  // With `-qq`, pytest's last line is its progress.
  const endsIn = (text: string) => Math.max(totalsIn(text).length, text.match(/\[100%\]$/gm)?.length ?? 0);
  if (endsIn(output) + (result.cases ? 1 : 0) >= counting.length) return undefined;
  const commands = counting.map(({ cwd, argv }) => (cwd ? commandIn(cwd, argv) : quoteCommand(argv)));
  for (const command of new Set(commands)) {
    const alone = await again(command);
    if (alone.result.status === "passed" && endsIn(alone.output) > 0) continue;
    if (alone.result.status !== "passed") return unproven("its runner", "Have it print its total");
    if (endsIn((await again(command, { turn: 0 })).output) > 0) return UNFINISHED;
    if (FAILS_ON_EXIT.test(command) || result.cases) continue;
    return unproven("its runner", "Have it print its total, or give --junit");
  }
  return undefined;
}

/** Tests that are written into the command, such as `python -c "assert …"`. */
async function ofInlineTests({ started, runners, again }: Trial): Promise<Doubt> {
  const mark = `/dev/null/${randomUUID()}-`;
  const commands = started.flatMap((command) => {
    const marked =
      !runners.some((runner) => ranDuring(command, runner)) && markInlineTest(command.argv, mark);
    return marked ? commandIn(command.cwd ?? ".", marked) : [];
  });
  const what = "the test that is written into it";
  for (const command of new Set(commands)) {
    const { result, output } = await again(command);
    if (result.status !== "passed") return unproven(what, "It fails on a copy");
    if (output.includes(waitingMark(mark)) && !output.includes(mark))
      return unproven(what, "A promise never settles");
    if (!output.includes(mark)) return early(`${what} did not run to its end`);
  }
  return undefined;
}

const commandIn = (cwd: string, argv: string[]) => `${quoteCommand(["cd", cwd])} && ${quoteCommand(argv)}`;

export function addsAnExit(reader: RunReader): boolean {
  return changesBetween(reader).some(
    ({ path, before, after }) =>
      isCode(path) &&
      newLines(textOf(reader, before) ?? "", textOf(reader, after) ?? "").some((line) =>
        MAY_END_A_PROCESS.test(line),
      ),
  );
}
