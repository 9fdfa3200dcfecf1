import { callsWithIds, type FullReply, halves, type Speaker } from "./speaker.js";

interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  input?: unknown;
  [field: string]: unknown;
}

function blocksOf(reply: FullReply): Block[] {
  const blocks: Block[] = [];
  if (reply.reasoning) blocks.push({ type: "thinking", thinking: reply.reasoning, signature: "scripted" });
  if (reply.search) {
    const id = `srvtoolu_${reply.id}`;
    blocks.push({ type: "server_tool_use", id, name: "web_search", input: { query: reply.search } });
    blocks.push({ type: "web_search_tool_result", tool_use_id: id, content: [] });
  }
  if (reply.text) blocks.push({ type: "text", text: reply.text });
  for (const { id, name, input } of callsWithIds(reply)) blocks.push({ type: "tool_use", id, name, input });
  return blocks;
}

function body(reply: FullReply) {
  return {
    id: `msg_${reply.id}`,
    type: "message",
    role: "assistant",
    model: reply.model,
    content: blocksOf(reply),
    stop_reason: reply.calls?.length ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: { input_tokens: reply.usage.input, output_tokens: reply.usage.output },
  };
}

function blockEvents(block: Block, index: number): object[] {
  const empty = { ...block };
  if (block.text) empty.text = "";
  if (block.thinking) Object.assign(empty, { thinking: "", signature: "" });
  if (block.input) empty.input = {};
  const deltas = [
    ...halves(block.text).map((text) => ({ type: "text_delta", text })),
    ...halves(block.thinking).map((thinking) => ({ type: "thinking_delta", thinking })),
    ...(block.signature ? [{ type: "signature_delta", signature: block.signature }] : []),
    ...halves(JSON.stringify(block.input)).map((json) => ({ type: "input_json_delta", partial_json: json })),
  ];
  return [
    { type: "content_block_start", index, content_block: empty },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

export const anthropic: Speaker = {
  body,
  events(reply) {
    const { content, stop_reason, usage, ...message } = body(reply);
    return [
      {
        type: "message_start",
        message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
      },
      ...content.flatMap(blockEvents),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
      { type: "message_stop" },
    ];
  },
};
