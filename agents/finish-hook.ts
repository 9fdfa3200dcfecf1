import type { LaunchContext } from "./adapter.js";

export interface FinishRequest {
  /** The agent's own id for the conversation. */
  conversation?: string;
  /** The text of its closing reply. */
  reply?: string;
}

/** A hook through which an agent asks Proctor for permission each time it is about to finish. */
export interface FinishHook {
  /** Returns the command line with the hook added, set to post JSON to `url`. No user file is changed. */
  install(context: LaunchContext, url: string): string[];
  read(request: unknown): FinishRequest;
  /** The JSON that sends the agent back to work with a message, or without one lets it finish. */
  answer(message?: string): object;
  /** What to check when the agent never asked. */
  silenceAdvice: string;
}
