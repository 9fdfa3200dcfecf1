import { oncePer } from "../../../formats/wire/once-each.js";
import type { Message } from "../../../trajectory/conversation.js";
import { sha256 } from "../../../trajectory/ids.js";
import type { ConversationEntry } from "../../conversation-sink.js";
import type { ModelRequest } from "../request.js";
import type { Conversation, Thread } from "./conversation.js";
import type { Divided, NewMessage } from "./history.js";
import type { Place } from "./placement.js";

/** A slash command or an attachment, which says nothing about the task. */
const NOT_A_TASK = /^<command-|^\[\w+\]$/;

const digestOf = oncePer((tool: object) => sha256(JSON.stringify(tool)));

export function messageEntry(
  { count }: Conversation,
  { role, text, inherited }: NewMessage,
  where: Pick<Message, "turn" | "thread" | "time" | "sideRequest">,
): ConversationEntry {
  return { type: "message", value: { id: `m${++count.messages}`, ...where, role, text, inherited } };
}

export function resultEntries(
  thread: Thread,
  { items, latest, position }: ModelRequest & Divided,
  time: number,
): ConversationEntry[] {
  const { history } = thread.conversation;
  const latestResults = latest.filter((item) => item.kind === "result");
  const fresh = latestResults.filter((_, index) =>
    history.isNew(`result ${thread.name} ${position} ${index}`),
  );
  const all = items.filter((item) => item.kind === "result");
  return thread.calls.answer(all, fresh, time).map((value) => ({ type: "result", value }));
}

/** The facts about the run that a main-thread request gives for the first time. */
function runEntries(
  { history }: Conversation,
  request: ModelRequest,
  messages: NewMessage[],
): ConversationEntry[] {
  const { model, agentVersion, conversationId } = request;
  const asked = messages.find(
    ({ role, text, inherited }) => role === "user" && !inherited && !NOT_A_TASK.test(text),
  );
  const value = {
    ...(model && history.isNew("model") && { model }),
    ...(agentVersion && history.isNew("agentVersion") && { agentVersion }),
    // Clearing the conversation gives it a new id. Record the latest, since that is the one a later run
    // resumes.
    ...(conversationId && history.isNew(`conversationId ${conversationId}`) && { conversationId }),
    ...(asked && history.isNew("task") && { task: request.task ?? asked.text }),
  };
  return Object.keys(value).length > 0 ? [{ type: "run", value }] : [];
}

/** The entries that a turn's request adds to the record, except for tool results. */
export function promptEntries(
  { thread: { conversation, name }, resumed = false }: Place,
  request: ModelRequest & Divided,
  { turn, time }: { turn: number; time: number },
): ConversationEntry[] {
  const { history } = conversation;
  const messages = history.ofTurn(request, name, resumed);
  const tools = request.tools.filter((tool) => history.isNew(digestOf(tool)));
  return [
    ...(name ? [] : runEntries(conversation, request, messages)),
    ...tools.map((tool): ConversationEntry => ({ type: "tool", value: { ...tool, turn } })),
    ...messages.map((message) => messageEntry(conversation, message, { turn, thread: name, time })),
  ];
}
