import { groupBy } from "../../util/collections.js";
import { type Fields, fields, number, objects, string } from "../../util/json.js";
import type { Format } from "../format.js";
import { blocksOf } from "../messages/anthropic.js";
import { noteUnreadCalls } from "../messages/unread.js";
import { textIn, timeOf, usageOf } from "../messages/values.js";
import { Transcript, type Where } from "../transcript.js";
import { createConversation } from "./conversation.js";
import { inheritedLines, sessionOf } from "./forks.js";
import { agentReportedBy, type Line, sessionsIn } from "./lines.js";
import { housekeepingOf, parentCalls, SPAWNING_TOOLS, subagentLines } from "./subagents.js";

const BOOKKEEPING = /^(queue-operation|permission-mode|last-prompt|custom-title|progress|attachment)$/;
const OWN_TOOLS =
  /^(Bash|Read|View|Write|Replace|(Multi)?Edit|LS|(Glob|Grep|Batch|WebFetch)(Tool)?|Task|Agent|dispatch_agent|TodoWrite)$/;

/** Whether a line is Claude Code's. Other agents use the same envelope around another API's message. */
const isMessageLine = (record: Fields) =>
  (record.type === "user" || record.type === "assistant") &&
  "content" in fields(record.message) &&
  !("session_id" in record && !("sessionId" in record)) &&
  ["sessionId", "parentUuid", "uuid"].some((key) => key in record);

const isBookkeeping = (record: Fields) =>
  "leafUuid" in record ||
  record.type === "file-history-snapshot" ||
  ("sessionId" in record && BOOKKEEPING.test(String(record.type)));

/**
 * Whether this is a reply in Claude Code's early array format, which is recognised only by its tool names.
 */
function isBareReply(record: Fields): boolean {
  const { role, content } =
    record.type === "assistant" && !record.session_id ? fields(record.message) : record;
  return (
    role === "assistant" &&
    blocksOf(content).some(({ type, name }) => type === "tool_use" && OWN_TOOLS.test(String(name)))
  );
}

export const claudeCode: Format = {
  name: "claude-code",
  recognises: (record) => isMessageLine(record) || isBookkeeping(record) || isBareReply(record),

  async *read(records, log) {
    for await (const lines of sessionsIn(records)) {
      const session = sessionOf(lines);
      const first = lines.find(({ record }) => record.cwd)?.record ?? {};
      const transcript = new Transcript({
        agent: "claude-code",
        agentVersion: string(first.version),
        workspace: string(first.cwd),
      });
      const alone = lines.every(({ agent }) => agent) ? lines[0]?.agent : undefined;
      if (alone) {
        transcript.facts.key = `${session}/${alone}`;
        transcript.warnings.add("This is a sub-agent's log, imported without the session that started it");
        const asMainThread = lines.map((line) => ({ ...line, agent: undefined }));
        if (!housekeepingOf(alone, lines)) addLines(transcript, asMainThread);
      } else {
        transcript.facts.conversationId = session;
        const more = session ? await subagentLines(log, session, transcript) : [];
        const inherited = await inheritedLines(lines, log);
        for (const line of inherited) if (!line.agent) addHistory(transcript, line.record);
        const inOrder = lines
          .filter((line) => !inherited.has(line))
          .concat(more)
          .sort((a, b) => a.order - b.order);
        addLines(transcript, inOrder);
      }
      yield transcript;
    }
  },
};

function addLines(transcript: Transcript, lines: Line[]): void {
  const conversation = createConversation(transcript);
  const byAgent = groupBy(lines, ({ agent }) => agent);
  const parents = parentCalls(lines, byAgent);
  const linked = new Set(parents.values());
  const chores = new Map([...byAgent].map(([agent, own]) => [agent, agent && housekeepingOf(agent, own)]));

  for (const line of lines) {
    const { record, agent } = line;
    const thread = { thread: agent, parentCall: parents.get(agent) };
    const time = timeOf(record.timestamp);
    const purpose = chores.get(agent);
    const { model, usage } = fields(record.message);
    if (purpose) {
      if (line === byAgent.get(agent)?.at(-1))
        transcript.sideRequest({ time, purpose, model: string(model), usage: usageOf(usage) });
    } else if (record.type === "attachment")
      addAttachment(transcript, fields(record.attachment), { thread: agent, time });
    else if (record.type === "assistant") {
      conversation.assistant(record, thread);
      const cost = number(record.costUSD);
      if (cost) transcript.facts.costUsd = (transcript.facts.costUsd ?? 0) + cost;
    } else if (record.type !== "user") noteUnreadCalls(transcript, record);
    else {
      for (const call of conversation.user(record, thread)) {
        const ran = SPAWNING_TOOLS.test(call.name) && !transcript.results.get(call.id)?.isError;
        if (!ran || linked.has(call.id) || byAgent.has(agentReportedBy(line) ?? "")) continue;
        transcript.note(call, { gap: "the log of this call's sub-agent is missing" });
        transcript.warnings.add("A sub-agent's log is missing, so what it did is not known");
      }
    }
  }
}

/** What was said before a fork still binds the agent, but what was done then belongs to the parent's run. */
function addHistory(transcript: Transcript, { type, message, timestamp, isMeta }: Fields): void {
  const text = textIn(fields(message).content);
  const where = { time: timeOf(timestamp), inherited: true } as const;
  if (type === "assistant") transcript.tell("assistant", text, where);
  else if (isMeta) transcript.tell("reminder", text, where);
  else transcript.user(text, where);
}

/** Context that the harness gave the model, and what the user typed while the agent worked. */
function addAttachment(transcript: Transcript, attachment: Fields, where: Where): void {
  const { type, content, prompt, path } = attachment;
  if (type === "queued_command") transcript.user(textIn(prompt), where);
  else if (type === "instructions") {
    for (const file of objects(attachment.files))
      transcript.tell("reminder", `Contents of ${file.path}:\n\n${textIn(file.content)}`, where);
  } else if (type === "nested_memory")
    transcript.tell("reminder", `Contents of ${path}:\n\n${textIn(fields(content).content)}`, where);
  else if (type === "hook_additional_context" || type === "skill_listing")
    transcript.tell("reminder", textIn(content), where);
}
