import type { AgentAdapter, StartedProgram } from "../../agents/adapter.js";
import { adapterFor } from "../../agents/list.js";
import { readsCommands, shellScriptOf } from "../../agents/program.js";
import type { Observation } from "../../trajectory/event.js";
import { changedPath } from "../../util/paths.js";
import { isMcpRelay, relayedServerOf } from "../mcp/wrapping.js";
import { placeInProcess, placeInSession, placeUnseen } from "./in-process.js";
import type { OpenCall, OpenCalls } from "./open-calls.js";
import type { Owner } from "./owner.js";
import { createPlantedCode, type Running } from "./planted.js";
import { AGENT, callOf, isOwned, type Role, roleOfFork, workerFor } from "./role.js";

interface Process {
  parent?: Process;
  role: Role;
  /** The stage of the agent's sandbox, such as bubblewrap, that this process runs before a call's command. */
  sandbox?: StartedProgram;
  /**
   * Possibly an MCP server without a relay: a separate program that a known agent started outside any call.
   */
  isServer?: boolean;
  hasAsked?: boolean;
  running?: Running;
}

const MCP_CALL = /^mcp__?(\w[\w-]*)|\btools\.mcp__(\w+)/;
const plain = (name: string) => name.replace(/\W/g, "_");

const isInWrapper = ({ role }: Process) => role.kind === "wrapper" || role.kind === "subshell";

const isHelper = ({ role }: Process) => isOwned(role) && role.owner === "harness";

export interface AttributorOptions {
  adapter: AgentAdapter;
  calls: OpenCalls;
  workspace: string;
  /**
   * Whether the first model request has been made. Before it, every process counts as the agent starting up.
   */
  modelWasAsked(): boolean;
  /** Whether a connection goes to one of Proctor's own proxies. */
  reachesProctor(event: Extract<Observation, { kind: "connect" }>): boolean;
}

