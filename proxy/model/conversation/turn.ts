import type { CallPart, Reply, ReplyPart } from "../../../formats/wire/reply.js";
import type { ConversationEntry } from "../../conversation-sink.js";
import type { ModelRequest } from "../request.js";
import { uniqueCallId } from "./conversation.js";
import { type Divided, markOf } from "./history.js";
import type { Place } from "./placement.js";
import { appendAll, type Recording, webEvent } from "./recording.js";
import { messageEntry, promptEntries } from "./request-entries.js";
import { recordSideRequest } from "./side-request.js";

const RECENT_CALLS = 32;

/**
 * Records a request as a turn. It is numbered only once its reply has content, so failures leave no holes.
 */
export function recordTurn(
  place: Place,
  request: ModelRequest & Divided,
  { time, provider }: { time: number; provider: string },
): Recording {
  const { thread } = place;
  const { conversation, name } = thread;
  const { count, history, sink } = conversation;
  const marks: string[] = [];
  let turn = 0;
  let said = "";
  thread.inFlight++;

  function begin(): ConversationEntry[] {
    turn = ++count.turns;
    thread.lastReply = { turn, marks };
    sink.turnStarted({ number: turn, thread: name });
    return promptEntries(place, request, { turn, time });
  }

  function callEntry({ id: wireId, name: tool, input }: CallPart): ConversationEntry {
    const call = {
      id: uniqueCallId(conversation, wireId),
      turn,
      thread: name,
      time: Date.now(),
      name: tool,
      input,
    };
    thread.calls.add(call, wireId);
    conversation.recentCalls = [...conversation.recentCalls.slice(1 - RECENT_CALLS), call];
    return { type: "call", value: call };
  }

  function entriesOf(part: ReplyPart): ConversationEntry[] {
    if (part.kind === "web") {
      sink.providerEvent(webEvent(part, provider), { turn, toolCall: null });
      return [];
    }
    marks.push(markOf(part));
    if (part.kind === "call") return [callEntry(part)];
    if (part.role === "assistant") said += part.text;
    history.remember(part);
    return [messageEntry(conversation, part, { turn, thread: name, time: Date.now() })];
  }

  function closingEntries({
    model = request.model,
    replyId,
    usage,
    stopReason,
    complete,
  }: Reply): ConversationEntry[] {
    const call = complete ? request.callInText?.(said) : undefined;
    const facts = { model, replyId, usage, stopReason, aborted: complete ? undefined : (true as const) };
    const value = {
      number: turn,
      thread: name,
      parentCall: thread.parentCall,
      startedAt: time,
      endedAt: Date.now(),
      ...facts,
    };
    return [...(call ? [callEntry(call)] : []), { type: "turn", value }];
  }

  return {
    async update(reply) {
      if (!reply.begun && !reply.complete) return;
      await appendAll(conversation, [...(turn ? [] : begin()), ...reply.takeParts().flatMap(entriesOf)]);
    },
    async end(reply, ending) {
      thread.inFlight--;
      if (turn) return appendAll(conversation, closingEntries(reply));
      // What was asked is kept even if no reply ever comes.
      await appendAll(conversation, promptEntries(place, request, { turn: count.turns + 1, time }));
      await recordSideRequest(thread, { purpose: "failed attempt", time, provider }).end(reply, ending);
    },
  };
}
