import { type Fields, fields, objects, parseIfJson, string } from "../../util/json.js";
import { type Item, type Prompt, textItems, textsOf, type WireFormat } from "./format.js";
import { onceEach } from "./once-each.js";
import { readOpenAiUsage } from "./openai-usage.js";
import { errorText, type Reply, type WebPart } from "./reply.js";

function qualified(namespace: unknown, name: unknown): string {
  const prefix = string(namespace)?.replace(/__$/, "");
  return prefix && prefix !== "functions" ? `${prefix}__${name}` : String(name);
}

/** Built-in tools have no name: a `local_shell_call` is a call of `local_shell`. */
function nameOf(call: Fields): string {
  return qualified(call.namespace, call.name ?? String(call.type).replace(/_call$/, ""));
}

function readMessage(message: Fields): Item[] {
  const texts = textsOf(message.content);
  if (message.role === "assistant") return textItems("assistant", texts);
  if (message.role === "system" || message.role === "developer") return textItems("system", texts);
  // Codex labels each block with its source, such as `user.text` or `agents_md.instructions`.
  const kinds = fields(fields(message.internal_chat_message_metadata_passthrough).content_item_kinds);
  return texts.flatMap((text, index) => {
    const injected = /^(?!user\.)\w+\./.test(string(kinds[index]) ?? "");
    return textItems(injected ? "reminder" : "user", [text]);
  });
}

/**
 * Reads a message between agents, whose names are paths. One from a parent to its child counts as the user's.
 */
function readAgentMessage({ author, recipient, content }: Fields): Item[] {
  const text = objects(content)
    .map((block) => string(block.text ?? block.encrypted_content) ?? "")
    .join("");
  return textItems(String(recipient).startsWith(`${author}/`) ? "user" : "reminder", [text]);
}

function readItem(item: Fields): Item[] {
  const type = string(item.type) ?? "message";
  const id = string(item.call_id);
  if (type === "message") return readMessage(item);
  if (type === "agent_message") return readAgentMessage(item);
  if (type === "compaction") return textItems("summary", ["[compacted by the provider]"]);
  if (type.endsWith("_call") && id) return [{ kind: "call", id, name: nameOf(item) }];
  if (!type.endsWith("_output")) return [];
  const isBlocks = typeof item.output === "string" || objects(item.output).some((block) => block.type);
  const text = isBlocks ? textsOf(item.output).join("\n") : JSON.stringify(item.output ?? item.tools ?? "");
  return [{ kind: "result", id: id ?? string(item.id), text }];
}

function readTool(tool: Fields, namespace?: unknown): Prompt["tools"] {
  if (tool.type === "namespace") return objects(tool.tools).flatMap((each) => readTool(each, tool.name));
  const name = qualified(namespace, tool.name ?? tool.type);
  return [{ name, description: string(tool.description), schema: tool.parameters }];
}

const readItems = onceEach(readItem);
const readTools = onceEach(readTool);

function purposeOf(body: Fields, path: string): string | undefined {
  if (path.endsWith("/compact") || objects(body.input).at(-1)?.type === "compaction_trigger")
    return "compaction";
  if (path.endsWith("/input_tokens")) return "token count";
  return body.generate === false ? "warm-up" : undefined;
}

function readRequest(body: Fields, path: string): Prompt {
  const input: Fields[] = typeof body.input === "string" ? [{ content: body.input }] : objects(body.input);
  // Tools can also arrive as input items.
  const holders = [body, ...input.filter((item) => item.tools)];
  return {
    model: string(body.model),
    items: [...textItems("system", [body.instructions]), ...readItems(input)],
    tools: holders.flatMap(({ tools }) => readTools(objects(tools))),
    previousReply: string(body.previous_response_id),
    purpose: purposeOf(body, path),
  };
}

function readReply(reply: Reply) {
  let streamedText = false;
  let streamedItems = false;

  function finishItem(item: Fields) {
    if (!streamedText && item.type === "message") reply.write("assistant", textsOf(item.content).join(""));
    if (!streamedText && item.type === "reasoning") {
      reply.write("reasoning", [...textsOf(item.summary), ...textsOf(item.content)].join("\n\n"));
    }
    streamedText = false;
    reply.endText();
    if (item.type === "web_search_call") {
      const { query, queries, url } = fields(item.action);
      for (const each of Array.isArray(queries) && queries.length > 0 ? queries : [query]) {
        reply.add({ kind: "web", query: string(each), url: string(url) });
      }
    } else if (String(item.type).endsWith("_call") && item.call_id) {
      const input = parseIfJson(item.arguments) ?? item.input ?? item.action ?? item.operation;
      reply.add({ kind: "call", id: string(item.call_id), name: nameOf(item), input });
    }
  }

  function finish(response: Fields) {
    if (!streamedItems) objects(response.output).forEach(finishItem);
    reply.usage = readOpenAiUsage(response.usage);
    reply.stopReason = string(fields(response.incomplete_details).reason) ?? string(response.status);
    if (response.error) reply.error = errorText(response.error);
    else reply.complete = true;
    reply.closed = true;
  }

  return (data: Fields) => {
    const response = fields(data.response ?? (data.type ? {} : data));
    reply.replyId ??= string(response.id);
    reply.model ??= string(response.model);
    switch (data.type) {
      case "response.output_text.delta":
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
        streamedText = true;
        return reply.write(data.type.includes("reasoning") ? "reasoning" : "assistant", data.delta);
      case "response.reasoning_summary_part.added":
        return streamedText ? reply.write("reasoning", "\n\n") : undefined;
      case "response.output_item.done":
        streamedItems = true;
        return finishItem(fields(data.item));
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        return finish(response);
      case "error":
        reply.error = errorText(data.error ?? data);
        return;
    }
    if (Array.isArray(data.output)) finish(data);
  };
}

/** OpenAI Responses. */
export const responses: WireFormat = {
  name: "responses",
  paths: /\/responses(\/compact|\/input_tokens)?$/,
  readRequest,
  readReply,
};

/** What a request to OpenAI's search endpoint asks for. Codex uses it in code mode. */
export async function searchesIn(path: string, body: () => Promise<Fields>): Promise<WebPart[]> {
  if (!path.endsWith("/alpha/search")) return [];
  const commands = Object.values(fields((await body()).commands)).flatMap(objects);
  const parts = commands.map(
    ({ q, ref_id: target }): WebPart => ({ kind: "web", query: string(q), url: string(target) }),
  );
  return parts.length > 0 ? parts : [{ kind: "web" }];
}
