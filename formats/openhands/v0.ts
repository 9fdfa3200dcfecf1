import type { ToolCall, Turn } from "../../trajectory/conversation.js";
import { type Fields, fields, number, objects, parseIfJson, string } from "../../util/json.js";
import { detailsOfReply } from "../messages/chat.js";
import { addTools, textIn, timeOf } from "../messages/values.js";
import { exitCodeOf } from "../outcome.js";
import type { Transcript } from "../transcript.js";

const BOOKKEEPING = /^(null|recall|change_agent_state|condensation_request|agent_state_changed)$/;

export function isV0Event(record: Fields): boolean {
  return "source" in record && (typeof record.action === "string" || typeof record.observation === "string");
}

export function addV0Events(transcript: Transcript, events: Fields[]): void {
  const callsByEvent = new Map<unknown, ToolCall>();
  for (const event of events) {
    const args = fields(event.args);
    const time = timeOf(event.timestamp);
    if (typeof event.observation === "string") {
      const isNoise = event.observation !== "recall" && BOOKKEEPING.test(event.observation);
      const call = "cause" in event ? callsByEvent.get(event.cause) : transcript.waitingCall();
      if (!isNoise) addObservation(transcript, event, call);
    } else if (event.action === "system") {
      transcript.tell("system", textIn(args.content), { time });
      addTools(transcript, args.tools);
      transcript.facts.agentVersion = string(args.openhands_version);
    } else if (event.action === "condensation") transcript.tell("summary", textIn(args.summary), { time });
    else if (event.source !== "agent") {
      if (event.action === "message") transcript.user(textIn(args.content ?? event.message), { time });
    } else if (!BOOKKEEPING.test(String(event.action))) {
      const call = addAction(transcript, event);
      if (call) callsByEvent.set(event.id, call);
    }
  }
}

function addAction(transcript: Transcript, event: Fields): ToolCall | undefined {
  const { thought, ...args } = fields(event.args);
  const metadata = fields(event.tool_call_metadata);
  const response = fields(metadata.model_response);
  const reply = fields(objects(response.choices)[0]?.message);
  const details = { ...detailsOfReply(response), time: timeOf(event.timestamp) };
  // Each call of a reply is an event of its own.
  let turn: Turn | undefined = transcript.turns.at(-1);
  if (!turn?.replyId || turn.replyId !== details.replyId) {
    turn = transcript.turn(details);
    transcript.say(
      turn,
      "assistant",
      textIn(event.action === "message" ? args.content : (reply.content ?? thought)),
    );
  }
  transcript.facts.costUsd = number(fields(event.llm_metrics).accumulated_cost) ?? transcript.facts.costUsd;
  if (event.action === "message") return undefined;

  const id = string(metadata.tool_call_id);
  const asked = fields(objects(reply.tool_calls).find((call) => call.id === id)?.function);
  if (asked.name) return transcript.call(turn, id, String(asked.name), parseIfJson(asked.arguments));
  if (event.action === "read") return transcript.call(turn, id, "read", args);
  const isEditor = event.action === "edit" && args.command;
  return transcript.call(turn, id, isEditor ? "str_replace_editor" : String(event.action), args);
}

function addObservation(transcript: Transcript, event: Fields, call: ToolCall | undefined): void {
  const extras = fields(event.extras);
  const time = timeOf(event.timestamp);
  if (event.observation === "recall") {
    const knowledge = objects(extras.microagent_knowledge).map(({ content }) => content);
    transcript.tell("reminder", textIn([extras.repo_instructions, ...knowledge]), { time });
    return;
  }
  const text = textIn(extras.formatted_output_and_error ?? event.content);
  if (!call) {
    transcript.tell("reminder", text, { time });
    return;
  }
  const metadata = fields(extras.metadata);
  transcript.result(call, {
    text,
    time,
    exitCode: exitCodeOf(metadata.exit_code ?? extras.exit_code),
    isError: event.observation === "error",
    rejected:
      event.observation === "user_rejected" || String(metadata.suffix).includes("NOT executed") || undefined,
  });
  // Without `prev_exist`, the editor has not read the file, and `old_content` only repeats the call's `old_str`.
  if (extras.prev_exist) transcript.note(call, { before: string(extras.old_content) });
}