/** Follows the process tree and says whom each event belongs to. */
export function createAttributor({
  calls,
  workspace,
  modelWasAsked,
  reachesProctor,
  ...options
}: AttributorOptions) {
  const processes = new Map<number, Process>();
  const serving = new Map<Process, OpenCall[]>();
  let { adapter } = options;
  /** The processes that have run the program that the adapter is for. */
  const knownAgents = new WeakSet<Process>();
  let root: Process | undefined;
  let hooksChanged = false;
  let askers = 0;
  const upkeepThreads = new Set<string | undefined>();
  const relayedServers = new Set<string>();
  const planted = createPlantedCode(workspace);

  const isSession = (argv: string[]) => adapter.isUnknown && readsCommands(argv);
  /**
   * Whether a program is an interactive shell or interpreter, even via `sh -c bash` (Python's `shell=True`).
   */
  const opensSession = ({ argv }: StartedProgram) => isSession(shellScriptOf(argv)?.split(" ") ?? argv);

  const isUnderAgent = ({ parent }: Process): boolean =>
    parent !== undefined && (knownAgents.has(parent) || isUnderAgent(parent));

  /** The role in which a process with no call of its own would run this program. */
  function roleFor(process: Process, program: StartedProgram): Role {
    const owner = servedCall(process) ?? ownerOfProgram(process, program);
    if (typeof owner === "object") return { kind: "wrapper", owner };
    if (owner) return workerFor(owner);
    if (isMcpRelay(program.argv)) return { kind: "relay" };
    return process !== root && isSession(program.argv) ? { kind: "session" } : AGENT;
  }

  /** Decides who owns a newly started program. Undefined if the program is part of the agent. */
  function ownerOfProgram(process: Process, program: StartedProgram): Owner | undefined {
    // An agent behind `sh -c` or a package script is recognised when it starts.
    if (adapter.isUnknown && !modelWasAsked()) adapter = adapterFor(program.argv);
    if (upkeepThreads.has(adapter.threadOf?.(program))) return "harness";
    const named = callNamedBy(program, adapter, calls);
    if (named) return named;
    if (isOwned(process.role)) return process.role.owner;
    if (process === root || adapter.isAgentProgram?.(program) || opensSession(program)) return undefined;
    // A sub-agent starts MCP servers of its own, long after the first request.
    if (isMcpRelay(program.argv) || process.parent?.role.kind === "relay") return undefined;
    const distrusted =
      adapter.unwrapCommand?.(program.argv) !== undefined ||
      (hooksChanged && shellScriptOf(program.argv) !== undefined);
    if (!distrusted && adapter.isHousekeeping?.(program, false)) return "harness";
    if (!modelWasAsked()) return undefined;
    // A script may start a known agent once for each task.
    const startsAgain = !adapter.isUnknown && !isUnderAgent(process) && adapter.matches(program.argv);
    return startsAgain ? undefined : (callResembling(program, calls) ?? "unplaced");
  }

  function placeExec(
    process: Process,
    event: Extract<Observation, { kind: "exec" }>,
    env: Record<string, string>,
  ): Owner {
    const program = { path: event.path, argv: event.argv, env };
    const call = callOf(process.role);
    if (call && process.role.kind === "subshell") process.role = workerFor(call);
    if (event.outcome !== "failed" && (process.sandbox || !isOwned(process.role))) {
      if (call && process.sandbox) process.role = { kind: "wrapper", owner: call };
      process.sandbox = adapter.isSandbox?.(program, process.sandbox) ? program : undefined;
    }
    const owner = ownerOfExec(process, program, event.outcome !== "failed");
    return process.sandbox ? "harness" : owner;
  }

  function ownerOfExec(process: Process, program: StartedProgram, started: boolean): Owner {
    const call = callOf(process.role);
    if (call) return adapter.isHousekeeping?.(program, true) ? "harness" : call;
    const role = roleFor(process, program);
    if (started) process.role = role;
    if (started && !adapter.isUnknown && adapter.matches(program.argv)) knownAgents.add(process);
    if (role.kind === "relay") relayedServers.add(plain(relayedServerOf(program.argv)));
    if (started)
      process.isServer =
        isUnderAgent(process) &&
        !relayOf(process) &&
        !knownAgents.has(process) &&
        !adapter.isAgentProgram?.(program);
    if (isOwned(role)) return role.owner;
    if (process.role.kind === "session") return calls.only() ?? "unplaced";
    return adapter.isUnknown && process.role.kind !== "relay" ? "unplaced" : "harness";
  }

  function relayOf(process?: Process): Process | undefined {
    let ancestor = process?.parent;
    while (ancestor && ancestor.role.kind !== "relay" && !serving.has(ancestor)) ancestor = ancestor.parent;
    return ancestor;
  }

  function isUnrelayed({ call }: OpenCall): boolean {
    // In Codex's code mode, the call is a script that names the tool.
    const [, direct, scripted] = MCP_CALL.exec(call.name === "exec" ? String(call.input) : call.name) ?? [];
    const name = plain(direct ?? scripted ?? "");
    return name !== "" && ![...relayedServers].some((server) => name.startsWith(`${server}_`));
  }

  /** The call that an MCP server's process is working on. */
  function servedCall(process: Process, event?: Observation): OpenCall | undefined {
    if (process.isServer && process.role.kind === "agent") return calls.all.findLast(isUnrelayed);
    const relay = serving.size > 0 ? relayOf(process) : undefined;
    const served = relay && serving.get(relay);
    const name = event && "path" in event ? event.path.slice(event.path.lastIndexOf("/") + 1) : undefined;
    return (
      served?.findLast(({ texts }) => name && texts.some((text) => text.includes(name))) ?? served?.at(-1)
    );
  }

  function place(event: Observation, env: Record<string, string>): Owner {
    if (event.pid === null) return modelWasAsked() ? placeUnseen(event, calls) : "unplaced";
    const process = processes.get(event.pid) ?? { role: workerFor("unplaced") };
    if (event.kind === "exec") return placeExec(process, event, env);
    if (process.sandbox && event.kind !== "gap") return "harness";
    if (isInWrapper(process) && "path" in event && adapter.isOwnFile?.(event.path, event.kind))
      return "harness";
    const goesToProctor = event.kind === "connect" && reachesProctor(event);
    // A script may start its agent again, long after the first request.
    if (goesToProctor && adapter.isUnknown && isOwned(process.role) && process.role.owner === "unplaced")
      process.role = AGENT;
    const { role } = process;
    if (isOwned(role)) return role.owner;
    if (goesToProctor && event.port !== null && role.kind === "agent" && !process.hasAsked) {
      Object.assign(process, { hasAsked: true, isServer: false });
      askers++;
    }
    if (role.kind === "relay" || goesToProctor) return "harness";
    const served = servedCall(process, event) ?? (role.kind === "session" && placeInSession(event, calls));
    return served || placeInProcess(event, { adapter, calls, workspace });
  }

  /** A hook or another helper of the harness is excused only as long as it runs none of the agent's code. */
  function placeHousekeeping(event: Observation): Owner {
    const process = event.pid === null ? undefined : processes.get(event.pid);
    if (!process || process.sandbox || !isHelper(process)) return "harness";
    if (event.kind !== "exec" || !planted.isStartedBy(event)) return planted.follow(process, event);
    process.role = workerFor("unplaced");
    return "unplaced";
  }

  function ownerOfReads(process: Process): Owner | undefined {
    const { role } = process;
    if (process.sandbox || isInWrapper(process)) return undefined;
    if (isHelper(process) && !planted.isEmpty()) return undefined;
    if (role.kind === "worker") return role.owner;
    if (role.kind !== "agent" || calls.all.length > 0 || serving.size > 0) return undefined;
    return adapter.isUnknown && !adapter.shellOnly ? "unplaced" : "harness";
  }

  return {
    get adapter() {
      return adapter;
    },
    addProcess(pid: number, parentPid: number | null): void {
      const parent = parentPid === null ? undefined : processes.get(parentPid);
      const inherited = parent ? roleOfFork(parent.role, calls.only()) : workerFor("unplaced");
      const process: Process = {
        parent,
        role: root ? inherited : AGENT,
        sandbox: parent?.sandbox,
        isServer: parent?.isServer,
        running: parent?.running,
      };
      root ??= process;
      processes.set(pid, process);
    },
    askers: () => askers,
    excuseThread: (id: string) => void upkeepThreads.add(id),
    isRoot: (pid: number | null) => pid !== null && processes.get(pid) === root,
    /** Whether the process is the agent's own program, as opposed to something that it started. */
    isAgent(pid: number | null): boolean {
      const process = pid === null ? undefined : processes.get(pid);
      return process !== undefined && !isOwned(process.role);
    },
    /**
     * The owner that `place` would give any read or listing by this process. Undefined if that depends on the
     * path.
     */
    placeRead(pid: number | null): Owner | undefined {
      const process = pid === null ? undefined : processes.get(pid);
      const owner = process && ownerOfReads(process);
      if (typeof owner === "object") owner.started = true;
      return owner;
    },
    place(event: Observation, env: Record<string, string> = {}): Owner {
      const placed = place(event, env);
      const owner = placed === "harness" ? placeHousekeeping(event) : placed;
      planted.note(event, owner);
      if (typeof owner === "object" && (event.kind !== "exec" || event.outcome !== "failed"))
        owner.started = true;
      if (
        owner !== "harness" &&
        (event.kind === "write" || event.kind === "rename" || event.kind === "link")
      ) {
        hooksChanged ||= adapter.isHookSettings?.(changedPath(event)) ?? false;
      }
      return owner;
    },
    /**
     * Attributes the work of the MCP server behind this relay to `call`, until the returned function is
     * called.
     */
    serve(relayPid: number, call: OpenCall): () => void {
      const relay = processes.get(relayPid);
      if (!relay || callOf(relay.role)) return () => {};
      if (!isOwned(relay.role)) relay.role = { kind: "relay" };
      serving.set(relay, [...(serving.get(relay) ?? []), call]);
      return () => {
        const others = serving.get(relay)?.filter((each) => each !== call) ?? [];
        if (others.length > 0) serving.set(relay, others);
        else serving.delete(relay);
      };
    },
  };
}

