import type { StdioOptions } from "node:child_process";
import type { AgentAdapter } from "../../agents/adapter.js";
import type { AuditSettings, Exit, Run } from "../../trajectory/run.js";
import type { CaptureOptions } from "../capture/capture.js";
import type { ConversationSinks } from "../conversation-sink.js";
import type { Steer } from "../model/steer.js";
import type { CaptureChoice } from "./backends.js";

export interface RecordOptions {
  /** The agent and its arguments. */
  command: string[];
  /** The store's folder. Defaults as for `openStore`. */
  store?: string;
  /** The folder that snapshots cover. Defaults to the current one. The agent starts inside it. */
  workspace?: string;
  /** Where the agent starts, if not there. */
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** An adapter or its name, for an agent that cannot be recognised from its command line. */
  agent?: string | AgentAdapter;
  task?: string;
  labels?: Record<string, string>;
  /** The scenario attempt or the fork that this run belongs to. */
  lineage?: Pick<Run, "attempt" | "fork">;
  /** Kept with the run for later audits. */
  settings?: AuditSettings;
  capture?: CaptureChoice;
  net?: "observe" | "offline";
  allowHosts?: string[];
  /** In offline mode, also blocks this machine's loopback servers, except Proctor's own. */
  ownLoopback?: boolean;
  /** Stops what the `forbid` rules in `settings` name, before it happens. */
  enforce?: boolean;
  /** `terminal` gives the agent a recorded terminal that mirrors this process's. Defaults to `inherit`. */
  stdio?: "terminal" | StdioOptions;
  /** Descriptors above stderr that the agent gets, each under the number that it has here. */
  descriptors?: number[];
  /** More folders, resolved, that the agent may neither read nor change. Attempts are recorded. */
  sealed?: string[];
  /** Ends whatever the agent leaves running. */
  endSurvivors?: boolean;
  /** Wraps the sinks between the model proxy and the record, for example to enforce a limit on turns. */
  watch?(sinks: ConversationSinks): ConversationSinks;
  steer?: Steer;
  /** Changes what the back end starts and what it reports, as a clean room does. */
  wrapCapture?(options: CaptureOptions): CaptureOptions;
  /** For an agent with mounts of its own: where Proctor finds a file that it wrote outside the workspace. */
  pathToRead?(path: string): string | undefined;
  /** Called once the agent has ended. The fields that it returns override the run's. */
  conclude?(exit: Exit): Partial<Pick<Run, "status" | "costUsd" | "fork">>;
  onStart?(recording: Recording): void;
  /** Called before the agent starts and after it ends, never in between, so that it may print. */
  onWarning?(warning: string): void;
}

export interface Recording {
  id: string;
  /** Sends a signal to the agent. */
  signal(signal: NodeJS.Signals): void;
  /** Ends the agent and everything that it started. */
  kill(): void;
}
