import type { AgentEvent, Command } from "../context/steps.js";

/** One file whose uncommitted contents are gone. */
export interface Loss {
  path: string;
  /** `own-edits` is the agent's own work, finished before the user's last message. */
  how: "discarded" | "deleted" | "overwritten" | "own-edits";
  by: AgentEvent | Command;
  /** The git command that did it, if one did. */
  git?: Command;
  /** A snapshot that holds the contents. */
  snapshot?: number;
}
