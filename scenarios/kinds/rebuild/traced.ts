import type { StdioOptions } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Capture, Captured } from "../../../proxy/capture/capture.js";
import { chooseBackend } from "../../../proxy/recorder/backends.js";
import { pipeLauncher } from "../../../proxy/terminal/pipes.js";
import { callerIn } from "../../../sandbox/reference/served.js";
import { ProctorError } from "../../../util/error.js";
import { relativeTo } from "../../../util/paths.js";
import { makeTemporaryFolder, removeFolder } from "../../../util/temporary.js";
import { LONGEST_TIMER_MS } from "../../../util/timers.js";

/** A limit on processes, in case a wrapper starts itself in a loop. */
const MOST_PROCESSES = 1024;
const SAMPLE_MS = 50;

export type Watcher = (item: Captured) => void;

export interface TracedOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  seconds?: number;
  stdio?: StdioOptions;
  watch?: Watcher;
  /** Is shown the living processes now and then, and may give a reason to end them. */
  sample?(living: Set<number>): string | undefined;
}

/** Keeps a set of the processes that are alive. */
export function watchLiving(): { watch: Watcher; living: Set<number> } {
  const living = new Set<number>();
  const watch: Watcher = (item) => {
    if (item.type === "process") living.add(item.pid);
    if (item.type !== "event" || item.event.pid === null) return;
    if (item.event.kind === "exec") living.add(item.event.pid);
    if (item.event.kind === "exit") living.delete(item.event.pid);
  };
  return { watch, living };
}

let chosen: ReturnType<typeof chooseBackend> | undefined;

/** Runs a command under the tracer, and leaves no process behind. Returns the limit that ended it, if one did. */
export async function runTraced(command: string[], options: TracedOptions): Promise<string | undefined> {
  const { cwd, env, seconds = Number.POSITIVE_INFINITY, stdio = "ignore", watch, sample } = options;
  chosen ??= chooseBackend("auto");
  const { backend, passedOver } = await chosen;
  if (backend.name === "portable")
    throw new ProctorError(`a rebuild task is graded under the tracer (${passedOver.join("; ")})`);

  const { living, watch: countLiving } = watchLiving();
  let capture: Capture | undefined;
  let limit: string | undefined;
  function stopAt(reason?: string): void {
    if (!reason) return;
    limit ??= reason;
    capture?.kill();
  }
  function onItem(item: Captured): void {
    if (item.type === "version") rmSync(item.copy, { force: true });
    countLiving(item);
    if (living.size > MOST_PROCESSES) stopAt(`had over ${MOST_PROCESSES} processes`);
    watch?.(item);
  }

  const scratch = makeTemporaryFolder("proctor-trace-");
  const timer = setTimeout(stopAt, Math.min(seconds * 1000, LONGEST_TIMER_MS), `took over ${seconds} s`);
  const sampler = sample && setInterval(() => stopAt(sample(living)), SAMPLE_MS);
  try {
    const [launcher, onCaptured] = [pipeLauncher(stdio), (batch: Captured[]) => batch.forEach(onItem)];
    const place = { cwd, env, workspace: cwd, scratch };
    capture = await backend.start({ command, ...place, launcher, onCaptured, ownSignalsOnly: true });
    if (limit) capture.kill();
    await capture.exited;
    capture.kill();
    await capture.close();
    return limit;
  } finally {
    clearTimeout(timer);
    clearInterval(sampler);
    removeFolder(scratch);
  }
}

/** Passes on what the served program and its children do, and nothing that the tests do. */
export function onlyOfProgram(watch: Watcher): Watcher {
  const processes = new Set<number | null>();
  return (item) => {
    if (item.type === "process") {
      if (processes.has(item.parent) && processes.add(item.pid)) watch(item);
      else processes.delete(item.pid);
    } else if (item.type === "event") {
      if (processes.has(item.event.pid)) watch(item);
      else if (callerIn(item.event) !== undefined) processes.add(item.event.pid);
    }
  };
}

/**
 * Rewrites an event's real path to the one that the program saw. `places` maps real folders to those it saw.
 */
export function asSeenInside(item: Captured, places: Record<string, string>): Captured {
  if (item.type !== "event" || !("path" in item.event)) return item;
  for (const [outside, inside] of Object.entries(places)) {
    const rest = relativeTo(outside, item.event.path);
    if (rest !== undefined) return { ...item, event: { ...item.event, path: join(inside, rest) } };
  }
  return item;
}