export type Attributor = ReturnType<typeof createAttributor>;

/** The call that a program was certainly started for: by the agent's own id, or by its exact command. */
function callNamedBy(program: StartedProgram, adapter: AgentAdapter, calls: OpenCalls): OpenCall | undefined {
  const named = adapter.callOf?.(
    program,
    calls.all.map(({ call }) => call),
  );
  if (named) return calls.all.find(({ call }) => call === named);
  const command = adapter.unwrapCommand?.(program.argv) ?? shellScriptOf(program.argv);
  return command === undefined ? undefined : calls.withCommand(command);
}

/** The call that a program was probably started for: by similar text, then by time. */
function callResembling({ argv }: StartedProgram, calls: OpenCalls): OpenCall | undefined {
  const line = argv.join(" ");
  return (
    calls.withCommand(line) ??
    calls.resembling(line) ??
    sharingMostWords(argv, calls) ??
    calls.only() ??
    // A shell call starts only one process, so rule out the calls that have already started theirs.
    calls.only(({ command, started }) => !(command && started))
  );
}

/** For a tool that builds a command line from its arguments, such as `{ program, args }`. */
function sharingMostWords(argv: string[], calls: OpenCalls): OpenCall | undefined {
  const shared = ({ command, texts }: OpenCall) =>
    command ? 0 : argv.filter((word) => texts.includes(word)).length;
  const most = Math.max(1, ...calls.all.map(shared));
  return calls.only((call) => shared(call) === most);
}
