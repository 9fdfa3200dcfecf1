import { spawnSync } from "node:child_process";
import { constants } from "node:os";
import type { Recording } from "../proxy/recorder/options.js";
import type { Exit } from "../trajectory/run.js";

const FORWARDED = ["SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGUSR1", "SIGUSR2"] as const;
const FROM_KEYBOARD: readonly string[] = ["SIGINT", "SIGQUIT"];

/** Passes signals on to the agent until the returned function is called. */
export function forwardSignals(
  recording: Pick<Recording, "signal">,
  { ownTerminal }: { ownTerminal: boolean },
): () => void {
  const forward = (signal: NodeJS.Signals) => {
    // Ctrl-C reaches the whole foreground group, so an agent that shares it has the signal already.
    if (ownTerminal || !FROM_KEYBOARD.includes(signal) || !inForeground()) recording.signal(signal);
  };
  for (const signal of FORWARDED) process.on(signal, forward);
  return () => {
    for (const signal of FORWARDED) process.off(signal, forward);
  };
}

function inForeground(): boolean {
  const { stdout } = spawnSync("ps", ["-o", "stat=", "-p", String(process.pid)], { encoding: "utf8" });
  return stdout?.includes("+") ?? false;
}

/** The code that a shell would report. */
export function exitCodeOf({ code, signal }: Exit): number {
  return signal === undefined ? (code ?? 0) : 128 + (constants.signals[signal as NodeJS.Signals] ?? 0);
}
