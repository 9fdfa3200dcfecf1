import { constants } from "node:os";
import type { Exit } from "../../trajectory/run.js";

/** Ends this process as the program that it stood in for ended, once its output has been written. */
export async function exitLike({ code, signal }: Exit): Promise<never> {
  await new Promise((resolve) => process.stdout.write("", resolve));
  if (signal === undefined) process.exit(code);
  const name = signal as NodeJS.Signals;
  // Node ignores SIGPIPE and starts its debugger on SIGUSR1, so those end as they do in a shell.
  if (name !== "SIGUSR1") process.removeAllListeners(name).kill(process.pid, name);
  process.exit(128 + constants.signals[name]);
}
