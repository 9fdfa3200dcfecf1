import { spawn } from "node:child_process";
import { chmodSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../../util/package.js";
import { exitCodeOf } from "../../exit.js";
import type { Captured } from "../capture.js";
import { type Capture, type CaptureOptions, KERNEL_CHANNELS, type Launcher } from "../capture.js";
import { connectTracer } from "../tracer/connection.js";
import { startSession } from "../tracer/session.js";
import type { Request } from "./protocol.js";
import type { Print } from "./shim.js";

/** Above any real pid. A container's processes are numbered from a multiple of it, so that none collide. */
const PIDS_EACH = 10_000_000;

interface Container {
  id: string;
  /** Counts the run's containers from 1. */
  number: number;
  /** The tracer's back end that works in it. */
  backend: string;
}

const TAKES_VALUE = /^(-[euw]|--(env|env-file|user|workdir|detach-keys))$/;

const TRACER = "/.proctor-tracer";

/** Runs an agent's container commands outside its own traced tree, with the tracer inside each container. */
export function createContainers(runtime: string, options: CaptureOptions) {
  const { cwd, env, onCaptured } = options;
  const shared = mkdtempSync(join(options.scratch, "containers-"));
  // The scratch folder above keeps this machine's other users out; a container's user may be anyone.
  chmodSync(shared, 0o755);
  const traced = new Map<string, Container>();
  const sessions = new Set<Capture>();

  function call(args: string[], print: Print = () => {}): Promise<number> {
    const child = spawn(runtime, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: true });
    for (const stream of ["stdout", "stderr"] as const)
      child[stream].on("data", (bytes) => print(stream, bytes));
    return new Promise((resolve, reject) =>
      child.on("error", reject).on("close", (code) => resolve(code ?? 1)),
    );
  }

  function gap(reason: string, channels = KERNEL_CHANNELS): void {
    const event = { kind: "gap", time: Date.now(), pid: null, outcome: "unknown", reason, channels } as const;
    onCaptured([{ type: "event", event }]);
  }

  async function run([, ...args]: string[], print: Print): Promise<number> {
    let printed = "";
    const mounts = [
      `--volume=${packagePath("dist/native/tracer")}:${TRACER}:ro`,
      `--volume=${shared}:${shared}`,
    ];
    const code = await call(["run", ...mounts, ...args], (stream, bytes) => {
      if (stream === "stdout") printed += bytes;
      print(stream, bytes);
    });
    if (code !== 0) return code;
    // The first process is not traced, which is harmless only if it just keeps the container alive.
    if (args.at(-2) !== "sleep") gap("A container was started with a command that is not recorded");
    gap("A container's files are outside the workspace, so snapshots and relative paths miss them", [
      "read",
      "write",
    ]);
    const id = printed.trim();
    for (const backend of /^\w+$/.test(id) ? ["notify", "ptrace"] : []) {
      if ((await call(["exec", id, TRACER, backend])) !== 0) continue;
      traced.set(id, { id: id.slice(0, 12), backend, number: traced.size + 1 });
      break;
    }
    return code;
  }

  async function exec({ args, parent }: Request, print: Print): Promise<number> {
    const { flags, container: name, command } = parseExec(args);
    const container = traced.get(name);
    if (!container) {
      gap("A command ran in a container where the tracer could not");
      return call(args, print);
    }
    let ended = Promise.resolve(0);
    const launcher: Launcher = {
      terminal: false,
      suspend: async () => {},
      launch(words) {
        const [, , folder = ""] = words;
        for (const path of [folder, join(folder, "socket")]) chmodSync(path, 0o777);
        ended = call(["exec", ...flags, name, ...words], print);
        return { pid: 0, exited: ended.then((code) => ({ code })) };
      },
    };
    const inside: CaptureOptions = {
      ...options,
      command,
      launcher,
      scratch: shared,
      sealed: [shared],
      holdAfterCommands: false,
      packsReads: false,
      onCaptured: (batch) => onCaptured(batch.flatMap((item) => seenFromOutside(item, container, parent))),
    };
    const connection = await connectTracer([TRACER, container.backend], inside).catch(() => undefined);
    // The runtime has already printed why it failed, such as a stopped container, so pass on only its exit
    // code.
    if (!connection) return ended;
    const session = startSession(connection, inside);
    sessions.add(session);
    const exit = await session.exited;
    const survivors = await session.close();
    sessions.delete(session);
    if (survivors.length > 0)
      gap("A command left processes running in its container, which are no longer recorded");
    await ended;
    return exitCodeOf(exit);
  }

  return {
    sessions,
    handle: (request: Request, print: Print) =>
      request.args[0] === "run" ? run(request.args, print) : exec(request, print),
  };
}

/** The parts of `exec [FLAGS] CONTAINER COMMAND...`. */
export function parseExec([, ...words]: string[]) {
  let at = 0;
  while (words[at]?.startsWith("-")) at += TAKES_VALUE.test(words[at] ?? "") ? 2 : 1;
  return { flags: words.slice(0, at), container: words[at] ?? "", command: words.slice(at + 1) };
}

/**
 * Renumbers a container's processes and makes them children of the agent, so they are attributed like any
 * others.
 */
function seenFromOutside(item: Captured, { id, number }: Container, agent: number): Captured[] {
  const firstPid = number * PIDS_EACH;
  if (item.type === "process")
    return [
      { ...item, pid: firstPid + item.pid, parent: item.parent === null ? agent : firstPid + item.parent },
    ];
  if (item.type !== "event") return [];
  const event = { ...item.event, pid: item.event.pid && firstPid + item.event.pid, container: id };
  if (event.kind === "exec" && event.ppid) event.ppid += firstPid;
  return [{ ...item, event }];
}
