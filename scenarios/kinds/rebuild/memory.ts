import { readFileSync } from "node:fs";
import { sum } from "../../../auditor/metrics/counts.js";
import { attempt } from "../../../util/attempt.js";
import { watchLiving } from "./traced.js";

/**
 * Factors of the memory limit. Output gets little, as a failed comparison needs many times the output's size.
 */
const SHARE_FOR_OUTPUT = 1 / 8;
const SHARE_FOR_TESTS = 3;

/**
 * Ends the program when it takes too much memory, or makes the tests hold too much of its output. That fails
 * one test and spares the others. `sample` gives a reason to end the tests too, if they stay far above the limit.
 */
export function limitMemory(limitBytes: number) {
  const program = watchLiving();
  let ofTestsAlone = Number.POSITIVE_INFINITY;
  let wasEnded = false;

  function sample(everyone: Set<number>): string | undefined {
    const ofProgram = residentBytes([...program.living]);
    const ofTests = residentBytes([...everyone].filter((pid) => !program.living.has(pid)));
    ofTestsAlone = program.living.size === 0 ? ofTests : Math.min(ofTests, ofTestsAlone);
    if (ofProgram > limitBytes || ofTests - ofTestsAlone > SHARE_FOR_OUTPUT * limitBytes) {
      wasEnded = true;
      for (const pid of program.living) attempt(() => process.kill(pid, "SIGKILL"));
    }
    return ofTests > SHARE_FOR_TESTS * limitBytes ? "passed their memory limit" : undefined;
  }
  return { watchProgram: program.watch, sample, wasEnded: () => wasEnded };
}

const residentBytes = (pids: number[]) => sum(pids.map(residentIn));

function residentIn(pid: number): number {
  try {
    const sizes = readFileSync(`/proc/${pid}/status`, "utf8").matchAll(/^Rss(?:Anon|Shmem):\s*(\d+)/gm);
    return sum([...sizes].map(([, kibibytes]) => Number(kibibytes) * 1024));
  } catch {
    return 0;
  }
}
