import type { Reply, WebPart } from "../../../formats/wire/reply.js";
import type { Observation } from "../../../trajectory/event.js";
import type { ConversationEntry } from "../../conversation-sink.js";
import type { Conversation } from "./conversation.js";

/** How the HTTP exchange ended. */
export interface Ending {
  status?: number;
  error?: string;
}

/** Records one request and its reply, as a turn or as a side request. */
export interface Recording {
  /** Records the parts that have completed. The agent may see them once this resolves. */
  update(reply: Reply): Promise<void>;
  end(reply: Reply, ending: Ending): Promise<void>;
}

export async function appendAll({ sink }: Conversation, entries: ConversationEntry[]): Promise<void> {
  await Promise.all(entries.map((entry) => sink.append(entry)));
}

/**
 * The event for a search or fetch that the provider ran. A search has no URL, so it gets the provider's
 * address.
 */
export function webEvent({ query, url }: WebPart, provider: string): Observation {
  const host = url && URL.canParse(url) ? new URL(url).hostname : undefined;
  const where = { address: host ?? provider, port: null, host };
  return {
    kind: "connect",
    time: Date.now(),
    pid: null,
    outcome: "ok",
    protocol: "provider",
    ...where,
    query,
    url,
  };
}
