import type { IncomingMessage, ServerResponse } from "node:http";
import { PassThrough } from "node:stream";
import { codeOf } from "../../util/error.js";
import { responseTo, unreachable } from "../../util/outbound.js";
import { write } from "../../util/write.js";
import { MAX_BODY_BYTES } from "./decompress.js";
import { type Connections, type Destination, endToEndHeaders, UNREACHABLE_HEADER } from "./upstream.js";

/** Sees a response before the agent does. Each chunk is forwarded when its promise resolves. */
export interface Watcher {
  response(response: IncomingMessage): Promise<void>;
  chunk(bytes: Buffer): Promise<void>;
  /** `error` says why the response is missing or incomplete. A second call changes nothing. */
  end(error?: string): Promise<void>;
}

export interface Relayed extends Destination {
  incoming: IncomingMessage;
  outgoing: ServerResponse;
  /** A copy of the request's body. It rejects when there is none to be had. */
  body: Promise<Buffer[]>;
  /** Set when the body has been read already: what to send, not compressed. */
  whole?: Buffer;
}

export const ABORTED = "aborted by the agent";

async function send(
  connections: Connections,
  { incoming, outgoing, body, whole, ...destination }: Relayed,
): Promise<IncomingMessage> {
  function open() {
    const request = connections.request(destination, incoming.method, endToEndHeaders(incoming));
    if (whole) request.setHeader("content-length", whole.length).removeHeader("content-encoding");
    outgoing.on("close", () => outgoing.writableFinished || request.destroy());
    return request;
  }
  const request = open();
  // Buffer the body while the upstream connects, so that it is complete for the record if the agent aborts.
  const waiting = new PassThrough({ writableHighWaterMark: MAX_BODY_BYTES });
  (whole ? waiting.end(whole) : incoming.pipe(waiting)).pipe(request);
  // After an early answer or an error, the rest of the body has nowhere to go.
  const drain = () => waiting.unpipe(request).resume();
  try {
    const response = await responseTo(request);
    if (Number(response.statusCode) >= 400 && !request.writableFinished) {
      drain();
      response.on("end", () => request.destroy());
    }
    return response;
  } catch (error) {
    drain();
    // The upstream closed an idle connection just as it was taken up again.
    const wasStale = request.reusedSocket && ["ECONNRESET", "EPIPE"].includes(codeOf(error) ?? "");
    if (!wasStale || outgoing.destroyed) throw error;
    const bytes = Buffer.concat(await body);
    return responseTo(open().end(bytes));
  }
}

/** Answers 502, with an error body that the clients of every wire format can display. */
function badGateway(outgoing: ServerResponse, message: string): void {
  outgoing.writeHead(502, { "content-type": "application/json", [UNREACHABLE_HEADER]: "1" });
  outgoing.end(JSON.stringify({ type: "error", error: { type: "api_error", code: 502, message } }));
}

async function pass(response: IncomingMessage, outgoing: ServerResponse, watcher: Watcher): Promise<void> {
  // Buffer the bytes here, since Node drops a response's unread data when its connection breaks.
  const arrived = response.pipe(new PassThrough({ highWaterMark: 1024 * 1024 }));
  response.on("error", () => {}).on("close", () => arrived.end());
  outgoing.sendDate = false;
  outgoing.writeHead(Number(response.statusCode), response.statusMessage, endToEndHeaders(response));
  // Headers leave with the first chunk if it came with them, and otherwise on their own.
  const flushing = setImmediate(() => outgoing.flushHeaders());
  await watcher.response(response);

  let remaining = Number(response.headers["content-length"]);
  for await (const chunk of arrived) {
    if (outgoing.destroyed) break;
    await watcher.chunk(chunk);
    remaining -= chunk.length;
    // Finish the record before sending the last byte: with a known length, the agent acts on it at once.
    if (remaining === 0) await watcher.end();
    clearImmediate(flushing);
    await write(outgoing, chunk);
  }
  clearImmediate(flushing);
  if (outgoing.destroyed) return watcher.end(ABORTED);
  await watcher.end(response.complete ? undefined : "the upstream closed the connection early");
  // A broken response has to look broken to the agent too.
  if (response.complete) outgoing.end();
  else outgoing.socket?.destroySoon();
}

/** Forwards one request and its response, byte for byte and as they arrive. */
export async function relay(connections: Connections, relayed: Relayed, watcher: Watcher): Promise<void> {
  const { outgoing, url } = relayed;
  try {
    await pass(await send(connections, relayed), outgoing, watcher);
  } catch (error) {
    const message = unreachable(url, error);
    await watcher.end(outgoing.destroyed ? ABORTED : message);
    if (outgoing.headersSent) outgoing.destroy();
    else badGateway(outgoing, message);
  }
}
