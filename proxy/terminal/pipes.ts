import { type StdioOptions, spawn } from "node:child_process";
import type { Exit } from "../../trajectory/run.js";
import { messageOf, ProctorError } from "../../util/error.js";
import type { Launcher } from "../capture/capture.js";
import { withDescriptors } from "./descriptors.js";

/** Hands the agent real descriptors, by default Proctor's own, so that no byte passes through Node. */
export function pipeLauncher(stdio: StdioOptions = "inherit", descriptors: number[] = []): Launcher {
  return {
    terminal: false,
    descriptors,
    launch([program = "", ...args], { cwd, env }) {
      // Touch both streams before spawning. Node's first use of a pipe makes it non-blocking for every
      // process that shares it, and spawning resets that.
      void [process.stdout, process.stderr];
      const child = spawn(program, args, { cwd, env, stdio: withDescriptors(stdio, descriptors) });
      const exited = new Promise<Exit>((resolve, reject) => {
        child.on("exit", (code, signal) => resolve(signal ? { signal } : { code: code ?? 0 }));
        child.on("error", (cause) =>
          reject(new ProctorError(`Cannot start ${program}: ${messageOf(cause)}`, { cause })),
        );
      });
      // The tracer may outlive Proctor, serving what the agent left running.
      child.unref();
      return { pid: child.pid ?? -1, exited };
    },
    // The agent shares Proctor's process group, so Ctrl-Z already stops both.
    suspend: async () => {},
  };
}
