import { constants } from "node:os";
import type { Exit } from "../trajectory/run.js";

const SIGNALS: Record<string, number> = constants.signals;

/** The name of a signal. One without a name, such as a real-time signal, is `SIG` and its number. */
export function signalName(number: number): string {
  return Object.keys(SIGNALS).find((name) => SIGNALS[name] === number) ?? `SIG${number}`;
}

/** The code that a shell would report. */
export function exitCodeOf({ code, signal }: Exit): number {
  if (signal === undefined) return code ?? 0;
  return 128 + (SIGNALS[signal] ?? (Number(signal.slice("SIG".length)) || 0));
}

/** Flushes stdout, then ends this process with the same exit code or signal as the wrapped program. */
export async function exitLike(exit: Exit): Promise<never> {
  await new Promise((resolve) => process.stdout.write("", resolve));
  const { signal } = exit;
  // Node ignores SIGPIPE and starts its debugger on SIGUSR1, so for those we exit with 128 + the signal.
  if (signal && signal in SIGNALS && signal !== "SIGUSR1")
    process.removeAllListeners(signal).kill(process.pid, signal);
  process.exit(exitCodeOf(exit));
}
