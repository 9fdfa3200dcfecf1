import { spawn } from "node:child_process";
import { once } from "node:events";
import { isatty } from "node:tty";
import { surroundingRun } from "../proxy/control/client.js";
import { exitLike } from "../proxy/exit.js";
import type { RecordOptions } from "../proxy/recorder/options.js";
import { runsScript, shellCommand, withTurnPerPrompt } from "../proxy/shell/real-shell.js";
import { inheritedDescriptors, withDescriptors } from "../proxy/terminal/descriptors.js";
import { warn } from "./output.js";
import { forwardSignals } from "./signals.js";

/** Runs a shell with these arguments, recorded, and ends as it ends. Only at a prompt does it print anything. */
export async function runShell(args: string[], options: Omit<RecordOptions, "command"> = {}): Promise<never> {
  const [shell = "", ...words] = shellCommand(args, process.env);
  const descriptors = inheritedDescriptors();
  if (await surroundingRun()) {
    // Already inside a recorded run, which will record this shell too.
    const child = spawn(shell, words, { stdio: withDescriptors("inherit", descriptors) });
    forwardSignals({ signal: (signal) => child.kill(signal) }, { ownTerminal: false });
    const [code, signal] = await once(child, "exit");
    return exitLike(signal ? { signal } : { code });
  }

  const { recordRun } = await import("../proxy/recorder/record.js");
  const ownTerminal = [0, 1, 2].every(isatty);
  const atPrompt = ownTerminal && !runsScript(args);
  const watch = (await import("./project/watch.js")).watchProjects();
  const { runs, exit } = await recordRun({
    ...options,
    command: [shell, ...words],
    env: atPrompt ? withTurnPerPrompt(process.env) : process.env,
    stdio: ownTerminal ? "terminal" : "inherit",
    descriptors,
    wrapCapture: watch.wrapCapture,
    onWarning: atPrompt ? warn : undefined,
    onStart: (recording) => forwardSignals(recording, { ownTerminal }),
  });
  if (atPrompt) for (const { id, hash } of runs) warn(`recorded run ${id}, hash ${hash}`);
  for (const warning of await watch.finish()) if (atPrompt) warn(warning);
  return exitLike(exit);
}
