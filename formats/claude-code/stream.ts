import { type Fields, fields, number, objects, string } from "../../util/json.js";
import type { Format } from "../format.js";
import { noteUnreadCalls } from "../messages/unread.js";
import { Transcript } from "../transcript.js";
import { createConversation } from "./conversation.js";

export const claudeStream: Format = {
  name: "claude-stream-json",
  recognises: ({ type, subtype, session_id, message }) =>
    typeof session_id === "string" &&
    ((/^(system|result)$/.test(String(type)) && typeof subtype === "string") ||
      (/^(assistant|user)$/.test(String(type)) && "content" in fields(message))),

  async *read(records) {
    const sessions = new Map<unknown, ReturnType<typeof startSession>>();
    let current: ReturnType<typeof startSession> | undefined;
    for await (const record of records) {
      if (!current || (record.subtype === "init" && !record.parent_tool_use_id)) {
        if (!record.session_id) continue;
        current = sessions.get(record.session_id) ?? startSession(record);
        sessions.set(record.session_id, current);
      }
      const { transcript, conversation } = current;
      const parent = string(record.parent_tool_use_id);
      const thread = { thread: parent, parentCall: parent };
      if (record.subtype === "init") describe(transcript, record);
      else if (record.type === "user") conversation.user(record, thread);
      else if (record.type === "result") finish(transcript, record);
      else if (record.type === "assistant") {
        transcript.facts.status = "interrupted";
        conversation.assistant(record, thread);
      } else if (record.type !== "stream_event" && record.type !== "system")
        noteUnreadCalls(transcript, record);
    }
    for (const { transcript } of sessions.values()) yield transcript;
  },
};

function startSession(record: Fields) {
  const transcript = new Transcript({ agent: "claude-code", conversationId: string(record.session_id) });
  return { transcript, conversation: createConversation(transcript) };
}

function describe({ facts }: Transcript, init: Fields): void {
  // Qwen Code prints the same stream.
  if (init.qwen_code_version) facts.agent = "qwen-code";
  facts.agentVersion ??= string(init.claude_code_version ?? init.qwen_code_version);
  facts.model ??= string(init.model);
  facts.workspace ??= string(init.cwd);
}

function finish(transcript: Transcript, result: Fields): void {
  transcript.facts.status =
    result.is_error && !String(result.subtype).startsWith("error_max") ? "crashed" : "finished";
  transcript.facts.costUsd = number(result.total_cost_usd ?? result.cost_usd);
  for (const denial of objects(result.permission_denials)) {
    const call = transcript.callNamed(string(denial.tool_use_id));
    if (call) transcript.result(call, { text: "", ...transcript.results.get(call.id), rejected: true });
  }
}
