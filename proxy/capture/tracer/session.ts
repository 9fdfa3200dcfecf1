import { constants } from "node:os";
import { isInnerStep, starters } from "../../../catalog/programs/inner-steps.js";
import { unpackReads } from "../../../store/series.js";
import type { Exit } from "../../../trajectory/run.js";
import { messageOf } from "../../../util/error.js";
import type { Capture, Captured, CaptureOptions } from "../capture.js";
import { capturedFrom, exitOf } from "./captured.js";
import type { Connection } from "./connection.js";
import { execRuling } from "./guards.js";
import { encodeOrder, startingOrders } from "./orders.js";
import { recordReader, type TracerRecord } from "./records.js";

/** Drives a connected tracer: starts the agent, passes on what is seen, and ends the tree if the tracer fails. */
export function startSession({ socket, folder, watchdog }: Connection, options: CaptureOptions): Capture {
  const read = recordReader();
  const awaitingReply: ((texts: string[]) => void)[] = [];
  /** Each running process, with its parent. */
  const running = new Map<number, number>();
  const started = starters();
  let state: "open" | "closing" | "over" = "open";
  let survivors: Promise<number[]> | undefined;
  let resolveExit: (exit: Exit) => void;
  const exited = new Promise<Exit>((resolve) => {
    resolveExit = resolve;
  });

  function order(...words: string[]): void {
    if (state === "open") socket.write(encodeOrder(words));
  }

  function ask(name: string): Promise<string[]> {
    if (state !== "open") return Promise.resolve([]);
    order(name);
    return new Promise((resolve) => awaitingReply.push(resolve));
  }

  function steer({ type, pid, number, texts }: TracerRecord): void {
    if (type === "reply") awaitingReply.shift()?.(texts);
    if (type === "agent-exited") resolveExit(exitOf(number));
    if (type === "agent-stopped") void options.launcher.suspend().finally(() => order("continue"));
    if (type === "question") {
      const [path = "", ...argv] = texts;
      if (options.beforeExec?.(pid, path)) order("ask-before-exec", "off");
      const isInner = isInnerStep(started.of(pid, running.get(pid)), { path, argv });
      order("ruling", String(pid), String(isInner ? 0 : execRuling(options, { path, argv })));
    }
  }

  function deliver(records: TracerRecord[]): void {
    const batch: Captured[] = [];
    for (const record of records) {
      if (record.type === "process") running.set(record.pid, record.number);
      if (record.type === "exit") {
        running.delete(record.pid);
        started.forget(record.pid);
      }
      const item = capturedFrom(record);
      if (item?.type === "event" && item.event.kind === "exec" && item.event.outcome !== "failed")
        started.note(record.pid, { ...item.event, ppid: running.get(record.pid) });
      if (item?.type === "reads" && !options.packsReads)
        for (const event of unpackReads(item)) batch.push({ type: "event", event });
      else if (item) batch.push(item);
      else steer(record);
    }
    if (batch.length > 0) options.onCaptured(batch);
  }

  /**
   * Ends the session. Closing the socket makes the tracer kill the tree; if the tracer died, its watchdog
   * does.
   */
  function end(cause: string): void {
    if (state === "over") return;
    const wasExpected = state === "closing";
    state = "over";
    socket.destroy();
    for (const resolve of awaitingReply.splice(0)) resolve([]);
    resolveExit(wasExpected ? {} : { signal: "SIGKILL" });
    if (wasExpected) return;
    // If the watchdog was killed as well, the recorder has to kill the tree itself.
    void watchdog.exited.then(({ signal }) => signal && [...running.keys()].forEach(killIfAlive));
    const reason = `${cause}, so every traced process was ended`;
    const event = { kind: "gap", time: Date.now(), pid: null, outcome: "unknown", reason } as const;
    options.onCaptured([{ type: "event", event }]);
  }

  socket.on("data", (chunk) => {
    let records: TracerRecord[];
    try {
      records = read(chunk);
    } catch (error) {
      return end(messageOf(error));
    }
    deliver(records);
  });
  socket.on("error", () => {}).on("close", () => end("The tracer stopped unexpectedly"));
  const onWatchdogGone = () => state === "open" && socket.end();
  watchdog.exited.then(onWatchdogGone, onWatchdogGone);
  socket.write(Buffer.concat(startingOrders(options, folder).map(encodeOrder)));
  // If either fails, the recorder ends the agent.
  options.heldOnlyIn?.then(
    (folders) => order("narrow-start-hold", ...folders),
    () => {},
  );
  options.heldUntil?.then(
    () => order("release-from-start"),
    () => {},
  );

  return {
    exited,
    hold: async () => ({ openForWriting: [...new Set(await ask("hold"))] }),
    release: () => order("release"),
    flush: async () => void (await ask("flush")),
    pause: () => order("pause"),
    resume: () => order("resume"),
    signal: (signal) => order("signal", String(constants.signals[signal])),
    kill: () => order("kill"),
    close() {
      survivors ??= ask("close").then((pids) => pids.map(Number));
      if (state === "open") state = "closing";
      return survivors;
    },
  };
}

function killIfAlive(pid: number): void {
  try {
    if (pid > 1) process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}
