import type { ToolCall } from "../trajectory/conversation.js";
import type { EventKind } from "../trajectory/event.js";

export interface Invocation {
  command: string[];
  env: NodeJS.ProcessEnv;
}

export interface Prepared extends Invocation {
  /** What will not be recorded, a sentence each. */
  warnings?: string[];
  /** Why the model's traffic does not go through the proxy, such as "it uses a SOCKS proxy". */
  notRedirected?: string;
}

export interface LaunchContext extends Invocation {
  cwd: string;
  /** A folder for temporary settings, which the agent can read. */
  scratch: string;
  /**
   * Returns a proxy base URL that forwards to `upstream`, using the HTTP proxy and certificates in
   * `settings`.
   */
  routeModel(upstream: string, settings?: NodeJS.ProcessEnv): string;
  /**
   * Returns a proxy base URL for requests that each name their own upstream. In an offline run, that upstream
   * must be in `expected` or on the allow list.
   */
  routeAnyModel(expected: string[]): string;
  /** The command that runs this stdio MCP server behind the recording proxy. */
  wrapMcpCommand(name: string, command: string[]): string[];
  /** A URL that reaches this HTTP MCP server through the recording proxy. `settings` are as for a model. */
  wrapMcpUrl(name: string, url: string, settings?: NodeJS.ProcessEnv): string;
}

/**
 * The agent's own log, followed during a run to get a conversation that bypasses the model proxy. Its log
 * format has the same name as the agent.
 */
export interface LiveLog {
  /**
   * The folder of the logs. Absent if the user may put the log anywhere, so that only a tracer can find it.
   */
  folder?(env: NodeJS.ProcessEnv): string;
  /** Matches the path of a conversation's log file, relative to the folder. */
  path: RegExp;
  /** The longest delay between the start of a tool call and its appearance in the log. */
  lagMs: number;
  /** The agent always connects to its model. Leave it out if the model may run in the agent's own process. */
  connectsFirst?: boolean;
}

export interface Containers {
  /** The program that the agent would call, such as `docker`. */
  runtime: string;
  /** Returns the launch changed so that the agent calls `program` instead of `runtime`. */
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
  /**
   * Finds the open tool call that a program was started for, from hints such as a call id in its variables.
   */
  callOf?(program: StartedProgram, open: readonly ToolCall[]): ToolCall | undefined;
  /** The thread that a program was started for, as the agent's `Client` names it. */
  threadOf?(program: StartedProgram): string | undefined;
  /** The model's command inside the agent's shell wrapper. */
  unwrapCommand?(argv: string[]): string | undefined;
  /** A program that is the agent itself, such as a relaunch or a helper that runs tools in-process. */
  isAgentProgram?(program: StartedProgram): boolean;
  /**
   * Whether the agent started this program for its own purposes, such as `git status` for its prompt. Its
   * descendants then count as housekeeping too. Inside a tool call's shell (`insideCall`) only the exec
   * itself does, since the model could imitate it.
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
  /**
   * Whether this file configures the agent's hooks. Once the model has changed one, no shell counts as
   * housekeeping, because it could be running the model's code.
   */
  isHookSettings?(path: string): boolean;
}

/** The logs that an agent keeps of its own conversations. */
export interface OwnLogs {
  folders(env: NodeJS.ProcessEnv): string[];
  /** For a folder that holds more than logs: the paths in it to import. */
  logsIn?(folder: string): string[];
  /** How many levels of subfolders to watch, if not all. */
  depth?: number;
  /**
   * Which instruction files the agent loads, such as "claude" for CLAUDE.md. Its logs may omit their text.
   */
  reads: string;
}
