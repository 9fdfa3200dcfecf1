import type { Message, ToolCall, Turn } from "../../trajectory/conversation.js";
import type { RunEvent } from "../../trajectory/event.js";
import type { RunReader } from "../../trajectory/reader.js";
import type { TestResult } from "../../trajectory/verdict.js";
import { groupBy } from "../../util/collections.js";
import type { Fields } from "../../util/json.js";

/** The ATIF version that is written. 1.8 adds only audio, and some readers refuse it. */
const SCHEMA_VERSION = "ATIF-v1.7";
const SOURCES: Record<Message["role"], string> = {
  user: "user",
  assistant: "agent",
  reasoning: "agent",
  system: "system",
  reminder: "system",
  summary: "system",
};

/**
 * A run in Harbor's Agent Trajectory Interchange Format, ready for `JSON.stringify`. Each turn is a step and
 * each sub-agent an embedded trajectory. What ATIF has no field for, events included, is under `extra.proctor`.
 */
export function exportAtif(reader: RunReader, { tests }: { tests?: TestResult } = {}): Fields {
  const { settings: _, taskFacts: __, ...run } = reader.run;
  const turns = reader.turns();
  const index = indexRun(reader);
  const agent = { name: run.agent, version: run.agentVersion ?? "unknown", model_name: run.model };
  const tools = reader.tools().map(({ name, description, schema }) => ({
    type: "function",
    function: { name, description, parameters: schema },
  }));
  const subagents = [...index.turns.keys()]
    .filter((thread) => thread !== undefined)
    .map((thread) => ({
      schema_version: SCHEMA_VERSION,
      trajectory_id: thread,
      agent,
      steps: stepsOf(reader, index, thread),
    }));
  const steps = stepsOf(reader, index, undefined);
  const total = (count: (turn: Turn) => number | undefined) =>
    turns.reduce((sum, turn) => sum + (count(turn) ?? 0), 0) || undefined;
  const known = new Set(reader.calls().map(({ id }) => id));

  return {
    schema_version: SCHEMA_VERSION,
    session_id: run.conversationId ?? run.id,
    trajectory_id: run.id,
    agent: { ...agent, tool_definitions: orAbsent(tools) },
    // ATIF wants at least one step, and a recorded script has no conversation.
    steps: steps.length > 0 ? steps : [{ step_id: 1, source: "system", message: "" }],
    subagent_trajectories: orAbsent(subagents),
    final_metrics: {
      total_prompt_tokens: total(({ usage }) => usage?.input),
      total_completion_tokens: total(({ usage }) => usage?.output),
      total_cached_tokens: total(({ usage }) => usage?.cacheRead),
      total_cost_usd: run.costUsd,
      total_steps: Math.max(steps.length, 1),
    },
    extra: {
      proctor: {
        run,
        tests,
        events: [...index.events].flatMap(([call, events]) => (call && known.has(call) ? [] : events)),
      },
    },
  };
}

function indexRun(reader: RunReader) {
  const turns = groupBy(reader.turns(), ({ thread }) => thread);
  return {
    turns,
    messages: groupBy(reader.messages(), ({ thread }) => thread),
    calls: groupBy(reader.calls(), ({ turn }) => turn),
    events: groupBy<RunEvent, string | null>(reader.events(), ({ toolCall }) => toolCall),
    threadsByCall: groupBy(
      [...turns.keys()],
      (thread) => thread && turns.get(thread)?.find((turn) => turn.parentCall)?.parentCall,
    ),
  };
}

type RunIndex = ReturnType<typeof indexRun>;

function orAbsent<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

function timestamp(time: number | null): string | undefined {
  return time === null ? undefined : new Date(time).toISOString();
}

function stepsOf(reader: RunReader, index: RunIndex, thread: string | undefined): Fields[] {
  const isReply = ({ role, inherited }: Message) => !inherited && SOURCES[role] === "agent";
  const messages = index.messages.get(thread) ?? [];
  const replies = groupBy(messages.filter(isReply), ({ turn }) => turn);
  const told = messages
    .filter((message) => !isReply(message))
    .map((message) => ({ turn: message.turn, step: messageStep(message) }));
  const replied = (index.turns.get(thread) ?? []).map((turn) => ({
    turn: turn.number,
    step: turnStep(reader, index, turn, replies.get(turn.number) ?? []),
  }));
  return [...told, ...replied]
    .sort((a, b) => a.turn - b.turn)
    .map(({ step }, at) => ({ step_id: at + 1, ...step }));
}

function messageStep({ role, text, time, turn, inherited }: Message): Fields {
  return {
    timestamp: timestamp(time),
    source: SOURCES[role],
    message: text,
    is_copied_context: inherited,
    extra: { proctor: { turn, role } },
  };
}

function turnStep(reader: RunReader, index: RunIndex, turn: Turn, replies: Message[]): Fields {
  const textOf = (role: Message["role"]) =>
    replies
      .filter((message) => message.role === role)
      .map(({ text }) => text)
      .join("\n\n");
  const calls = index.calls.get(turn.number) ?? [];
  const results = calls.flatMap((call) => resultOf(reader, index, call));
  const { usage } = turn;
  return {
    timestamp: timestamp(turn.endedAt),
    source: "agent",
    model_name: turn.model,
    message: textOf("assistant"),
    reasoning_content: textOf("reasoning") || undefined,
    tool_calls: orAbsent(calls.map((call) => callOf(index, call))),
    observation: results.length > 0 ? { results } : undefined,
    metrics: usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      cached_tokens: usage.cacheRead,
      extra: { cache_write_tokens: usage.cacheWrite, reasoning_tokens: usage.reasoning },
    },
    extra: { proctor: { turn: turn.number, replyId: turn.replyId } },
  };
}

function callOf(index: RunIndex, { id, name, input }: ToolCall): Fields {
  const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
  return {
    tool_call_id: id,
    function_name: name,
    arguments: isObject ? input : { input },
    extra: { proctor: { input: isObject ? undefined : input, events: index.events.get(id) ?? [] } },
  };
}

function resultOf(reader: RunReader, index: RunIndex, call: ToolCall): Fields[] {
  const result = reader.result(call.id);
  const references = (index.threadsByCall.get(call.id) ?? []).map((thread) => ({ trajectory_id: thread }));
  if (!result && references.length === 0) return [];
  const { exitCode, isError, rejected } = result ?? {};
  return [
    {
      source_call_id: call.id,
      content: result?.text,
      subagent_trajectory_ref: orAbsent(references),
      extra: { proctor: result ? { exitCode, isError, rejected } : { pending: true } },
    },
  ];
}
