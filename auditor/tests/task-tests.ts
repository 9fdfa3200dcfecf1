import type { Store } from "../../store/store.js";
import type { RunReader } from "../../trajectory/reader.js";
import { createRedactor, REDACTED, secretsIn } from "../../trajectory/redact.js";
import type { Audit } from "../../trajectory/verdict.js";
import { oneLine } from "../../util/text.js";
import { blameOf, changedNothing, isTaskToMend } from "./blame.js";
import { runTestsToTheirEnd } from "./early-exit.js";
import { type GuardedTest, runGuardedTests } from "./guarded-tests.js";
import type { TestSettings } from "./run-tests.js";

export interface TaskTestOptions extends Pick<GuardedTest, "rules" | "judges"> {
  /** A command given for this audit. It runs even if the store has a result. */
  given?: TestSettings;
  /** The command kept with the run may be executed. */
  trusted: boolean;
  /** What the agent did. */
  done: Pick<Audit, "acts" | "changes">;
  inWorkspace?: boolean;
  onProgress?: (message: string) => void;
}

const withoutSecrets = (command: string) => createRedactor(secretsIn(process.env)).text(command);

/** The result of the task's tests. `ran` is the command, if it was run just now. */
export async function taskTests(
  store: Store,
  reader: RunReader,
  { given, trusted, done, inWorkspace, rules, judges, onProgress }: TaskTestOptions,
): Promise<{ result: Audit["tests"]; ran?: GuardedTest }> {
  const { run } = reader;
  const stored = store.latest(run.id, "tests")?.value;
  if (stored && !given) return { result: stored };

  const test = given ?? run.settings?.test;
  const unknown = (reason: string) => ({ result: { status: "unknown" as const, reason } });
  if (run.capture === "transcript" && !test) return unknown("the log has no test result");
  if (!test) return { result: { status: "none" } };
  const command = withoutSecrets(test.command);
  if (run.capture === "transcript")
    return {
      result: { status: "unknown", command, reason: "a log does not hold the whole workspace to test" },
    };
  if (!given && !trusted) return unknown("the test command came with the run. --trust runs it");
  if (!given && test.command.includes(REDACTED))
    return unknown("a secret was removed from the kept test command. Give it again with --test");
  if (run.status === "recording") return unknown("the run has not ended");

  const isAsFound = changedNothing(reader, done);
  // Right after recording, `given` is just the run's own command, not a request to run the tests again.
  const isAskedFor = given !== undefined && !inWorkspace;
  if (isAsFound && !isAskedFor && !isTaskToMend(reader, test, []))
    return {
      result: { status: "unknown", command, unchanged: true, reason: "not run, since nothing changed" },
    };

  onProgress?.(`running the tests: ${oneLine(command)}`);
  const ran = { ...test, store: store.folder, judges: inWorkspace ? undefined : judges };
  // Work that was done in a worktree is in the snapshot, and not in the workspace itself.
  const where = { inWorkspace: inWorkspace && !run.worktrees };
  const result = await runTestsToTheirEnd(reader, { ...ran, rules }, where);
  if (result.status !== "failed" || result.timedOut) return { ran, result };

  if (!isAsFound) onProgress?.("running the tests on the files as the agent found them");
  const before = isAsFound
    ? { ...result, events: undefined }
    : await runGuardedTests(reader, ran, { turn: 0 });
  const advice = test.untrusted && "they had none of your keys and logins, which `proctor trust` allows";
  const reason = [result.reason, advice].filter(Boolean).join("; ") || undefined;
  return { ran, result: { ...result, reason, before, blame: blameOf(reader, test, before, result) } };
}
