import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Observation } from "../../../trajectory/event.js";
import { ProctorError } from "../../../util/error.js";
import { findProgram } from "../../../util/find-program.js";
import type { Capture, Captured, CaptureOptions } from "../capture.js";
import { startForwardProxy } from "./forward-proxy.js";
import { launchWithJobControl } from "./job-control.js";
import { processTree, sendSignal } from "./programs.js";
import { readShellNotes } from "./shell-notes.js";
import { installShellShims, SHIMMED_SHELLS } from "./shell-shims.js";
import { watchWorkspace } from "./watcher.js";

const POLL_MS = 50;

export async function startPortableCapture(options: CaptureOptions): Promise<Capture> {
  const { command, env, launcher, reportEnv = [] } = options;
  if (options.guards?.length)
    throw new ProctorError(
      "--enforce needs the notify or ptrace capture: portable capture learns of an action only after it " +
        "has happened. Leave --enforce out, and the same rules are checked after the run",
    );
  // The native call gives the true case, and /private/var for /var on macOS.
  const [cwd, workspace] = [realpathSync.native(options.cwd), realpathSync.native(options.workspace)];
  const [name = "", ...args] = command;
  const program = findProgram(name, env.PATH, cwd);
  if (!program)
    throw new ProctorError(`Cannot start ${name}: there is no such program, or it is not executable`);

  const scratch = join(options.scratch, "portable");
  const notes = join(scratch, "notes");
  mkdirSync(notes, { recursive: true });
  let shells: ReturnType<typeof readShellNotes> | undefined;
  let closed = false;

  /**
   * Reports events between the shells' starts and ends, so that a shell that caused them is still running.
   */
  function report(events: Observation[] = []): void {
    if (closed) return;
    const { started = [], ended = [] } = shells?.take() ?? {};
    const batch = [...started, ...events.map((event): Captured => ({ type: "event", event })), ...ended];
    if (batch.length > 0) options.onCaptured(batch);
  }

  const watcher = await watchWorkspace(workspace, options, report);
  const proxy = await startForwardProxy(env, (event) => report([event]));
  const time = Date.now();
  const { pid, exited, underLeader } = launchWithJobControl(
    launcher,
    SHIMMED_SHELLS.includes(name) ? [program, ...args] : command,
    { cwd, env: { ...env, ...installShellShims(scratch, notes, env, reportEnv), ...proxy.env } },
  );
  const path = realpathSync.native(program);
  options.onCaptured([
    { type: "process", pid, parent: null, time },
    { type: "event", event: { kind: "exec", time, pid, outcome: "ok", path, argv: command, cwd } },
  ]);
  shells = readShellNotes(notes, { pid, argv: command, underLeader }, reportEnv);
  const timer = setInterval(() => {
    watcher.poll();
    report();
  }, POLL_MS);
  let running = true;

  async function flush(): Promise<void> {
    if (closed) return;
    await watcher.catchUp();
    report();
  }

  return {
    exited: exited.then((exit) => {
      running = false;
      watcher.rescan();
      report([{ kind: "exit", time: Date.now(), pid, outcome: "ok", ...exit }]);
      return exit;
    }),
    flush,
    hold: () => flush().then(() => ({ openForWriting: [] })),
    // These do nothing: portable capture cannot pause processes. It finds changes by comparing, so none is
    // lost.
    release() {},
    pause() {},
    resume() {},
    signal: (signal) => void (running && sendSignal(pid, signal)),
    kill() {
      for (const member of running ? processTree(pid) : []) sendSignal(member, "SIGKILL");
    },
    async close() {
      closed = true;
      clearInterval(timer);
      proxy.close();
      watcher.close();
      return shells.running();
    },
  };
}
