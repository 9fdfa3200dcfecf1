import type { IncomingHttpHeaders } from "node:http";
import { createRequire } from "node:module";
import type { Writable } from "node:stream";
import type { Reply } from "../../../formats/wire/reply.js";
import { responses } from "../../../formats/wire/responses.js";
import { type Fields, fields } from "../../../util/json.js";
import type { Placement } from "../conversation/placement.js";
import { MAX_BODY_BYTES } from "../decompress.js";
import { type Exchange, leaveGap, startExchange } from "../exchange.js";
import { type ModelRequest, readRequest } from "../request.js";

/** `ws` exports its frame decoder, but declares no type for it. */
type Receiver = new (options: { isServer: boolean; maxPayload: number }) => Writable;

/** Sees each side's bytes. Those from the upstream are forwarded when the promise resolves. */
export interface SocketWatcher {
  fromAgent(bytes: Buffer): Promise<void>;
  fromUpstream(bytes: Buffer): Promise<void>;
  end(): Promise<void>;
}

/** Records the Responses API over a WebSocket, where each `response.create` message is one request. */
export function watchSocket(placement: Placement, url: URL, headers: IncomingHttpHeaders): SocketWatcher {
  let current: { exchange: Exchange; read(event: Fields): void } | undefined;
  let warmUp: { request: ModelRequest; reply: Reply } | undefined;
  let isReadable = true;

  function giveUp(reason: unknown) {
    if (isReadable) leaveGap(placement, `A WebSocket to ${url.host}${url.pathname}`, reason);
    isReadable = false;
  }
  if (!responses.paths.test(url.pathname)) giveUp("its format is unknown");

  /** Parses a request. If it continues a warm-up request, that one's instructions and tools are merged in. */
  function requestOf(body: Fields, reply: Reply): ModelRequest {
    let request = readRequest(responses, { path: url.pathname, headers, body });
    if (request.previousReply && request.previousReply === warmUp?.reply.replyId) {
      const { items, tools, previousReply } = warmUp.request;
      request = {
        ...request,
        previousReply,
        items: [...items, ...request.items],
        tools: [...tools, ...request.tools],
      };
    }
    if (request.purpose === "warm-up") warmUp = { request, reply };
    return request;
  }

  async function onRequest(message: Fields, size: number) {
    if (message.type !== "response.create") return;
    const abandoned = current;
    const exchange = startExchange(placement, url.hostname, async () => requestOf(message, exchange.reply));
    current = { exchange, read: responses.readReply(exchange.reply) };
    exchange.requestSent(size);
    await abandoned?.exchange.end({ error: "aborted by the agent" });
  }

  async function onEvent(event: Fields) {
    if (!current) return;
    const { exchange, read } = current;
    read(event);
    await exchange.update();
    if (event.type === "error") await exchange.end({ status: Number(event.status) || undefined });
  }

  function reading(sender: "agent" | "upstream", handle: (message: Fields, size: number) => Promise<void>) {
    const messagesIn = createMessageReader(sender);
    return async (bytes: Buffer) => {
      if (!isReadable) return;
      try {
        for (const message of await messagesIn(bytes))
          await handle(fields(JSON.parse(message.toString())), message.length);
      } catch (error) {
        giveUp(error);
      }
    };
  }

  return {
    fromAgent: reading("agent", onRequest),
    fromUpstream: reading("upstream", onEvent),
    end: async () => current?.exchange.end({ error: "the WebSocket closed" }),
  };
}

/** Returns a function that takes one side's bytes and gives the messages that they complete. */
function createMessageReader(sender: "agent" | "upstream"): (bytes: Buffer) => Promise<Buffer[]> {
  const { Receiver } = createRequire(import.meta.url)("ws") as { Receiver: Receiver };
  const receiver = new Receiver({ isServer: sender === "agent", maxPayload: MAX_BODY_BYTES });
  const messages: Buffer[] = [];
  let hasClosed = false;
  receiver.on("message", (message) => messages.push(message)).on("error", () => {});
  receiver.on("conclude", () => {
    hasClosed = true;
  });
  return (bytes) =>
    new Promise((resolve, reject) => {
      if (hasClosed) return resolve([]);
      // Frames are unmasked in place, so the decoder gets a copy.
      receiver.write(Buffer.from(bytes), (error) => (error ? reject(error) : resolve(messages.splice(0))));
    });
}
