import type { Turn, Usage } from "../../trajectory/conversation.js";
import { groupBy } from "../../util/collections.js";
import { type Fields, fields, number, objects, string } from "../../util/json.js";
import type { Format } from "../format.js";
import { inTimeOrder, linkSubagents } from "../messages/subagents.js";
import { noteUnreadCalls } from "../messages/unread.js";
import { textIn, timeOf } from "../messages/values.js";
import { allRecords, type Log } from "../source/log.js";
import { readPart } from "../source/siblings.js";
import { Transcript, type Where } from "../transcript.js";

/** Qwen Code's log: lines in Claude Code's format, holding messages in Gemini's. */
export const qwenCode: Format = {
  name: "qwen-code",
  recognises: (record) =>
    "sessionId" in record && "uuid" in record && Array.isArray(fields(record.message).parts),

  async *read(records, log) {
    const lines = (await allRecords(records)).filter(({ sessionId }) => sessionId);
    for (const [session, own] of groupBy(lines, ({ sessionId }) => String(sessionId)))
      yield await transcriptOf(session, own, log);
  },
};

async function transcriptOf(session: string, lines: Fields[], log: Log): Promise<Transcript> {
  const { version, cwd, agentId } = lines[0] ?? {};
  const alone = string(agentId);
  const transcript = new Transcript({
    agent: "qwen-code",
    agentVersion: string(version),
    workspace: string(cwd),
    ...(alone ? { key: `${session}/${alone}` } : { conversationId: session }),
  });
  const threads = [lines];
  const folder = `../subagents/${session}`;
  for (const name of alone ? [] : log.namesIn(folder)) {
    const part = log.neighbour(`${folder}/${name}`);
    if (part && name.endsWith(".meta.json")) log.claim(part);
    else if (part) threads.push(await readPart(part, (records) => records, { log, transcript }));
  }

  const open = new Map<string | undefined, Turn>();
  for (const line of inTimeOrder(threads, ({ timestamp }) => timeOf(timestamp))) {
    const thread = alone ? undefined : string(line.agentId);
    const where = { thread, time: timeOf(line.timestamp) };
    const parts = objects(fields(line.message).parts);
    if (line.forkedFrom) {
      const text = textIn(parts.filter(({ thought }) => !thought));
      if (line.type === "user") transcript.user(text, { ...where, inherited: true });
      else if (line.type === "assistant") transcript.tell("assistant", text, { ...where, inherited: true });
      continue;
    }
    if (line.type === "assistant") {
      // A sub-agent's calls follow their reply on lines of their own, which have no token counts.
      const usage = usageIn(line.usageMetadata);
      const turn =
        (!usage && open.get(thread)) || transcript.turn({ ...where, usage, model: string(line.model) });
      open.set(thread, turn);
      addReply(transcript, turn, parts, string(line.cwd));
    } else if (line.type === "user" || line.type === "tool_result") {
      open.delete(thread);
      for (const part of parts) {
        if (part.functionResponse) addResult(transcript, fields(part.functionResponse), line, where);
        else if (line.type === "user" && (line.provenance ?? "real_user") === "real_user")
          transcript.user(textIn(part), where);
        else transcript.tell("reminder", textIn(part), where);
      }
    }
    // A system line can repeat the history, as after a compression.
    if (line.type !== "system") noteUnreadCalls(transcript, line);
  }
  linkSubagents(transcript, /^(agent|task)$/);
  return transcript;
}

function addReply(transcript: Transcript, turn: Turn, parts: Fields[], cwd: string | undefined): void {
  for (const part of parts) {
    const { id, name, args } = fields(part.functionCall);
    if (typeof name !== "string") {
      transcript.say(turn, part.thought ? "reasoning" : "assistant", textIn(part));
      continue;
    }
    // Tools that are loaded on demand are called through this one.
    const inner = name === "tool_call" ? fields(args) : {};
    transcript.call(turn, string(id), string(inner.name) ?? name, inner.arguments ?? args, { cwd });
  }
}

function addResult(transcript: Transcript, answer: Fields, line: Fields, { time }: Where): void {
  const { status, executionStatus, errorType, resultDisplay } = fields(line.toolCallResult);
  const { output, error } = fields(answer.response);
  const call = answer.id
    ? transcript.callNamed(string(answer.id))
    : transcript.waitingCall(string(answer.name));
  const refused =
    executionStatus === "not_started" ||
    /^(execution_denied|invalid_tool_params|tool_not_registered)$/.test(String(errorType));
  transcript.note(call, { before: string(fields(resultDisplay).originalContent) });
  transcript.result(call, {
    text: textIn(output ?? error),
    time,
    isError: error !== undefined || status === "error" || status === "cancelled",
    exitCode: number(fields(resultDisplay).exitCode),
    rejected: refused || undefined,
  });
}

function usageIn(value: unknown): Usage | undefined {
  const counts = fields(value);
  const input = number(counts.promptTokenCount);
  if (input === undefined) return undefined;
  // Derive output tokens from the total: only some providers include thinking in the candidates' count.
  const total = number(counts.totalTokenCount);
  return {
    input,
    output: total ? total - input : (number(counts.candidatesTokenCount) ?? 0),
    cacheRead: number(counts.cachedContentTokenCount),
    reasoning: number(counts.thoughtsTokenCount),
  };
}
