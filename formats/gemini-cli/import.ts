import { posix } from "node:path";
import { pathsOf } from "../../catalog/tools/actions.js";
import type { Turn } from "../../trajectory/conversation.js";
import { sha256 } from "../../trajectory/ids.js";
import { type Fields, fields, number, objects, string } from "../../util/json.js";
import type { Format } from "../format.js";
import { noteUnreadCalls } from "../messages/unread.js";
import { textIn, timeOf } from "../messages/values.js";
import type { Log } from "../source/log.js";
import { readPart } from "../source/siblings.js";
import { Transcript } from "../transcript.js";

export const geminiCli: Format = {
  name: "gemini-cli",
  recognises: (record) => "sessionId" in record && "projectHash" in record,

  async *read(records, log) {
    for await (const session of sessionsIn(records)) yield await transcriptOf(session, log);
  },
};

async function transcriptOf({ header, messages }: Session, log: Log): Promise<Transcript> {
  const id = string(header.sessionId);
  const transcript = new Transcript({ agent: "gemini-cli", conversationId: id });
  const placed = [...messages.values()].map((message) => ({
    message,
    thread: undefined as string | undefined,
  }));
  // Each sub-agent has a file in a folder that is named after the session.
  for (const part of log.namesIn(`${id}`).flatMap((name) => log.neighbour(`${id}/${name}`) ?? [])) {
    for (const child of await readPart(part, sessionsIn, { log, transcript })) {
      const own = [...child.messages.values()].map((message) => ({
        message,
        thread: String(child.header.sessionId),
      }));
      const start = timeOf(own[0]?.message.timestamp) ?? Number.POSITIVE_INFINITY;
      const next = placed.findIndex(
        ({ message, thread }) => !thread && (timeOf(message.timestamp) ?? 0) > start,
      );
      placed.splice(next < 0 ? placed.length : next, 0, ...own);
    }
  }
  for (const { message, thread } of placed) {
    addMessage(transcript, message, thread);
    noteUnreadCalls(transcript, message);
  }
  transcript.facts.workspace = projectRoot(transcript, header.projectHash);
  return transcript;
}

function addMessage(transcript: Transcript, message: Fields, thread: string | undefined): void {
  const time = timeOf(message.timestamp);
  if (message.type === "user")
    for (const part of [message.content].flat()) transcript.user(textIn(part), { thread, time });
  // Qwen Code's first versions wrote this format.
  if (message.type === "qwen") transcript.facts.agent = "qwen-code";
  else if (message.type !== "gemini") return;
  const tokens = fields(message.tokens);
  const usage = message.tokens
    ? {
        input: (number(tokens.input) ?? 0) + (number(tokens.tool) ?? 0),
        output: (number(tokens.output) ?? 0) + (number(tokens.thoughts) ?? 0),
        cacheRead: number(tokens.cached),
        reasoning: number(tokens.thoughts),
      }
    : undefined;
  const parentCall = thread && transcript.calls.findLast((call) => !call.thread)?.id;
  const turn = transcript.turn({ thread, parentCall, time, usage, model: string(message.model) });
  const thoughts = objects(message.thoughts).map(({ subject, description }) => [subject, description]);
  transcript.say(turn, "reasoning", textIn(thoughts));
  transcript.say(turn, "assistant", textIn([message.content].flat().filter((part) => !fields(part).thought)));
  for (const call of objects(message.toolCalls)) addCall(transcript, turn, call);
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

interface Session {
  header: Fields;
  /** By id: a message is written again each time that it changes. */
  messages: Map<unknown, Fields>;
}

/** Reads both layouts: one document, or a header line followed by messages and `$set` updates. */
async function* sessionsIn(records: AsyncIterable<Fields>): AsyncGenerator<Session> {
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
  yield* sessions.values();
}
