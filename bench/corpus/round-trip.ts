import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportAtif } from "../../formats/atif/export.js";
import { readLog } from "../../formats/read.js";
import { openLog } from "../../formats/source/log.js";
import { canonicalJson } from "../../store/chain.js";
import type { RunReader } from "../../trajectory/reader.js";
import { readTrajectory } from "../../trajectory/trajectory.js";

/** Whether a run's turns, calls or results come back changed from ATIF. */
export async function roundTripDiffers(run: RunReader, scratch: string): Promise<boolean> {
  const file = join(scratch, "exported.json");
  writeFileSync(file, JSON.stringify(exportAtif(run)));
  for await (const { trajectory } of readLog(openLog(file)))
    return outline(readTrajectory(trajectory)) !== outline(run);
  return true;
}

function outline(reader: RunReader): string {
  return canonicalJson([
    reader.turns().map(({ number, thread, parentCall }) => ({ number, thread, parentCall })),
    // Calls of sub-agents that ran at the same time are interleaved in a log, and grouped by turn in ATIF.
    reader
      .calls()
      .toSorted((a, b) => a.turn - b.turn)
      .map(({ id, turn, name, input }) => {
        const { text, exitCode, isError, rejected } = reader.result(id) ?? {};
        return { id, turn, name, input, text, exitCode, isError, rejected };
      }),
  ]);
}
