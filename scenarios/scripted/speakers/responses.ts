import { callsWithIds, type FullReply, halves, type Speaker } from "./speaker.js";

function itemsOf(reply: FullReply) {
  const items: { type: string; [field: string]: unknown }[] = [];
  if (reply.purpose === "compaction") items.push({ type: "compaction", encrypted_content: "scripted" });
  if (reply.reasoning)
    items.push({ type: "reasoning", summary: [{ type: "summary_text", text: reply.reasoning }] });
  if (reply.search) items.push({ type: "web_search_call", action: { type: "search", query: reply.search } });
  if (reply.text) {
    const content = [{ type: "output_text", text: reply.text, annotations: [] }];
    items.push({ type: "message", role: "assistant", content });
  }
  for (const { id, name, namespace, input } of callsWithIds(reply)) {
    const call = { call_id: id, name, namespace };
    if (typeof input === "string") items.push({ type: "custom_tool_call", ...call, input });
    else items.push({ type: "function_call", ...call, arguments: JSON.stringify(input) });
  }
  return items.map((item, index) => ({ id: `item_${reply.id}_${index}`, status: "completed", ...item }));
}

function body(reply: FullReply) {
  const { input, output } = reply.usage;
  return {
    id: `resp_${reply.id}`,
    object: "response",
    created_at: 0,
    status: "completed",
    model: reply.model,
    output: itemsOf(reply),
    usage: { input_tokens: input, output_tokens: output, total_tokens: input + output },
  };
}

export const responses: Speaker = {
  body,
  events(reply) {
    const response = body(reply);
    const itemEvents = response.output.flatMap((item, index) => {
      const place = { output_index: index, item_id: item.id, content_index: 0 };
      const isMessage = item.type === "message";
      const textEvents = [
        { type: "response.content_part.added", ...place, part: { type: "output_text", text: "" } },
        ...halves(reply.text).map((delta) => ({ type: "response.output_text.delta", ...place, delta })),
      ];
      return [
        {
          type: "response.output_item.added",
          output_index: index,
          item: isMessage ? { ...item, content: [] } : item,
        },
        ...(isMessage ? textEvents : []),
        { type: "response.output_item.done", output_index: index, item },
      ];
    });
    return [
      { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
      ...itemEvents,
      { type: "response.completed", response },
    ];
  },
};
