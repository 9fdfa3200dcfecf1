import type { Reads } from "../../store/series.js";
import type { Entry } from "../../trajectory/entry.js";
import type { Attribution, Observation } from "../../trajectory/event.js";
import type { Run } from "../../trajectory/run.js";

/**
 * An event's attribution. `launch` marks the start of the wrapped command, which is reattributed separately.
 */
export type Cause = Attribution & { launch?: boolean };

/** The writing end of one run: numbers its events and hands entries to the store in batches. */
export interface RunLog {
  readonly run: Run;
  /** Resolves once the run is in the store. */
  readonly created: Promise<void>;
  /** The latest turn to have begun, on any thread. */
  turn: number;
  append(entry: Entry): void;
  update(fields: Partial<Run>): void;
  /** Returns the event's id. A gap also lowers the run's coverage. */
  record(event: Observation, attribution: Cause): string;
  /** Records a batch of reads, which must not include a credential file. */
  recordReads(reads: Reads, attribution: Cause): void;
  addVersion(version: { path: string; event: string; hash: string; size: number }): void;
  /** Gives every event so far a new attribution, leaving the old one on record. */
  reattribute(revise: (attribution: Cause) => Attribution): void;
  /** Resolves with the hash of the record, once everything so far is stored. */
  flush(): Promise<string>;
}
