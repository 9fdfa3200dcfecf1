import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { Transform } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../../util/error.js";
import { createBodyReader, hasEvents } from "./http-body.js";
import { isRedirect, requestUpstream, type Way } from "./http-request.js";
import { requestIdsIn, type Side, type Wiretap } from "./wiretap.js";

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/;
const LOCAL_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/** Relays one request of the Streamable HTTP transport, and its response, byte for byte. */
export async function relayHttp(
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  upstream: URL,
  wiretap: Wiretap,
  way?: Way,
): Promise<void> {
  const { host = "", "accept-encoding": _, ...headers } = endToEnd(incoming.headers);
  // Keep a non-local Host header, so that the server's own check for DNS rebinding still works.
  if (!LOCAL_HOST.test(host)) headers.host = host;
  if (headers.origin === `http://${host}` && LOCAL_HOST.test(host)) headers.origin = upstream.origin;

  const clientLeft = new AbortController();
  outgoing.on("close", () => outgoing.writableFinished || clientLeft.abort());
  // Read whole, because a redirect needs it again.
  const body = await pipeline(incoming, tapBody("client", incoming.headers, wiretap), buffer);

  try {
    const request = { method: incoming.method, headers, body, signal: clientLeft.signal, ...way };
    const { response, url, refusal } = await requestUpstream(upstream, request);
    const answered = endToEnd(response.headers);
    const { location } = answered;
    if (isRedirect(response.statusCode) && location && URL.canParse(location, url.href)) {
      // Whether to follow it is up to the client, as it would be without the relay.
      answered.location = new URL(location, url).href;
      wiretap.missed(`a request was redirected to ${new URL(location, url).origin}`);
    }
    outgoing.writeHead(response.statusCode ?? 502, response.statusMessage, answered);
    if (!response.complete) outgoing.flushHeaders();
    await pipeline(response, tapBody("server", response.headers, wiretap), outgoing);
    // An HTTP error seldom carries the request's id, so record an error response for each request in the
    // body.
    if (refusal && !isRedirect(response.statusCode))
      for (const id of requestIdsIn(body.toString())) await wiretap.message("server", errorText(id, refusal));
  } catch (error) {
    if (clientLeft.signal.aborted) return;
    const message = `the connection to ${upstream.origin} failed: ${messageOf(error)}`;
    wiretap.failed(message);
    if (outgoing.headersSent) return;
    outgoing.writeHead(502, { "content-type": "application/json" }).end(errorText(null, message));
  }
}

/**
 * A JSON-RPC error. The code is a literal, because importing it would load the SDK's schemas on every run.
 */
function errorText(id: unknown, message: string): string {
  const code: ErrorCode.ConnectionClosed = -32000;
  return JSON.stringify({ jsonrpc: "2.0", id, error: { code, message } });
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

/** Passes a body on unchanged. The chunk that completes a message waits until the wiretap has seen it. */
function tapBody(from: Side, headers: IncomingHttpHeaders, wiretap: Wiretap): Transform {
  const reader = createBodyReader(headers, wiretap.missed);
  const streams = hasEvents(headers);
  let last: Buffer | undefined;
  async function show(texts: string[]): Promise<void> {
    for (const text of texts) await wiretap.message(from, text);
  }
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const ready = streams ? chunk : last;
      if (!streams) last = chunk;
      show(reader.push(chunk)).then(() => done(null, ready), done);
    },
    flush(done) {
      show(reader.end()).then(() => done(null, last), done);
    },
  });
}
