import type { Reads } from "../../store/series.js";
import type { Observation } from "../../trajectory/event.js";
import type { Channel, Coverage, Exit, Run } from "../../trajectory/run.js";

/** What a back end can see, as opposed to the model proxy. */
export const KERNEL_CHANNELS: Channel[] = ["exec", "read", "write", "network"];

/** What a back end reports, in the order that it happened. */
export type Captured =
  /** Only with `packsReads`. */
  ({ type: "reads" } & Reads) | Unpacked;

export type Unpacked =
  /** Precedes a process's first event, and its children's. A pid that is reused is announced again. */
  | { type: "process"; pid: number; parent: number | null; time: number }
  /** An exec carries the values of `CaptureOptions.reportEnv` that it was given. */
  | { type: "event"; event: Observation; env?: Record<string, string> }
  /** What `path` held just before a change, if it was written since the last hold. The receiver removes `copy`. */
  | { type: "version"; path: string; copy: string }
  /** With `holdAfterCommands`: a top-level command ended, and the back end now holds as after `hold`. */
  | { type: "held"; openForWriting: string[] };

/**
 * Commands to match, as in a rule file: programs with their leading arguments, plus any one word of `with`.
 */
export interface Commands {
  commands: string[];
  with?: string[];
}

/** An action to refuse before it happens. */
export type GuardRule = { id: string; text: string } & (
  | { on: "read" | "write" | "delete" /** Absolute globs. */; globs: string[]; except?: string[] }
  | ({ on: "exec"; except?: Commands; typed?: boolean } & Commands)
  | { on: "connect" /** Globs over `host`, `address` or either with `:port`. */; hosts: string[] }
);

export interface Launched {
  pid: number;
  exited: Promise<Exit>;
}

export interface Launcher {
  /** Whether the command gets a terminal of its own, in which it leads the session. */
  readonly terminal: boolean;
  /** The descriptors above stderr that the command gets. Any other must be kept from the agent. */
  readonly descriptors?: readonly number[];
  launch(command: string[], options: { cwd: string; env: NodeJS.ProcessEnv }): Launched;
  /** The agent was stopped: stops Proctor too, and resolves when Proctor is continued. */
  suspend(): Promise<void>;
}

export interface CaptureOptions {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  workspace: string;
  /** A private folder that lasts as long as the run. */
  scratch: string;
  launcher: Launcher;
  reportEnv?: string[];
  guards?: GuardRule[];
  /** Guards on paths under `root` hold in these worktrees too, and in any that the repository gains. */
  worktrees?: { root: string; commonDir: string; linked: { root: string }[] };
  /** For `typed` guards: whether the agent itself is asking for this program. The default is yes. */
  isTyped?(program: string): boolean;
  /** Called while a process waits to start a program, at least until it returns true. Not for portable capture. */
  beforeExec?(pid: number, path: string): boolean;
  /** Folders that the agent may neither read nor change, such as the store. */
  sealed?: string[];
  /** Refuses signals to processes outside the tree. Not for portable capture. */
  ownSignalsOnly?: boolean;
  /** Makes the back end `hold` each time that the newest child of the agent's first process exits. */
  holdAfterCommands?: boolean;
  /** The agent starts at once, but its changes and connections wait for this. Not for portable capture. */
  heldUntil?: Promise<unknown>;
  /** Once this resolves, only changes that can affect these folders still wait for `heldUntil`. */
  heldOnlyIn?: Promise<string[]>;
  /** Plain reads and listings may come many to an item. A wrapper that rewrites events turns this off. */
  packsReads?: boolean;
  onCaptured(batch: Captured[]): void;
}

export interface Capture {
  /** Resolves with the agent's exit, once all earlier events have been reported. */
  exited: Promise<Exit>;
  /**
   * Makes new changes to files wait until `release`. Resolves once everything before it has been reported,
   * with the files that are still open or mapped for writing.
   */
  hold(): Promise<{ openForWriting: string[] }>;
  /** Holds are counted: changes go on when each has been released. */
  release(): void;
  /** Reports everything so far, and reports the next read of each file again even if it is a repeat. */
  flush(): Promise<void>;
  /** Back-pressure: while paused, processes wait and nothing is dropped. */
  pause(): void;
  resume(): void;
  signal(signal: NodeJS.Signals): void;
  /** Ends every process of the tree. */
  kill(): void;
  /** Stops reporting. Resolves with the pids that outlive the agent; they keep working. */
  close(): Promise<number[]>;
}

export interface CaptureBackend {
  name: Exclude<Run["capture"], "transcript">;
  coverage: Omit<Coverage, "model">;
  /** Why it cannot work on this machine, or undefined if it can. */
  probe(): Promise<string | undefined>;
  start(options: CaptureOptions): Promise<Capture>;
}
