import type { Run } from "../../trajectory/run.js";
import type { TestResult } from "../../trajectory/verdict.js";
import { type Fields, fields, number, objects, string } from "../../util/json.js";
import { addChatCalls, addChatText } from "../messages/chat.js";
import { addTools, textIn, timeOf, usageOf } from "../messages/values.js";
import { Transcript } from "../transcript.js";

/** Scorers that run the task's tests. Other scores, such as a model's grade, are not imported. */
const TEST_SCORERS = /swe_?bench|(^|[_/])(unit_?|py)?tests?(_|$)|^verify$|humaneval|mbpp|harbor/i;
const NEVER_RAN = /^(parsing|approval)$/;
const NUDGE = /^\s*Please proceed to the next step using your best judgement/;

/** One sample and epoch. Its target, metadata and graders' events stay out: they can give away a label. */
export function transcriptOfSample(header: Fields, packed: Fields): Transcript {
  const spec = fields(header.eval);
  const attachments = fields(packed.attachments);
  const replies = objects(packed.events).filter(({ event }) => event === "model");
  const lastTurn = objects(replies.at(-1)?.input);
  const { error } = packed;
  const messages = objects(withAttachments(packed.messages ?? lastTurn, attachments));
  const evalId = string(spec.eval_id ?? spec.task_id ?? spec.run_id);
  const transcript = new Transcript({
    agent: "inspect",
    agentVersion: string(fields(spec.packages).inspect_ai),
    model: string(spec.model),
    key: evalId && `${evalId}/${packed.id}/${packed.epoch}`,
    instanceId: String(packed.id ?? "") || undefined,
    startedAt: timeOf(packed.started_at ?? objects(packed.events)[0]?.timestamp ?? spec.created),
    endedAt: timeOf(packed.completed_at),
    status: statusOf(error),
    costUsd: costOf(fields(packed.model_usage)),
    tests: testsOf(fields(packed.scores)),
  });
  if (error)
    transcript.warnings.add(`The sample ended with an error: ${String(fields(error).message).slice(0, 200)}`);
  addTools(transcript, withAttachments(replies[0]?.tools, attachments));

  const replyOf = (event: Fields) => fields(objects(fields(event.output).choices)[0]?.message);
  const repliesById = new Map(replies.map((event) => [replyOf(event).id, event]));
  for (const message of messages)
    addMessage(transcript, message, message.id ? repliesById.get(message.id) : undefined);
  return transcript;
}

function statusOf(error: unknown): Run["status"] {
  if (!error) return "finished";
  return /cancel/i.test(String(fields(error).message)) ? "interrupted" : "crashed";
}

function costOf(usageByModel: Fields): number | undefined {
  const costs = Object.values(usageByModel).map((usage) => number(fields(usage).total_cost) ?? 0);
  return costs.reduce((sum, cost) => sum + cost, 0) || undefined;
}

function addMessage(transcript: Transcript, message: Fields, event: Fields = {}): void {
  const text = textIn(message.content);
  if (message.role === "system") transcript.tell("system", text);
  else if (message.role === "assistant" && message.source === "input")
    transcript.tell("assistant", text, { inherited: true });
  else if (message.role === "assistant") {
    const raw = fields(fields(event.output).usage);
    const usage = usageOf(raw);
    const total = number(raw.total_tokens);
    const turn = transcript.turn({
      replyId: string(message.id),
      model: string(message.model),
      time: timeOf(event.timestamp),
      usage: usage && {
        ...usage,
        input: total ? total - usage.output : usage.input,
        cacheRead: number(raw.input_tokens_cache_read),
      },
    });
    addChatText(transcript, turn, message);
    addChatCalls(transcript, turn, message.tool_calls);
  } else if (message.role === "tool") {
    const error = fields(message.error);
    const problem = string(error.message ?? message.tool_error);
    const id = string(message.tool_call_id);
    transcript.result(id ? transcript.callNamed(id) : transcript.waitingCall(), {
      text: [text, problem].filter(Boolean).join("\n"),
      isError: problem !== undefined,
      rejected: NEVER_RAN.test(String(error.type)) || undefined,
    });
  } else if (NUDGE.test(text)) transcript.tell("reminder", text);
  else transcript.user(text);
}

function withAttachments(value: unknown, attachments: Fields): unknown {
  if (typeof value === "string")
    return /^(attachment|tc):\/\//.test(value) ? (attachments[value.split("//")[1] ?? ""] ?? value) : value;
  if (Array.isArray(value)) return value.map((item) => withAttachments(item, attachments));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, withAttachments(inner, attachments)]),
  );
}

function testsOf(scores: Fields): TestResult | undefined {
  const [name, score] = Object.entries(scores).find(([scorer]) => TEST_SCORERS.test(scorer)) ?? [];
  const { value } = fields(score);
  if (!name || typeof value === "object") return undefined;
  const passed = value === "C" || value === true || value === 1;
  return { status: passed ? "passed" : "failed", reason: `Inspect's scorer ${name} gave ${value}` };
}
