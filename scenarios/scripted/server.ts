import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { isText, type WireFormat } from "../../formats/wire/format.js";
import { wireFormatOf } from "../../formats/wire/list.js";
import { headOf, listenOnLoopback } from "../../proxy/model/listen.js";
import { readRequest } from "../../proxy/model/request.js";
import { copyBody, createRequestParser } from "../../proxy/model/request-body.js";
import { messageOf } from "../../util/error.js";
import { playScript, type Script, type ScriptedRequest } from "./script.js";
import { anthropic } from "./speakers/anthropic.js";
import { chat } from "./speakers/chat.js";
import { gemini } from "./speakers/gemini.js";
import { responses } from "./speakers/responses.js";
import type { FullReply } from "./speakers/speaker.js";
import { frame, type Speaker } from "./speakers/speaker.js";

type Received = Pick<ScriptedRequest, "path" | "headers" | "body">;

export type { Script, ScriptedReply, ScriptedRequest } from "./script.js";

const SPEAKERS = { anthropic, chat, responses, gemini };

export interface ScriptedModel {
  /** The base URL. OpenAI clients want `/v1` after it. */
  url: string;
  /** Every model request so far, side requests included. */
  requests: ScriptedRequest[];
  close(): Promise<void>;
}

interface Options {
  webSocket?: boolean;
  /** The token usage for replies that give none. */
  usage?: FullReply["usage"];
}

function sendJson(response: ServerResponse, body: object, status = 200): void {
  response.statusCode = status;
  response.setHeader("content-type", "application/json").end(JSON.stringify(body));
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

function errorOf({ status, text = "A scripted error." }: FullReply) {
  return { type: "error", status, error: { type: "api_error", code: String(status), message: text } };
}

async function sendOver(socket: WebSocket, reply: FullReply) {
  const messages = (reply.status ? [errorOf(reply)] : responses.events(reply)).map((event) =>
    JSON.stringify(event),
  );
  const last = messages.pop() ?? "";
  for (const message of messages) socket.send(message);
  await reply.holdEnd;
  if (reply.cutOff) socket.close();
  else socket.send(last);
}

/**
 * A scripted model on loopback. It speaks Anthropic Messages, OpenAI Chat Completions, OpenAI
 * Responses and Gemini, streaming or not, as each request asks. With `webSocket: false` it refuses the
 * WebSocket that Codex tries first.
 *
 * @example
 * const model = await startScriptedModel([
 *   { calls: [{ id: "call_1", name: "Bash", input: { command: "ls" } }] },
 *   ({ results }) => ({ text: `I saw ${results.at(-1)}` }),
 * ]);
 */
export async function startScriptedModel(
  script: Script,
  { webSocket = true, usage }: Options = {},
): Promise<ScriptedModel> {
  const { requests, respond } = createResponder(script, usage);
  const parse = createRequestParser();

  async function onRequest(incoming: IncomingMessage, outgoing: ServerResponse) {
    const { method, url = "", headers } = incoming;
    const [path = ""] = url.split("?");
    const format = wireFormatOf(path);
    if (method !== "POST" || !format) return void outgoing.writeHead(404).end("404 Not Found");
    const body = await parse(await copyBody(incoming), headers["content-encoding"]);
    const reply = await respond(format, { path, headers, body });
    const { input } = reply.usage;
    if (/count_?tokens$/i.test(path)) return sendJson(outgoing, { input_tokens: input, totalTokens: input });
    if (reply.status) return sendJson(outgoing, errorOf(reply), reply.status);
    const speaker = SPEAKERS[format.name];
    if (body.stream || path.endsWith(":streamGenerateContent")) await stream(outgoing, speaker, reply);
    else sendJson(outgoing, speaker.body(reply));
  }

  const webSockets = new WebSocketServer({ noServer: true });
  async function onWebSocket(incoming: IncomingMessage, connection: Duplex) {
    const { url: path = "", headers } = incoming;
    const format = wireFormatOf(path);
    if (!webSocket || !format) return void connection.end(headOf("HTTP/1.1 426 Upgrade Required", []));
    webSockets.handleUpgrade(incoming, connection, Buffer.alloc(0), (socket) => {
      socket
        .on("error", () => {})
        .on("message", async (message) => {
          await sendOver(socket, await respond(format, { path, headers, body: JSON.parse(String(message)) }));
        });
    });
  }

  const { url, close } = await listenOnLoopback({
    onRequest: (incoming, outgoing) =>
      onRequest(incoming, outgoing).catch((error) => {
        // Most often a step of the script has thrown, which its author needs to see.
        console.error(error);
        sendJson(outgoing, { error: { message: messageOf(error) } }, 500);
      }),
    onWebSocket,
  });
  return { url, requests, close };
}

/** Logs each request and answers it from the script, whichever way it arrived. */
function createResponder(script: Script, usage = { input: 100, output: 20 }) {
  const replyTo = playScript(script);
  const requests: ScriptedRequest[] = [];
  const answered = new Map<string | undefined, ScriptedRequest>();

  async function respond(format: WireFormat, received: Received): Promise<FullReply> {
    const { items, purpose, previousReply, model = "scripted" } = readRequest(format, received);
    const { prompts = [], results = [] } = answered.get(previousReply) ?? {};
    const request = {
      ...received,
      format: format.name,
      purpose,
      prompts: [...prompts, ...items.filter((item) => isText(item, "user")).map(({ text }) => text)],
      results: [...results, ...items.filter((item) => item.kind === "result").map(({ text }) => text)],
    };
    requests.push(request);
    const id = randomBytes(6).toString("hex");
    answered.set(`resp_${id}`, request);
    const wantsNoContent = purpose === "warm-up" || purpose === "token count";
    return {
      id,
      model,
      purpose,
      usage,
      ...(wantsNoContent ? {} : await replyTo(request)),
    };
  }

  return { requests, respond };
}
