import { randomBytes } from "node:crypto";
import type { ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { readJson } from "../../proxy/model/body.js";
import { listenOnLoopback, type NodeApp } from "../../proxy/model/listen.js";
import { readRequest } from "../../proxy/model/request.js";
import { isText } from "../../proxy/model/wire/format.js";
import { wireFormatOf } from "../../proxy/model/wire/list.js";
import { playScript, type Script, type ScriptedRequest } from "./script.js";
import { anthropic } from "./speakers/anthropic.js";
import { chat } from "./speakers/chat.js";
import { gemini } from "./speakers/gemini.js";
import { responses } from "./speakers/responses.js";
import type { FullReply, Speaker } from "./speakers/speaker.js";

export type { Script, ScriptedCall, ScriptedReply, ScriptedRequest, Step } from "./script.js";

const SPEAKERS = { anthropic, chat, responses, gemini };
const DEFAULT_USAGE = { input: 100, output: 20 };

export interface ScriptedModel {
  /** The base URL. OpenAI clients want `/v1` after it. */
  url: string;
  /** Every model request so far, side requests included. */
  requests: ScriptedRequest[];
  close(): Promise<void>;
}

function frame(event: object): string {
  return `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

async function stream(response: ServerResponse, speaker: Speaker, reply: FullReply) {
  const frames = speaker.events(reply).map(frame);
  const last = frames.pop();
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const text of frames) response.write(text);
  await reply.holdEnd;
  if (reply.cutOff) response.write(":\n\n", () => response.destroy());
  else response.end(`${last}${speaker.trailer ?? ""}`);
}

/**
 * A stand-in for a model on loopback. It speaks Anthropic Messages, OpenAI Chat Completions, OpenAI
 * Responses and Gemini, streaming or not, as each request asks.
 *
 * @example
 * const model = await startScriptedModel([
 *   { calls: [{ id: "call_1", name: "Bash", input: { command: "ls" } }] },
 *   ({ results }) => ({ text: `I saw ${results.at(-1)}` }),
 * ]);
 */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const replyTo = playScript(script);
  const requests: ScriptedRequest[] = [];
  const app: NodeApp = new Hono();

  app.post("*", async (c) => {
    const { path } = c.req;
    const { headers } = c.env.incoming;
    const format = wireFormatOf(path);
    if (!format) return c.notFound();
    const body = await readJson(Buffer.from(await c.req.arrayBuffer()), headers["content-encoding"]);
    const { items, purpose, model = "scripted" } = readRequest(format, { path, headers, body });
    const prompts = items.filter((item) => isText(item, "user")).map((item) => item.text);
    const results = items.filter((item) => item.kind === "result").map((item) => item.text);
    const request = { format: format.name, path, headers, body, prompts, results, purpose };
    requests.push(request);
    if (purpose === "token count")
      return c.json({ input_tokens: DEFAULT_USAGE.input, totalTokens: DEFAULT_USAGE.input });

    const scripted = await replyTo(request);
    if (scripted.status) {
      const error = {
        type: "api_error",
        code: scripted.status,
        message: scripted.text ?? "A scripted error.",
      };
      return Response.json({ type: "error", error }, { status: scripted.status });
    }
    const reply = { id: randomBytes(6).toString("hex"), model, usage: DEFAULT_USAGE, ...scripted };
    const speaker = SPEAKERS[format.name];
    if (!body.stream && !path.endsWith(":streamGenerateContent")) return c.json(speaker.body(reply));
    await stream(c.env.outgoing, speaker, reply);
    return RESPONSE_ALREADY_SENT;
  });
  // Codex tries a WebSocket first, and takes this answer as the cue to use plain HTTP.
  app.get("*", (c) => (c.req.header("upgrade") ? c.body(null, 426) : c.notFound()));

  const { url, close } = await listenOnLoopback(app);
  return { url, requests, close };
}
