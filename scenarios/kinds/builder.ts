import type { Store } from "../../store/store.js";
import type { ScenarioDraft } from "../format/schema.js";

/** An agent that works for a builder. */
export interface BuildAgent {
  /** Records one session. `before` may add to the draft's workspace, and `after` sees what the agent left. */
  run(session: {
    draft: ScenarioDraft;
    labels: Record<string, string>;
    signal?: AbortSignal;
    before(workspace: string): void;
    after(workspace: string): void;
  }): Promise<{ outcome: string; reason?: string; runs: string[] }>;
}

export interface BuildContext {
  /** The builder's own flags, by their camel-case names. */
  options: Record<string, string | boolean | undefined>;
  /** What follows `--`. */
  command?: string[];
  /** Where the drafts will be written, so that a name that is taken is noticed before the work is done. */
  suite?: string;
  /** Holds the runs of any agent that the builder records. */
  store: Store;
  /** The agent of that name, or else `command`. It throws unless that can work, with this PATH. */
  openAgent(choice: { name?: string; model?: string }, env: NodeJS.ProcessEnv): Promise<BuildAgent>;
  /** Removed once the last draft is written. */
  scratch: string;
  /** Asks that Ctrl-C abort this signal instead of ending the process. The builder must then throw soon. */
  catchInterrupt?(): AbortSignal;
  onProgress(message: string): void;
}

/** Makes scenarios out of a project: `proctor scenario build KIND SOURCE --to DIR`. */
export interface Builder {
  kind: string;
  summary: string;
  /** Descriptions by flag, as in `"--limit <n>"`. */
  options: Record<string, string>;
  examples: string[];
  /** Whether an agent's command may follow `--`. */
  takesCommand?: boolean;
  /** Every builder loads with the command, so this imports heavy parts on demand. */
  build(source: string, context: BuildContext): AsyncIterable<ScenarioDraft>;
}
