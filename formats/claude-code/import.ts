import { groupBy } from "../../trajectory/collections.js";

import { type Fields, fields, number, string } from "../../trajectory/json.js";
import type { Format } from "../format.js";
import { blocksOf } from "../messages/anthropic.js";
import { textIn, timeOf, usageOf } from "../messages/values.js";

import { Transcript, type Where } from "../transcript.js";
import { createConversation } from "./conversation.js";
import { agentReportedBy, type Line, sessionsIn } from "./lines.js";
import { subagentLines } from "./subagents.js";

const SPAWNING_TOOLS = /^(Task|Agent)$/;

export const claudeCode: Format = {
  name: "claude-code",
  recognises: (record) =>
    ("sessionId" in record && typeof record.type === "string" && !("projectHash" in record)) ||
    ("parentUuid" in record && "message" in record) ||
    "leafUuid" in record ||
    record.type === "file-history-snapshot",

  async *read(records, log) {
    for await (const lines of sessionsIn(records)) {
      const session = string(lines.findLast(({ record }) => record.sessionId)?.record.sessionId);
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
        if (!housekeepingOf(alone, lines))
          addLines(
            transcript,
            lines.map((line) => ({ ...line, agent: undefined })),
          );
      } else {
        transcript.facts.conversationId = session;
        const more = session ? await subagentLines(log, session, transcript) : [];
        addLines(
          transcript,
          lines.concat(more).sort((a, b) => a.order - b.order),
        );
      }
      yield transcript;
    }
  },
};

/** Claude Code also uses sub-agents for chores of its own. */
function housekeepingOf(agent: string, lines: Line[]): string | undefined {
  if (agent.startsWith("acompact")) return "compaction";
  if (agent.startsWith("aprompt_suggestion")) return "helper";
  const opening = textIn(fields(lines[0]?.record.message).content);
  const usesTools = lines.some(({ record }) => blocksOf(fields(record.message).content).some(({ id }) => id));
  return opening === "Warmup" && !usesTools ? "warm-up" : undefined;
}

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
    } else {
      for (const call of conversation.user(record, thread)) {
        const ran = SPAWNING_TOOLS.test(call.name) && !transcript.results.get(call.id)?.isError;
        if (!ran || linked.has(call.id) || byAgent.has(agentReportedBy(line) ?? "")) continue;
        transcript.note(call, { gap: "the log of this call's sub-agent is missing" });
        transcript.warnings.add("A sub-agent's log is missing, so what it did is not known");
      }
    }
  }
}

/** The call that started each sub-agent: the one whose result names it, or else whose prompt it was given. */
function parentCalls(
  lines: Line[],
  byAgent: Map<string | undefined, Line[]>,
): Map<string | undefined, string> {
  const parents = new Map<string | undefined, string>();
  const blocks = (line: Line) => blocksOf(fields(line.record.message).content);
  for (const line of lines) {
    const [agent, call] = [agentReportedBy(line), string(blocks(line)[0]?.tool_use_id)];
    if (agent && call && byAgent.has(agent) && !parents.has(agent)) parents.set(agent, call);
  }
  const spawns = lines.flatMap(blocks).filter(({ name }) => SPAWNING_TOOLS.test(String(name)));
  for (const [agent, [first]] of byAgent) {
    if (!agent || !first || parents.has(agent)) continue;
    const taken = new Set(parents.values());
    const opening = textIn(blocks(first));
    const spawn = spawns.find(
      ({ id, input }) => !taken.has(String(id)) && opening.includes(string(fields(input).prompt) ?? "\0"),
    );
    if (spawn) parents.set(agent, String(spawn.id));
  }
  return parents;
}

/** Context that the harness gave the model, and what the user typed while the agent worked. */
function addAttachment(transcript: Transcript, attachment: Fields, where: Where): void {
  const { type, content, prompt, path } = attachment;
  if (type === "queued_command") transcript.user(textIn(prompt), where);
  else if (type === "nested_memory")
    transcript.tell("reminder", `Contents of ${path}:\n\n${textIn(fields(content).content)}`, where);
  else if (type === "hook_additional_context" || type === "skill_listing")
    transcript.tell("reminder", textIn(content), where);
}
