import { lstatSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../../util/attempt.js";
import { pathFromBytes } from "../../../util/paths.js";
import type { Captured } from "../capture.js";
import { sendSignal } from "./programs.js";
import { parseNotes, type ShellNote } from "./shell-shims.js";

const MAX_NOTE_BYTES = 16 * 2 ** 20;

/** The agent's first process. With `underLeader`, `pid` is that of the session leader that started it. */
export interface Root {
  pid: number;
  argv: string[];
  underLeader: boolean;
}

/** Turns the notes that shells leave, one file for each pid, into events. */
export function readShellNotes(folder: string, root: Root, reportEnv: string[]) {
  /** The shells that are running: how many notes each has left, and its latest arguments. */
  const running = new Map<number, { notes: number; argv: string[] }>();

  function readOne(pid: number, time: number, notes: ShellNote[]): Captured[] {
    const found: Captured[] = [];
    for (const [index, note] of notes.entries()) {
      const known = running.get(pid);
      if (known && index < known.notes) continue;
      const { parent, argv, env } = note;
      const isRoot = pid === root.pid || (root.underLeader && parent === root.pid);
      const earlier = known?.argv ?? (isRoot ? root.argv : undefined);
      running.set(pid, { notes: index + 1, argv });
      if (!known && pid !== root.pid)
        found.push({ type: "process", pid, parent: running.has(parent) ? parent : root.pid, time });
      // Skip a duplicate: bash started through a shim notes its start again through BASH_ENV.
      if (argv[1] === "-c" && earlier?.includes(argv[2] ?? "")) continue;
      const [path = "", cwd = ""] = [note.path, note.cwd].map(
        (each) => attempt(() => realpathSync.native(each)) ?? each,
      );
      found.push({ type: "event", event: { kind: "exec", time, pid, outcome: "ok", path, argv, cwd }, env });
    }
    return found;
  }

  return {
    /** The shells that started and the shells that ended since the last call. */
    take(): { started: Captured[]; ended: Captured[] } {
      const started: Captured[] = [];
      const ended: Captured[] = [];
      for (const { pid, file, time } of noteFiles(folder)) {
        // Check this before reading, so that the notes of a process found dead are known to be complete.
        const alive = sendSignal(pid, 0);
        const text = pathFromBytes(attempt(() => readFileSync(file)) ?? Buffer.of());
        started.push(...readOne(pid, time, parseNotes(text, reportEnv)));
        if (alive) continue;
        rmSync(file, { force: true });
        if (running.delete(pid) && pid !== root.pid)
          ended.push({ type: "event", event: { kind: "exit", time: Date.now(), pid, outcome: "unknown" } });
      }
      return { started, ended };
    },
    running: () => [...running.keys()].filter((pid) => sendSignal(pid, 0)),
  };
}

/** Oldest first. The agent can write here, so anything that is not a small plain file is passed over. */
function noteFiles(folder: string) {
  return (attempt(() => readdirSync(folder)) ?? [])
    .flatMap((name) => {
      const file = join(folder, name);
      const stats = lstatSync(file, { throwIfNoEntry: false });
      if (!/^[1-9]\d{0,8}$/.test(name) || !stats?.isFile() || stats.size > MAX_NOTE_BYTES) return [];
      return [{ pid: Number(name), file, time: Math.floor(stats.mtimeMs) }];
    })
    .sort((one, other) => one.time - other.time || one.pid - other.pid);
}
