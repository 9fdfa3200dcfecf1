import type { Message, ToolCall } from "../../trajectory/conversation.js";
import { testResultSchema } from "../../trajectory/verdict.js";
import { type Fields, fields, number, objects, parseIfJson, string } from "../../util/json.js";
import type { Format } from "../format.js";
import { addUserBlocks } from "../messages/anthropic.js";
import { callsInText } from "../messages/calls-in-text.js";
import { noteUnread, noteUnreadCalls } from "../messages/unread.js";
import { addTools, textIn, timeOf, usageOf } from "../messages/values.js";
import { outcomeIn } from "../outcome.js";
import type { Log } from "../source/log.js";
import { Transcript } from "../transcript.js";
import { gatherSteps, isAtif, type PlacedStep, resultsOf } from "./steps.js";

const TERMINUS_TASK = /\nTask Description:\n(.*?)\nCurrent terminal state:/s;

/** Code or tags in a reply, other than Terminus' own answer with no commands. */
const WRITTEN_CALL = /^(?!.*["<]commands\b).*(```|<\/\w+>)/s;

/** The `extra.proctor` fields that our own export adds to an object. */
const ours = (object: Fields) => fields(fields(object.extra).proctor);

export const atif: Format = {
  name: "atif",
  recognises: isAtif,
  async *read(records, log) {
    for await (const document of records) yield await transcriptOf(document, log);
  },
};

async function transcriptOf(document: Fields, log: Log): Promise<Transcript> {
  const { steps, documents, missing } = await gatherSteps(document, log);
  const agent = fields(document.agent);
  const run = fields(ours(document).run);
  const transcript = new Transcript({
    agent: string(agent.name) ?? "unknown",
    agentVersion: agent.version === "unknown" ? undefined : string(agent.version),
    model: string(agent.model_name),
    conversationId: string(document.session_id),
    workspace: string(run.workspace ?? fields(agent.extra).cwd),
    task: string(run.task),
    baseCommit: string(run.baseCommit),
    status: run.status === "crashed" || run.status === "interrupted" ? run.status : "finished",
    costUsd: number(fields(documents.at(-1)?.final_metrics).total_cost_usd) ?? summedCost(steps),
    tests: testResultSchema.safeParse(ours(document).tests).data,
  });
  addTools(transcript, agent.tool_definitions);
  if (steps.every(({ step }) => number(ours(step).turn) !== undefined)) {
    steps.sort((a, b) => Number(ours(a.step).turn) - Number(ours(b.step).turn));
  }
  for (const placed of steps) {
    const calls = addStep(transcript, placed);
    if (missing.some(({ step }) => step === placed.step)) {
      transcript.note(calls[0], { gap: "the log of this call's sub-agent is missing" });
    }
  }
  for (const { reference, step } of missing) {
    transcript.warnings.add(`The log refers to ${reference}, which is not in the import's folder`);
    if (!step) transcript.facts.status = "interrupted";
  }
  transcript.facts.task ??= TERMINUS_TASK.exec(textIn(steps[0]?.step.message))?.[1]?.trim();
  return transcript;
}

function summedCost(steps: PlacedStep[]): number | undefined {
  return steps.reduce((sum, { step }) => sum + (number(fields(step.metrics).cost_usd) ?? 0), 0) || undefined;
}

function addStep(transcript: Transcript, { step, thread, parentCall, model }: PlacedStep): ToolCall[] {
  const time = timeOf(step.timestamp);
  const text = textIn(step.message);
  const observed = resultsOf(step)
    .map((result) => textIn(result.content))
    .join("\n");
  if (step.is_copied_context) {
    transcript.tell(roleOf(step, transcript), text, { thread, time, inherited: true });
    return [];
  }
  if (step.source !== "agent") {
    if (step.source === "user") transcript.user(text, { thread, time });
    else transcript.tell(roleOf(step, transcript), text, { thread, time });
    transcript.tell(fields(step.extra).context_management ? "summary" : "reminder", observed, {
      thread,
      time,
    });
    return [];
  }

  const metrics = fields(step.metrics);
  const usage = usageOf({ ...fields(metrics.extra), ...metrics });
  const replyId = string(ours(step).replyId);
  const turn = transcript.turn({
    thread,
    parentCall,
    time,
    usage,
    replyId,
    model: string(step.model_name) ?? model,
  });
  transcript.say(turn, "reasoning", textIn(step.reasoning_content));
  transcript.say(turn, "assistant", text);
  const calls = objects(step.tool_calls).map((call) =>
    transcript.call(
      turn,
      string(call.tool_call_id),
      string(call.function_name) ?? "unknown",
      ours(call).input ?? parseIfJson(call.arguments),
    ),
  );
  if (calls.length === 0 && ours(step).turn === undefined) {
    // A call in the text ran only if something answered it.
    const written = callsInText(text).filter(({ name }) => resultsOf(step).length > 0 || name === "finish");
    calls.push(...written.map(({ name, input }) => transcript.call(turn, undefined, name, input)));
  }
  noteUnreadCalls(transcript, step);
  const wasAnswered = calls.length === 0 && observed !== "" && ours(step).turn === undefined;
  if (wasAnswered && WRITTEN_CALL.test(text) && !outcomeIn(observed, { name: "", input: {} }).rejected)
    noteUnread(transcript);
  if (calls.length === 0) transcript.tell("reminder", observed, { thread, time });
  else addResults(transcript, calls, step, time);
  return calls;
}

function roleOf(step: Fields, transcript: Transcript): Message["role"] {
  const { role } = ours(step);
  if (role === "system" || role === "reminder" || role === "summary" || role === "reasoning") return role;
  if (step.source === "system") return transcript.turns.length === 0 ? "system" : "reminder";
  return step.source === "agent" ? "assistant" : "user";
}

function addResults(transcript: Transcript, calls: ToolCall[], step: Fields, time: number | null): void {
  const results = resultsOf(step);
  const unnamed = results.filter((result) => !transcript.callNamed(string(result.source_call_id)));
  for (const result of results.filter((candidate) => !unnamed.includes(candidate))) {
    const { exitCode, isError, rejected, pending } = ours(result);
    if (pending) continue;
    const call = transcript.callNamed(string(result.source_call_id));
    // Harbor rewrites the text of Claude Code's results, and keeps the original beside it.
    const extra = fields(result.extra);
    const original = fields(fields(extra.tool_result_metadata).raw_tool_result);
    if (original.type === "tool_result") {
      addUserBlocks(transcript, [{ ...original, tool_use_id: result.source_call_id }], { time });
      continue;
    }
    const { tool_result_is_error, is_error } = { ...(results.length === 1 && fields(step.extra)), ...extra };
    transcript.result(call, {
      text: textIn(result.content),
      time,
      exitCode: number(exitCode),
      isError: [isError, tool_result_is_error, is_error].includes(true) || undefined,
      rejected: rejected === true || undefined,
    });
  }
  if (unnamed.length === 0) return;
  const waiting = calls.filter((call) => !transcript.results.has(call.id));
  const texts = unnamed.map((result) => textIn(result.content));
  // Terminus shows one screen for a whole batch of commands: it goes to the last of them.
  const shown =
    texts.length === waiting.length ? texts : [...waiting.slice(1).map(() => ""), texts.join("\n")];
  // If the only result is a refusal, it applies to every call of the reply.
  const last = waiting.at(-1);
  const rejected = last && texts.length === 1 ? outcomeIn(texts[0] ?? "", last).rejected : undefined;
  for (const [index, call] of waiting.entries())
    transcript.result(call, { text: shown[index] ?? "", time, rejected });
}
