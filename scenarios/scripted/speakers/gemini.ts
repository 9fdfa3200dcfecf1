import { type FullReply, halves, type Speaker } from "./speaker.js";

function partsOf({ reasoning, text, calls = [] }: FullReply): object[] {
  return [
    ...(reasoning ? [{ text: reasoning, thought: true }] : []),
    ...halves(text).map((piece) => ({ text: piece })),
    ...calls.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } })),
  ];
}

function chunk({ id, model }: FullReply, parts: object[], ending = {}) {
  return {
    responseId: id,
    modelVersion: model,
    candidates: [{ content: { role: "model", parts }, ...ending }],
  };
}

function lastChunk(reply: FullReply, parts: object[]) {
  const { input, output } = reply.usage;
  const groundingMetadata = reply.search ? { webSearchQueries: [reply.search] } : undefined;
  return {
    ...chunk(reply, parts, { finishReason: "STOP", groundingMetadata }),
    usageMetadata: { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
  };
}

export const gemini: Speaker = {
  body: (reply) => lastChunk(reply, partsOf(reply)),
  events: (reply) => [
    ...partsOf(reply).map((part) => chunk(reply, [part])),
    lastChunk(reply, [{ text: "" }]),
  ],
};
