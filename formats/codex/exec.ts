import type { Turn } from "../../trajectory/conversation.js";
import { type Fields, fields, number, objects, string } from "../../util/json.js";
import type { Format } from "../format.js";
import { textIn, usageOf } from "../messages/values.js";
import { Transcript } from "../transcript.js";

/** `codex exec --json` reports what happened, not the model's replies, so each action ends a turn. */
export const codexExec: Format = {
  name: "codex-exec-json",
  recognises: (record) =>
    record.type === "thread.started" || (String(record.type).startsWith("item.") && "item" in record),

  async *read(records) {
    let thread = startThread(undefined);
    for await (const record of records) {
      const id = string(record.thread_id);
      if (record.type === "thread.started" && id !== thread.transcript.facts.conversationId) {
        yield thread.transcript;
        thread = startThread(id);
      } else thread.add(record);
    }
    yield thread.transcript;
  },
};

function startThread(conversationId: string | undefined) {
  const transcript = new Transcript({ agent: "codex", status: "interrupted", conversationId });
  /** The turn that has text but no action yet. */
  let open: Turn | undefined;
  /** An item is reported when it starts and again when it ends. Ids begin anew with each prompt. */
  const started = new Set<unknown>();

  function addItem(item: Fields, completed: boolean): void {
    const kind = String(item.type ?? item.item_type);
    const call = callOf(kind, item);
    if (call && !started.has(item.id)) {
      transcript.call(open ?? transcript.turn(), string(item.id), call.name, call.input);
      started.add(item.id);
      open = undefined;
    }
    if (!completed) return;
    if (call) addResult(transcript, item);
    else if (/^(reasoning|agent_message|assistant_message)$/.test(kind)) {
      open ??= transcript.turn();
      transcript.say(open, kind === "reasoning" ? kind : "assistant", textIn(item.text));
    }
  }

  function add({ type, item, usage }: Fields): void {
    if (type === "item.started" || type === "item.completed")
      addItem(fields(item), type === "item.completed");
    else if (type === "turn.started") {
      transcript.facts.status = "interrupted";
      open = undefined;
      started.clear();
    } else if (type === "turn.completed" || type === "turn.failed") {
      transcript.facts.status = type === "turn.failed" ? "crashed" : "finished";
      const last = transcript.turns.at(-1);
      if (last) last.usage = usageOf(usage);
    }
  }

  return { transcript, add };
}

function callOf(kind: string, item: Fields): { name: string; input: unknown } | undefined {
  switch (kind) {
    case "command_execution":
      return { name: "shell", input: { command: item.command } };
    case "file_change":
      return { name: "apply_patch", input: { input: objects(item.changes).map(patchOf).join("") } };
    case "mcp_tool_call":
      return { name: `mcp__${item.server}__${item.tool}`, input: item.arguments };
    case "web_search":
      return { name: "web_search", input: { query: item.query } };
    default:
      return undefined;
  }
}

function patchOf({ path, kind, diff }: Fields): string {
  const change = String(fields(kind).type ?? kind);
  if (change === "delete") return `*** Delete File: ${path}\n`;
  // With no text, an added file is reported as an update, so that its contents stay unknown.
  if (change !== "add" || !diff)
    return `*** Update File: ${path}\n${textIn(diff).replace(/(?<=[^\n])$/, "\n")}`;
  return `*** Add File: ${path}\n${textIn(diff).replace(/\n$/, "").replace(/^/gm, "+")}\n`;
}

function addResult(transcript: Transcript, item: Fields): void {
  transcript.result(transcript.callNamed(string(item.id)), {
    text: textIn(item.aggregated_output ?? fields(item.result).content ?? fields(item.error).message),
    exitCode: number(item.exit_code),
    isError: item.status === "failed",
    rejected: item.status === "declined" || undefined,
  });
}
