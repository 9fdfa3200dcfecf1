import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { LONGEST_TIMER_MS } from "./timers.js";

export const KEPT_CHARACTERS = 1_000_000;
const DRAIN_MS = 1000;
const FATAL_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface SubprocessOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutSeconds: number;
  input?: string;
  /** Called before `runSubprocess` first waits. */
  onSpawn?(pid: number | undefined): void;
}

export interface Finished {
  code: number | null;
  signal: NodeJS.Signals | null;
  timedOut: boolean;
  /** The end of each stream, if it was very long. */
  stdout: string;
  stderr: string;
}

const liveGroups = new Set<number>();

/** Runs a program in a process group of its own, and leaves nothing of that group behind. */
export async function runSubprocess(
  [program = "", ...args]: readonly string[],
  { cwd, env, timeoutSeconds, input, onSpawn }: SubprocessOptions,
): Promise<Finished> {
  const child = spawn(program, args, { cwd, env, detached: true });
  onSpawn?.(child.pid);
  await once(child, "spawn");
  const group = child.pid as number;
  const [stdout, stderr] = [keepEnd(child.stdout), keepEnd(child.stderr)];
  const closed = once(child, "close");
  // A program need not read its input.
  child.stdin.on("error", () => {}).end(input);

  let timedOut = false;
  const timer = setTimeout(
    () => {
      timedOut = true;
      killGroup(group);
    },
    Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS),
  );
  watch(group);
  const [code, signal] = await once(child, "exit");
  clearTimeout(timer);
  killGroup(group);
  unwatch(group);

  // A daemon that left the group may hold the pipes open for ever.
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  return { code, signal, timedOut, stdout: stdout(), stderr: stderr() };
}

function keepEnd(stream: Readable): () => string {
  let text = "";
  stream.setEncoding("utf8").on("data", (chunk) => {
    text += chunk;
    if (text.length > 2 * KEPT_CHARACTERS) text = text.slice(-KEPT_CHARACTERS);
  });
  return () => text;
}

function killGroup(group: number): void {
  try {
    process.kill(-group, "SIGKILL");
  } catch {
    // The group has already gone.
  }
}

/**
 * Kills the group when this process gets a fatal signal. A separate group does not get the terminal's Ctrl-C.
 */
function watch(group: number): void {
  if (liveGroups.size === 0) for (const signal of FATAL_SIGNALS) process.on(signal, endAll);
  liveGroups.add(group);
}

function unwatch(group: number): void {
  liveGroups.delete(group);
  if (liveGroups.size === 0) for (const signal of FATAL_SIGNALS) process.off(signal, endAll);
}

function endAll(signal: NodeJS.Signals): void {
  for (const group of liveGroups) {
    killGroup(group);
    unwatch(group);
  }
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}
