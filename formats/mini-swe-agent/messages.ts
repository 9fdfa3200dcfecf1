import { commandOf } from "../../catalog/tools/actions.js";
import { type Fields, fields, number, objects, string } from "../../util/json.js";
import { addChatCalls, addChatText, detailsOfReply } from "../messages/chat.js";
import { addModelItem, isCallOutput, outputText } from "../messages/responses.js";
import { noteUnread, noteUnreadCalls } from "../messages/unread.js";
import { textIn, timeOf } from "../messages/values.js";
import { exitCodeOf } from "../outcome.js";
import type { Transcript } from "../transcript.js";

const SUBMITS = /COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT/;
const OBSERVATION =
  /^\s*(<(returncode|exception)>|Observation:|\{\s*"returncode"|The last command <command>)/;
const FORMAT_ERROR = /^\s*(Please always provide EXACTLY ONE|Format error|Tool call error)/i;
const DECLINED = /^\s*(Commands? not executed|Interrupted by user)/;
/** The ways to write an action that the bundled configurations ask for, then any fence for a custom one. */
const ACTIONS = [
  /```mswea_bash_command\s*\n(.*?)\n```/gs,
  /```bash\s*\n(.*?)\n```/gs,
  /<(?:mswea_)?bash_(?:command|code)>(.*?)<\/(?:mswea_)?bash_(?:command|code)>/gs,
];
const ANY_FENCE = /```[\w-]*[ \t]*\n(.*?)\n```/gs;

/** Returns the exit status: the one given, or else the one that the messages show. */
export function addMessages(
  transcript: Transcript,
  messages: Fields[],
  exitStatus?: string,
): string | undefined {
  let ending = exitStatus;
  for (const [index, message] of messages.entries()) {
    const extra = fields(message.extra);
    const text = isCallOutput(message) ? outputText(message) : textIn(message.content);
    const time = timeOf(extra.timestamp ?? message.timestamp);
    const waiting =
      transcript.callNamed(string(message.tool_call_id ?? message.call_id)) ?? transcript.waitingCall();
    const submitted = waiting && SUBMITS.test(commandOf(waiting) ?? "") && !OBSERVATION.test(text);

    if (message.role === "assistant" || message.object === "response") {
      addReply(transcript, message, messages[index + 1]);
      noteUnreadCalls(transcript, message);
    } else if (message.role === "system") transcript.tell("system", text);
    else if (message.role === "exit") {
      ending ??= string(extra.exit_status);
      if (submitted) transcript.result(waiting, { text, time, exitCode: 0 });
    } else if (!waiting) {
      if (transcript.turns.length > 0 && OBSERVATION.test(text)) noteUnread(transcript);
      // After the first reply, what the harness says also has the role `user`.
      const fromPerson =
        transcript.turns.length === 0 || /^(The user added a new task|Interrupted by user)/.test(text);
      if (fromPerson) transcript.user(text, { time });
      else transcript.tell("reminder", text, { time });
      if (extra.response) addRejectedReply(transcript, extra);
    } else if (DECLINED.test(text)) {
      for (let call = transcript.waitingCall(); call; call = transcript.waitingCall()) {
        transcript.result(call, { text, time, rejected: true });
      }
    } else {
      const code = number(extra.returncode);
      if (submitted && index === messages.length - 1) ending ??= "Submitted";
      const timedOut = text.startsWith("The last command <command>") || undefined;
      transcript.result(waiting, {
        text,
        time,
        isError: timedOut,
        exitCode: submitted && code === undefined ? 0 : exitCodeOf(code),
      });
    }
  }
  return ending;
}

/**
 * Adds a reply that the agent could not parse. Version 2 stores it only inside the resulting error message.
 */
function addRejectedReply(transcript: Transcript, extra: Fields): void {
  const response = fields(extra.response);
  const turn = transcript.turn(detailsOfReply(response));
  addChatText(transcript, turn, fields(objects(response.choices)[0]?.message));
}

function addReply(transcript: Transcript, message: Fields, next: Fields | undefined): void {
  const extra = fields(message.extra);
  const response = message.object === "response" ? message : fields(extra.response);
  const details = detailsOfReply(response);
  const turn = transcript.turn({
    ...details,
    time: timeOf(extra.timestamp ?? message.timestamp) ?? details.time,
  });
  const before = transcript.calls.length;
  addChatText(transcript, turn, { ...fields(objects(response.choices)[0]?.message), ...message });
  for (const item of objects(message.output)) addModelItem(transcript, turn, item);
  addChatCalls(transcript, turn, message.tool_calls);
  if (transcript.calls.length > before) return;

  const actions = Array.isArray(extra.actions)
    ? objects(extra.actions)
    : writtenAction(textIn(message.content), next);
  for (const { command, tool_call_id: id } of actions) transcript.call(turn, string(id), "bash", { command });
}

/** The action in a text-mode reply. It ran only if there is exactly one, and no format error follows. */
function writtenAction(reply: string, next: Fields | undefined): Fields[] {
  const answer = textIn(next?.content);
  if (FORMAT_ERROR.test(answer)) return [];
  const patterns = OBSERVATION.test(answer) ? [...ACTIONS, ANY_FENCE] : ACTIONS;
  const [only, another] =
    patterns.map((pattern) => [...reply.matchAll(pattern)]).find(({ length }) => length > 0) ?? [];
  return only && (!another || OBSERVATION.test(answer)) ? [{ command: only[1]?.trim() }] : [];
}
