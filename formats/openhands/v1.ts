import type { Turn } from "../../trajectory/conversation.js";
import { type Fields, fields, parseIfJson, string } from "../../util/json.js";
import { addChatText } from "../messages/chat.js";
import { addTools, textIn, timeOf } from "../messages/values.js";
import { exitCodeOf } from "../outcome.js";
import type { Transcript } from "../transcript.js";

export function isV1Event({ kind, source, tool_call_id }: Fields): boolean {
  return (
    typeof (source ?? tool_call_id) === "string" && /(Event|Observation|Condensation)$/.test(String(kind))
  );
}

export function addV1Events(transcript: Transcript, events: Fields[]): void {
  for (const event of events) {
    const time = timeOf(event.timestamp);
    const call = transcript.callNamed(string(event.tool_call_id));
    switch (event.kind) {
      case "SystemPromptEvent":
        transcript.tell("system", textIn([event.system_prompt, event.dynamic_context]), { time });
        addTools(transcript, event.tools);
        break;
      case "MessageEvent":
        if (event.source === "agent")
          addChatText(transcript, turnOf(transcript, event), fields(event.llm_message));
        else transcript.user(textIn(fields(event.llm_message).content), { time });
        transcript.tell("reminder", textIn(event.extended_content), { time });
        break;
      case "ActionEvent":
        addAction(transcript, event);
        break;
      case "ObservationEvent":
        addObservation(transcript, event);
        break;
      case "UserRejectObservation":
      case "AgentErrorEvent":
        transcript.result(call, {
          text: textIn(event.rejection_reason ?? event.error),
          time,
          rejected: true,
        });
        break;
      case "Condensation":
        transcript.tell("summary", textIn(event.summary), { time });
        break;
      case "ConversationErrorEvent":
        transcript.facts.status = "crashed";
    }
  }
}

function turnOf(transcript: Transcript, event: Fields): Turn {
  const replyId = string(event.llm_response_id);
  const last = transcript.turns.at(-1);
  transcript.facts.status = undefined;
  return replyId && last?.replyId === replyId
    ? last
    : transcript.turn({ replyId, time: timeOf(event.timestamp) });
}

function addAction(transcript: Transcript, event: Fields): void {
  const turn = turnOf(transcript, event);
  addChatText(transcript, turn, { ...event, content: event.thought });
  const asked = fields(fields(event.tool_call).function ?? event.tool_call);
  const input = parseIfJson(asked.arguments) ?? event.action;
  transcript.call(turn, string(event.tool_call_id), string(event.tool_name) ?? "unknown", input);
}

function addObservation(transcript: Transcript, event: Fields): void {
  const observation = fields(event.observation);
  const metadata = fields(observation.metadata);
  const call = transcript.callNamed(string(event.tool_call_id));
  transcript.result(call, {
    text: textIn(observation.content ?? observation.output),
    time: timeOf(event.timestamp),
    exitCode: exitCodeOf(observation.exit_code ?? metadata.exit_code),
    isError: Boolean(observation.is_error ?? observation.error),
    rejected: String(metadata.suffix).includes("NOT executed") || undefined,
  });
  transcript.note(call, { before: string(observation.old_content) });
  transcript.facts.workspace ??= string(metadata.working_dir);
}
