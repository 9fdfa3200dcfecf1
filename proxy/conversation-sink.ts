import type { Entry } from "../trajectory/entry.js";
import type { Observation } from "../trajectory/event.js";

export type ConversationEntry = Extract<
  Entry,
  { type: "run" | "turn" | "message" | "tool" | "call" | "result" | "sideRequest" }
>;

/** Where the model proxy reports one conversation, with its sub-agents and side requests. */
export interface ConversationSink {
  /**
   * A main-thread request arrived, so the previous turn's tools have ended; their results are already
   * appended. The request goes upstream at once, and the reply waits for this promise.
   */
  mainRequest(): Promise<void>;
  /** A reply began. Its `turn` entry follows when it ends. */
  turnStarted(turn: { number: number; thread?: string }): void;
  /** A `call` is appended as its block completes, and the block reaches the agent after the promise. */
  append(entry: ConversationEntry): Promise<void> | void;
  /** Something that the provider did for the agent, such as a web search. */
  providerEvent(event: Observation, cause: { turn: number; toolCall: string | null }): void;
}

export interface ConversationSinks {
  /** Called once for each independent conversation. Each becomes a run. */
  open(): ConversationSink;
  /** A credential seen in a request's headers or URL, to be redacted wherever it shows up. */
  secret(value: string): void;
  /**
   * How many of the agent's own processes have connected to the proxy so far. Absent if processes are not
   * traced.
   */
  askers?(): Promise<number>;
  /**
   * Marks a thread as the agent's housekeeping, such as memory upkeep, so its commands are not audited as
   * task work.
   */
  upkeep?(threadId: string): void;
}
