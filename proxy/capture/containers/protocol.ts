/** Docker's exit code for a failure of its own. */
export const RUNTIME_FAILED = 125;

/** The one line that the shim sends. */
export interface Request {
  args: string[];
  /** The pid of the agent that called it. */
  parent: number;
}

/** A line of the reply: output in base64, and last the exit code. */
export type Reply = { stream: "stdout" | "stderr"; base64: string } | { code: number };
