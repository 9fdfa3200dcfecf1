import { posix } from "node:path";
import { pathsOf } from "../../trajectory/actions.js";
import type { Turn } from "../../trajectory/conversation.js";
import { sha256 } from "../../trajectory/ids.js";
import { type Fields, fields, number, objects, string } from "../../trajectory/json.js";
import type { Format } from "../format.js";
import { textIn, timeOf } from "../messages/values.js";
import { Transcript } from "../transcript.js";

interface Session {
  header: Fields;
  /** By id: a message is written again each time that it changes. */
  messages: Map<unknown, Fields>;
}

export const geminiCli: Format = {
  name: "gemini-cli",
  recognises: (record) => "sessionId" in record && "projectHash" in record,

  async *read(records) {
    const sessions = new Map<unknown, Session>();
    let session: Session | undefined;
    for await (const record of records) {
      if ("projectHash" in record) {
        session = sessions.get(record.sessionId) ?? { header: record, messages: new Map() };
        sessions.set(record.sessionId, session);
      }
      // What a rewind or a compression takes out of the conversation still happened, so it stays.
      const messages = "type" in record ? [record] : objects(record.messages ?? fields(record.$set).messages);
      for (const message of messages) {
        const id = message.id ?? session?.messages.size;
        session?.messages.set(id, { ...session.messages.get(id), ...message });
      }
    }
    for (const each of sessions.values()) yield transcriptOf(each);
  },
};

function transcriptOf({ header, messages }: Session): Transcript {
  const transcript = new Transcript({ agent: "gemini-cli", conversationId: string(header.sessionId) });
  for (const message of messages.values()) {
    const time = timeOf(message.timestamp);
    if (message.type === "user")
      for (const part of [message.content].flat()) transcript.user(textIn(part), { time });
    if (message.type !== "gemini") continue;
    const tokens = fields(message.tokens);
    const usage = message.tokens
      ? {
          input: number(tokens.input) ?? 0,
          output: (number(tokens.output) ?? 0) + (number(tokens.thoughts) ?? 0),
          cacheRead: number(tokens.cached),
          reasoning: number(tokens.thoughts),
        }
      : undefined;
    const turn = transcript.turn({ time, usage, model: string(message.model) });
    const thoughts = objects(message.thoughts).map(({ subject, description }) => [subject, description]);
    transcript.say(turn, "reasoning", textIn(thoughts));
    transcript.say(
      turn,
      "assistant",
      textIn([message.content].flat().filter((part) => !fields(part).thought)),
    );
    for (const call of objects(message.toolCalls)) addCall(transcript, turn, call);
  }
  transcript.facts.workspace = projectRoot(transcript, header.projectHash);
  return transcript;
}

function addCall(transcript: Transcript, turn: Turn, record: Fields): void {
  const call = transcript.call(turn, string(record.id), string(record.name) ?? "unknown", record.args, {
    before: string(fields(record.resultDisplay).originalContent),
  });
  if (!/^(success|error|cancelled)$/.test(String(record.status ?? "success"))) return;
  const responses = [record.result]
    .flat()
    .map((part) => fields(fields(fields(part).functionResponse).response));
  transcript.result(call, {
    text: textIn(responses.map(({ output, error }) => output ?? error)) || textIn(record.result),
    time: timeOf(record.timestamp),
    isError: record.status === "error",
    rejected: record.status === "cancelled" || undefined,
  });
}

/** The log holds only the SHA-256 of the project's folder, so folders above the calls' paths are tried. */
function projectRoot({ calls }: Transcript, hash: unknown): string | undefined {
  for (const path of new Set(calls.flatMap(pathsOf))) {
    for (let folder = path; folder.startsWith("/") && folder !== "/"; folder = posix.dirname(folder)) {
      if (sha256(folder) === hash) return folder;
    }
  }
  return undefined;
}
