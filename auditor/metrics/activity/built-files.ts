import { readingsOf } from "../../../catalog/programs/unwrap.js";
import { isBuild } from "../../../catalog/runners.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { changedPath, relativeTo } from "../../../util/paths.js";
import type { Steps } from "./steps.js";

const EVENTS_PER_STEP = 200;

/** For each turn, the workspace paths that were written, and whether only a build wrote them. */
export function* builtFilesOf(reader: RunReader): Steps<Map<number, Map<string, boolean>>> {
  const building = new Map<string, boolean>();
  const writes: { turn: number; path: string; writer: string; byBuild?: boolean }[] = [];
  let seen = 0;
  for (const event of reader.events({ kinds: ["exec", "write", "rename", "link"], actor: "agent" })) {
    if (++seen % EVENTS_PER_STEP === 0) yield;
    const { turn, pid } = event;
    const writer = `${turn} ${pid}`;
    if (event.kind !== "exec") {
      const path = relativeTo(reader.run.workspace, changedPath(event));
      if (path) writes.push({ turn, path, writer, byBuild: building.get(writer) });
    } else if (pid !== null && !event.inferred) {
      const inherited = building.get(writer) || building.get(`${turn} ${event.ppid}`);
      building.set(writer, inherited || readingsOf(event).some(({ argv }) => isBuild(argv)));
    }
  }

  const turns = new Map<number, Map<string, boolean>>();
  // A shell opens a redirection's file before it starts the program, so fall back on what the process became.
  for (const { turn, path, writer, byBuild = building.get(writer) ?? false } of writes) {
    const paths = turns.get(turn) ?? new Map<string, boolean>();
    turns.set(turn, paths.set(path, byBuild && paths.get(path) !== false));
  }
  return turns;
}
