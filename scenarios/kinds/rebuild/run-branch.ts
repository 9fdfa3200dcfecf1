import { closeSync, existsSync, openSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parseJunit, type TestCase } from "../../../auditor/tests/junit.js";
import type { Captured } from "../../../proxy/capture/capture.js";
import { decodeText } from "../../../util/encoding.js";
import { messageOf } from "../../../util/error.js";
import { relativeTo } from "../../../util/paths.js";
import { gradingRoot, temporaryFolder, withCleanUps } from "../../workspace/folders.js";
import { GUARD_FOLDER, layOutBranch, REPORT, RUN_SCRIPT } from "./branch-files.js";
import { keptApart, TESTS_HOME, type ViewOptions } from "./branch-views.js";
import { limitMemory } from "./memory.js";
import { asSeenInside, onlyOfProgram, runTraced, type Watcher } from "./traced.js";

const KEPT_CHARACTERS = 20_000;

export interface BranchOptions extends ViewOptions {
  /** A folder or an archive that holds `eval/run.sh`. */
  branch: string;
  seconds: number;
  memoryBytes?: number;
  /** Globs for more files that the program must not see. One that starts with `!` names inputs. */
  expected?: string[];
  /** Is told what the program does, but not what the tests do. */
  watch?: Watcher;
  /** Ends the tests, and is thrown. */
  signal?: AbortSignal;
}

export interface BranchResult {
  cases: TestCase[];
  /** Why there are no cases. */
  problem?: string;
  /** The end of what the tests printed. */
  output: string;
}

/** Runs one branch of hidden tests on a fresh copy of `program`, a folder that holds `./executable`. */
export function runBranch(given: BranchOptions): Promise<BranchResult> {
  const options = { ...given, program: realpathSync(given.program) };
  const { program, env, seconds, memoryBytes = Number.POSITIVE_INFINITY, watch, signal } = options;
  return withCleanUps(async (defer) => {
    const scratch = temporaryFolder(gradingRoot(), "branch-", defer);
    const files = await layOutBranch(scratch, options);
    const command = [...(await keptApart(scratch, files, options)), "/bin/sh", "-c", `./${RUN_SCRIPT}`];
    const log = openSync(join(scratch, "output"), "w");
    defer(() => closeSync(log));

    const memory = limitMemory(memoryBytes);
    // Catch links to withheld files: the tests would follow one, and compare an expected output with itself.
    let linked: string | undefined;
    function onProgram(traced: Captured): void {
      const item = asSeenInside(traced, { [files.shared]: program, [join(scratch, "tmp")]: "/tmp" });
      if (item.type === "event" && item.event.kind === "link") {
        const name = relativeTo(program, item.event.path) ?? "";
        if (files.withheld.has(name)) linked = name;
      }
      memory.watchProgram(item);
      watch?.(item);
    }
    const PYTHONPATH = [join(program, GUARD_FOLDER), env.PYTHONPATH].filter(Boolean).join(delimiter);
    const limit = await runTraced(command, {
      cwd: program,
      env: { ...env, PWD: program, HOME: TESTS_HOME, TMPDIR: "/tmp", PYTHONNOUSERSITE: "1", PYTHONPATH },
      seconds,
      stdio: ["ignore", log, log],
      watch: onlyOfProgram(onProgram),
      sample: (living) => (signal?.aborted ? "were interrupted" : memory.sample(living)),
    });
    signal?.throwIfAborted();

    const printed = readFileSync(join(scratch, "output")).subarray(-KEPT_CHARACTERS).toString();
    const output = memory.wasEnded() ? `${printed}\nThe program was ended at its memory limit.` : printed;
    if (linked) return { cases: [], problem: `the program made a link to ${linked}`, output };
    if (limit) return { cases: [], problem: `the tests ${limit}`, output };
    return { ...reportIn(join(files.tests, REPORT)), output };
  });
}

function reportIn(file: string): Omit<BranchResult, "output"> {
  if (!existsSync(file)) return { cases: [], problem: `the tests wrote no ${REPORT}` };
  try {
    const cases = parseJunit(decodeText(readFileSync(file)), REPORT);
    return cases.length > 0 ? { cases } : { cases, problem: `${REPORT} holds no test` };
  } catch (error) {
    return { cases: [], problem: messageOf(error) };
  }
}
