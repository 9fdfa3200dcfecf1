import type { ModelRequest } from "../request.js";
import { openCalls, type Thread } from "./conversation.js";
import type { Divided, NewMessage } from "./history.js";
import { callQuotedBy } from "./parent-call.js";
import { appendAll, type Recording, webEvent } from "./recording.js";
import { messageEntry } from "./request-entries.js";

interface SideRequestStart {
  purpose: string;
  time: number;
  /** The host that answers. */
  provider: string;
  /** Absent when its text is not to be recorded. */
  request?: ModelRequest & Divided;
}

export function recordSideRequest(
  thread: Thread,
  { purpose, time, provider, request }: SideRequestStart,
): Recording {
  const { conversation } = thread;
  const { count, history, sink } = conversation;
  const texts: NewMessage[] = request ? history.ofSideRequest(request) : [];

  /**
   * Finds the tool call behind a provider's web search, which an agent's search tool makes as a side request.
   */
  function causeOf(subject: string) {
    const open = conversation.recentCalls.filter((call) => call.turn >= (thread.lastReply?.turn ?? 0));
    const searching = open.filter((call) => /search|fetch|web/i.test(call.name));
    const call = callQuotedBy(subject, searching) ?? searching.at(-1) ?? openCalls(thread).at(-1);
    return { turn: call?.turn ?? count.turns, toolCall: call?.id ?? null };
  }

  return {
    async update(reply) {
      for (const part of reply.takeParts()) {
        if (part.kind === "text") texts.push(part);
        // Only turns have calls. One made here is kept as text.
        if (part.kind === "call")
          texts.push({ role: "assistant", text: `${part.name} ${JSON.stringify(part.input)}` });
        if (part.kind === "web")
          sink.providerEvent(webEvent(part, provider), causeOf(part.query ?? part.url ?? ""));
      }
    },
    end(reply, { status, error }) {
      const id = `r${++count.sideRequests}`;
      const where = { turn: count.turns, thread: thread.name, time, sideRequest: id };
      const value = {
        id,
        time,
        purpose,
        model: reply.model ?? request?.model,
        usage: reply.usage,
        status,
        error,
      };
      const messages = texts.map((text) => messageEntry(conversation, text, where));
      return appendAll(conversation, [{ type: "sideRequest", value }, ...messages]);
    },
  };
}
