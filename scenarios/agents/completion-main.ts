// `node completion-main.js REQUEST REPLY` sends one request, as a chat or a plain completion, and saves the reply's text.

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { Readable } from "node:stream";
import OpenAI from "openai";
import { messageOf } from "../../util/error.js";
import { LONGEST_TIMER_MS } from "../../util/timers.js";

type Body = OpenAI.ChatCompletionCreateParams | OpenAI.CompletionCreateParams;

/**
 * A `fetch` with no timeout: Node's gives up after five silent minutes, and a model may think for longer.
 * Plain HTTP is enough, since it talks to the local recorder.
 */
async function patientFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const headers = Object.fromEntries(new Headers(init.headers));
  const sent = request(String(url), { method: init.method, headers, agent: false }).end(init.body);
  const [reply] = (await once(sent, "response")) as [IncomingMessage];
  return new Response(Readable.toWeb(reply) as ReadableStream, {
    status: reply.statusCode,
    headers: Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]),
  });
}

const [requestFile = "", replyFile = ""] = process.argv.slice(2);
const client = new OpenAI({
  // A local server needs no key, but the client insists on one.
  apiKey: process.env.OPENAI_API_KEY || "none",
  fetch: patientFetch,
  timeout: LONGEST_TIMER_MS,
});
try {
  const { body, opening = "" }: { body: Body; opening?: string } = JSON.parse(
    readFileSync(requestFile, "utf8"),
  );
  const streamed = { stream: true, stream_options: { include_usage: true } } as const;
  const chunks = await ("prompt" in body
    ? client.completions.create({ ...body, ...streamed })
    : client.chat.completions.create({ ...body, ...streamed }));
  let [text, finished] = [opening, false];
  for await (const { choices } of chunks) {
    const choice = choices?.[0];
    if (!choice) continue;
    text += ("text" in choice ? choice.text : choice.delta?.content) ?? "";
    finished ||= Boolean(choice.finish_reason);
  }
  if (!finished) throw new Error("the stream ended with no finish_reason");
  writeFileSync(replyFile, text);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
