import type { Turn, Usage } from "../../trajectory/conversation.js";
import { type Fields, fields, objects, string } from "../../trajectory/json.js";
import type { Format } from "../format.js";
import { addModelItem, isCallOutput, isModelItem, outputText } from "../messages/responses.js";
import { textIn, timeOf, usageOf } from "../messages/values.js";
import { Transcript } from "../transcript.js";

const WRAPPERS = /^(session_meta|response_item|turn_context|event_msg)$/;

/** The first line of the legacy layout, whose other lines are bare items. */
const isLegacyHeader = (record: Fields) =>
  "id" in record && "timestamp" in record && "instructions" in record;

export const codexRollout: Format = {
  name: "codex",
  recognises: (record) =>
    (WRAPPERS.test(String(record.type)) && "payload" in record) ||
    isLegacyHeader(record) ||
    "record_type" in record,

  async *read(records) {
    let session = createSession();
    for await (const record of records) {
      const meta =
        record.type === "session_meta" ? fields(record.payload) : isLegacyHeader(record) ? record : undefined;
      const { facts, turns } = session.transcript;
      // A fork repeats its parent's header at once. A new header after replies is another file joined on.
      if (meta && turns.length > 0 && meta.id !== facts.key && /^[\da-f-]{36}$/.test(String(meta.id))) {
        yield session.transcript;
        session = createSession();
      }
      if (meta) session.describe(meta);
      else session.add(record);
    }
    yield session.transcript;
  },
};

function createSession() {
  const transcript = new Transcript({ agent: "codex" });
  const { facts } = transcript;
  let context: Fields = {};
  /** The reply that is still being read. */
  let open: Turn | undefined;
  let counted: unknown;
  let early: Usage | undefined;

  function describe(meta: Fields): void {
    if (facts.key) return;
    facts.key = string(meta.id);
    facts.conversationId = string(meta.session_id ?? meta.id);
    facts.agentVersion = string(meta.cli_version);
    facts.workspace = string(meta.cwd);
    facts.baseCommit = string(fields(meta.git).commit_hash);
    transcript.tell("system", textIn(meta.base_instructions), { time: timeOf(meta.timestamp) });
  }

  function addItem(item: Fields, time: number | null): void {
    if (isModelItem(item)) {
      open ??= transcript.turn({ time, model: string(context.model), usage: early });
      early = undefined;
      open.endedAt = time;
      addModelItem(transcript, open, item, { cwd: string(context.cwd) });
    } else if (isCallOutput(item)) {
      open = undefined;
      transcript.result(transcript.callNamed(string(item.call_id)), { text: outputText(item), time });
    } else if (item.type === "message" || item.type === "agent_message") {
      open = undefined;
      for (const block of typeof item.content === "string" ? [item.content] : objects(item.content)) {
        if (item.role === "user") transcript.user(textIn(block), { time });
        else transcript.tell(item.role ? "system" : "reminder", textIn(block), { time });
      }
    }
  }

  /** Most events repeat an item. These few add something. */
  function addEvent(event: Fields): void {
    const last = transcript.turns.at(-1);
    if (event.type === "token_count") {
      // The count is repeated when the next request starts, and some versions log it before its reply.
      const info = fields(event.info);
      const total = fields(info.total_token_usage).total_tokens;
      if (total === undefined || total === counted) return;
      counted = total;
      if (last && !last.usage && !early) last.usage = usageOf(info.last_token_usage);
      else early = usageOf(info.last_token_usage);
    } else if (event.type === "turn_aborted" && open) open.aborted = true;
    else if (event.type === "task_complete") open = undefined;
  }

  function add(record: Fields): void {
    const payload = fields(record.payload);
    const time = timeOf(record.timestamp);
    if (record.type === "turn_context") context = payload;
    else if (record.type === "event_msg") addEvent(payload);
    else if (record.type === "compacted") transcript.tell("summary", textIn(payload.message), { time });
    else addItem(record.type === "response_item" ? payload : record, time);
  }

  return { transcript, describe, add };
}
