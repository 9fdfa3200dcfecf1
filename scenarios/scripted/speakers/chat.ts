import { callsWithIds, type FullReply, halves, type Speaker } from "./speaker.js";

function toolCalls(reply: FullReply) {
  return callsWithIds(reply).map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
}

function envelope({ id, model }: FullReply, object: string, choice: object) {
  return { id: `chatcmpl-${id}`, object, created: 0, model, choices: [{ index: 0, ...choice }] };
}

/** The object that carries the finish reason and the token counts. */
function ending(reply: FullReply, object: string, choice: object) {
  const { input, output } = reply.usage;
  return {
    ...envelope(reply, object, { ...choice, finish_reason: reply.calls?.length ? "tool_calls" : "stop" }),
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}

export const chat: Speaker = {
  body(reply) {
    const message = {
      role: "assistant",
      content: reply.text ?? null,
      reasoning_content: reply.reasoning,
      tool_calls: reply.calls?.length ? toolCalls(reply) : undefined,
    };
    return ending(reply, "chat.completion", { message });
  },
  events(reply) {
    const deltas = [
      { role: "assistant", content: "" },
      ...halves(reply.reasoning).map((piece) => ({ reasoning_content: piece })),
      ...halves(reply.text).map((content) => ({ content })),
      ...toolCalls(reply).flatMap((call, index) => [
        { tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: "" } }] },
        ...halves(call.function.arguments).map((piece) => ({
          tool_calls: [{ index, function: { arguments: piece } }],
        })),
      ]),
    ];
    return [
      ...deltas.map((delta) => envelope(reply, "chat.completion.chunk", { delta, finish_reason: null })),
      ending(reply, "chat.completion.chunk", { delta: {} }),
    ];
  },
  trailer: "data: [DONE]\n\n",
};
