import type { Coverage } from "../../trajectory/run.js";
import type { Attributor } from "../attribution/attributor.js";
import type { RunLog } from "../attribution/log.js";
import type { OpenCalls } from "../attribution/open-calls.js";
import type { Capture } from "../capture/capture.js";
import type { Ledger } from "./ledger.js";
import type { RecordOptions } from "./options.js";
import type { StoreThread } from "./store-thread.js";
import type { WorktreeTracker } from "./worktrees.js";

/** What the parts of the recorder share while one command runs. */
export interface Session extends Pick<RecordOptions, "pathToRead"> {
  readonly workspace: string;
  readonly store: StoreThread;
  /** The first conversation's run. It also takes whatever belongs to no call. */
  readonly primary: RunLog;
  readonly calls: OpenCalls;
  readonly attributor: Attributor;
  readonly ledger: Ledger;
  readonly worktrees: WorktreeTracker;
  /** Resolves when the agent has been started. */
  readonly capture: Promise<Capture>;
  /** Until the first model request, every event is attributed to the agent, and each command counts as a turn. */
  modelWasAsked: boolean;
  /** How well the conversation is seen, once there is one. */
  modelCoverage: Coverage["model"];
}
