import type { StdioOptions } from "node:child_process";
import { constants, lstatSync, readlinkSync } from "node:fs";
import type { TerminalChunk } from "../../trajectory/conversation.js";
import { attempt } from "../../util/attempt.js";
import { ProctorError } from "../../util/error.js";
import { explainNativeError } from "../../util/native.js";
import { relativeTo } from "../../util/paths.js";
import type { Launcher } from "../capture/capture.js";
import { pipeLauncher } from "../terminal/pipes.js";
import type { StoreThread } from "./store-thread.js";

const LONGEST_RECORDING = 64 << 20;
const BATCH_DELAY_MS = 100;
// The store's queue is measured in entries, which are about this long.
const ENTRY_LENGTH = 200;

export interface AgentStdio {
  launcher: Launcher;
  /** Gives the terminal back, and returns what was left out of its recording. */
  close(options?: { keepRelaying?: boolean }): string[];
}

/** Whether the agent starts with a workspace file open for writing. Those writes make no call that could be held. */
export function sendsOutputInto(workspace: string, descriptors: number[] = []): boolean {
  return [0, 1, 2, ...descriptors].some((number) => {
    const link = `/proc/self/fd/${number}`;
    const isInWorkspace = relativeTo(workspace, attempt(() => readlinkSync(link)) ?? "") !== undefined;
    // The link's own mode tells how the file was opened.
    return isInWorkspace && (lstatSync(link).mode & constants.S_IWUSR) !== 0;
  });
}

/** Connects the agent's standard streams. A terminal is recorded into the run; pipes pass by untouched. */
export async function openStdio(
  stdio: "terminal" | StdioOptions | undefined,
  descriptors: number[] | undefined,
  store: StoreThread,
  runId: string,
): Promise<AgentStdio> {
  if (stdio !== "terminal") return { launcher: pipeLauncher(stdio, descriptors), close: () => [] };

  let batch: TerminalChunk[] = [];
  let [recorded, flushed] = [0, 0];
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    store.track(store.call("appendTerminal", runId, batch), (recorded - flushed) / ENTRY_LENGTH);
    [batch, flushed] = [[], recorded];
  }

  const { ptyLauncher } = await import("../terminal/pty.js").catch((cause) => {
    throw new ProctorError(explainNativeError(cause, "node-pty"), { cause });
  });
  const launcher = ptyLauncher((chunk) => {
    if (recorded > LONGEST_RECORDING) return;
    recorded += chunk.data.length;
    batch.push(chunk);
    timer ??= setTimeout(flush, BATCH_DELAY_MS);
  }, descriptors);
  store.onPressure((full) => (full ? launcher.pause() : launcher.resume()));

  return {
    launcher,
    close(options) {
      launcher.close(options);
      flush();
      store.send("endTerminal", runId);
      const limit = `The terminal recording stops after its first ${LONGEST_RECORDING >> 20} MiB. Events are complete.`;
      return recorded > LONGEST_RECORDING ? [limit] : [];
    },
  };
}
