import type { Usage } from "../../trajectory/conversation.js";
import { type Fields, fields, number, objects, parseIfJson, string } from "../../util/json.js";
import type { Format } from "../format.js";
import { linkSubagents } from "../messages/subagents.js";
import { noteUnreadCalls } from "../messages/unread.js";
import { textIn, timeOf, usageOf } from "../messages/values.js";
import { Transcript } from "../transcript.js";

export const copilotCli: Format = {
  name: "copilot-cli",
  recognises: ({ type, data }) =>
    (type === "session.start" && "sessionId" in fields(data)) ||
    (type === "assistant.message" && "toolRequests" in fields(data)),

  async *read(events) {
    let session = createSession();
    for await (const event of events) {
      const { conversationId } = session.transcript.facts;
      if (
        event.type === "session.start" &&
        conversationId &&
        conversationId !== fields(event.data).sessionId
      ) {
        yield session.finish();
        session = createSession();
      }
      session.add(event);
    }
    yield session.finish();
  },
};

function createSession() {
  const transcript = new Transcript({ agent: "copilot-cli" });
  const { facts } = transcript;
  /** A sub-agent's thread is named after the call that started it. */
  const threads = new Map<unknown, string | undefined>();
  const usages = new Map<unknown, Usage | undefined>();
  let model: string | undefined;
  let cwd: string | undefined;

  function add(event: Fields): void {
    const data = fields(event.data);
    const time = timeOf(event.timestamp);
    const thread = string(data.parentToolCallId) ?? threads.get(event.agentId);
    const id = string(data.toolCallId);
    switch (event.type) {
      case "session.start":
      case "session.resume":
        cwd = string(fields(data.context).cwd) ?? cwd;
        model = string(data.selectedModel) ?? model;
        facts.conversationId ??= string(data.sessionId);
        facts.agentVersion ??= string(data.copilotVersion);
        facts.baseCommit ??= string(fields(data.context).headCommit);
        facts.workspace ??= cwd;
        break;
      case "session.context_changed":
        cwd = string(data.cwd) ?? cwd;
        break;
      case "session.model_change":
        if (!thread) model = string(data.newModel);
        break;
      case "session.usage_record":
        usages.set(fields(data.usage).apiCallId, usageOf(data.usage));
        break;
      case "session.compaction_complete":
        transcript.tell("summary", textIn(data.summaryContent), { thread, time });
        break;
      case "subagent.started":
        if (event.agentId) threads.set(event.agentId, id);
        break;
      case "system.message":
        transcript.tell("system", textIn(data.content), { thread, time });
        break;
      case "user.message":
        // A message whose `source` is not the user comes from a skill, a hook or another agent.
        if (data.source && data.source !== "user" && !thread)
          transcript.tell("reminder", textIn(data.content), { time });
        else transcript.user(textIn(data.content), { thread, time });
        break;
      case "assistant.message":
        addReply(data, thread, time);
        break;
      case "tool.execution_start":
        if (!transcript.callNamed(id))
          addReply({ toolRequests: [{ ...data, name: data.toolName }] }, thread, time);
        break;
      case "tool.execution_complete":
        addResult(data, time);
        break;
    }
    if (!/^(hook|permission)\./.test(String(event.type))) noteUnreadCalls(transcript, event);
  }

  function addReply(data: Fields, thread: string | undefined, time: number | null): void {
    const replyId = string(data.apiCallId);
    const last = transcript.turns.at(-1);
    const details = { thread, parentCall: thread, time, replyId, model: string(data.model) ?? model };
    const turn =
      replyId && last?.replyId === replyId
        ? last
        : transcript.turn({ ...details, usage: usages.get(replyId) });
    transcript.say(turn, "reasoning", textIn(data.reasoningText));
    transcript.say(turn, "assistant", textIn(data.content));
    for (const { toolCallId, name, arguments: input } of objects(data.toolRequests))
      transcript.call(turn, string(toolCallId), string(name) ?? "unknown", parseIfJson(input), { cwd });
  }

  function addResult(data: Fields, time: number | null): void {
    const error = fields(data.error);
    transcript.result(transcript.callNamed(string(data.toolCallId)), {
      text: textIn(fields(data.result).content ?? error.message ?? data.error),
      time,
      isError: data.success === false,
      exitCode: number(fields(data.shellExecution).exitCode),
      rejected: error.code === "denied" || error.code === "rejected" || undefined,
    });
  }

  function finish(): Transcript {
    linkSubagents(transcript, /^task$/);
    return transcript;
  }

  return { transcript, add, finish };
}
