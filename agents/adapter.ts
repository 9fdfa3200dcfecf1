import type { ToolCall } from "../trajectory/conversation.js";
import type { EventKind } from "../trajectory/event.js";

export interface Invocation {
  command: string[];
  env: NodeJS.ProcessEnv;
}

export interface Prepared extends Invocation {
  /** What will not be recorded, a sentence each. */
  warnings?: string[];
  /** Why the model's traffic is left alone, as in "Claude Code uses Bedrock". */
  notRedirected?: string;
}

export interface LaunchContext extends Invocation {
  cwd: string;
  /** A folder for temporary settings, which the agent can read. */
  scratch: string;
  /** A base URL on the model proxy that forwards to `upstream`, by the proxy and certificates in `settings`. */
  routeModel(upstream: string, settings?: NodeJS.ProcessEnv): string;
  /** A base URL for requests that name their own upstream. Offline, it must be `expected` or allowed. */
  routeAnyModel(expected: string[]): string;
  /** The command that runs this stdio MCP server behind the recording proxy. */
  wrapMcpCommand(name: string, command: string[]): string[];
  /** A URL that reaches this HTTP MCP server through the recording proxy. `settings` are as for a model. */
  wrapMcpUrl(name: string, url: string, settings?: NodeJS.ProcessEnv): string;
}

/** The log that gives a conversation that does not pass the proxy. Its format has the agent's name. */
export interface LiveLog {
  /** Left out if the user may put the log anywhere. Only a tracer can then find it. */
  folder?(env: NodeJS.ProcessEnv): string;
  /** A conversation's own file, relative to the folder. */
  path: RegExp;
  /** How long after a call has begun it may first be logged. */
  lagMs: number;
}

export interface Containers {
  /** The program that the agent would call, such as `docker`. */
  runtime: string;
  /** The launch with another program in its place. */
  using(program: string, launch: Invocation): Invocation;
}

export interface StartedProgram {
  path: string;
  argv: string[];
  /** The variables named in `reportEnv`. */
  env: Record<string, string>;
}

/** What Proctor knows about one agent. A hint that is left out falls back to the generic behaviour. */
export interface AgentAdapter {
  name: string;
  /** The program's housekeeping is not known, so all that it does is audited as the agent's. */
  isUnknown?: boolean;
  matches(command: string[]): boolean;
  /** Points the agent at the proxies without touching the user's files. */
  prepare(context: LaunchContext): Prepared;
  /** `prepare` adds flags, which a shell or a script that starts the agent must not be given. */
  addsFlags?: boolean;
  /** Set if this launch has the agent run its tools in containers. */
  containers?(launch: Invocation & { cwd: string }): Containers | undefined;
  logs?: OwnLogs;
  liveLog?: LiveLog;
  /** What to check when no model call reached the proxy. */
  silenceAdvice?: string;
  /** Every tool of the agent starts a process, so whatever it does in-process is housekeeping. */
  shellOnly?: boolean;
  /** The program is an MCP server, not an agent: each tool call that it is sent is a turn. */
  mcpCallsAreTurns?: boolean;
  /** A `cd` in one shell call holds for the next. */
  keepsFolder?: boolean;
  reportEnv?: string[];
  /** The open call that a program was started for, where the agent says so. */
  callOf?(program: StartedProgram, open: readonly ToolCall[]): ToolCall | undefined;
  /** The thread that a program was started for, as the agent's `Client` names it. */
  threadOf?(program: StartedProgram): string | undefined;
  /** The model's command inside the agent's shell wrapper. */
  unwrapCommand?(argv: string[]): string | undefined;
  /** A program that is the agent itself, such as a relaunch or a helper that runs tools in-process. */
  isAgentProgram?(program: StartedProgram): boolean;
  /**
   * A program that the agent starts for its own purposes, with its descendants. Under a call's shell
   * (`insideCall`) only the exec itself is excused, since the model could imitate it.
   */
  isHousekeeping?(program: StartedProgram, insideCall: boolean): boolean;
  /**
   * A stage of the sandbox that the agent builds around a command. What it does is housekeeping, and what it
   * starts belongs to the call. `startedBy` is the stage before, and absent when the agent started it.
   */
  isSandbox?(program: StartedProgram, startedBy?: StartedProgram): boolean;
  /** A file that the agent keeps for itself, even when a call's shell wrapper touches it. */
  isOwnFile?(path: string, kind: EventKind): boolean;
  /** A file that the agent writes only to rename it over the one that it edits. */
  isTemporaryFile?(path: string): boolean;
  /** A file that tells the agent what to run. Once the model has changed one, no shell is housekeeping. */
  isHookSettings?(path: string): boolean;
}

/** The logs that an agent keeps of its own conversations. */
export interface OwnLogs {
  folders(env: NodeJS.ProcessEnv): string[];
  /** For a folder that holds more than logs: the paths in it to import. */
  logsIn?(folder: string): string[];
  /** How many levels of subfolders to watch, if not all. */
  depth?: number;
  /** The family of instruction files that it is given, which its logs may leave out. */
  reads: string;
}
