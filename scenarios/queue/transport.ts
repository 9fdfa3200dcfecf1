// How a worker reaches its coordinator: HTTP over TLS, with the coordinator's token as a pre-shared key. That needs
// no certificate, and each end proves to the other that it has the token.
import { once } from "node:events";
import { createServer as createPlainServer, type IncomingMessage, type RequestListener } from "node:http";
import { createServer, request } from "node:https";
import { buffer } from "node:stream/consumers";
import type { Address } from "./protocol.js";

/** TLS 1.3 would also let a server answer with a certificate, in place of the key. */
const KEY_ONLY = { ciphers: "ECDHE-PSK-CHACHA20-POLY1305", maxVersion: "TLSv1.2" } as const;
const SILENCE_MS = 300_000;

/** An `https` address is that of the user's own proxy, which has a certificate and forwards plain HTTP. */
const isBehindProxy = (url: string) => url.startsWith("https:");

/** `advertise` is the URL that the user gave, if any. */
export function createTaskServer(token: string, advertise: string | undefined, listener: RequestListener) {
  return isBehindProxy(advertise ?? "")
    ? createPlainServer({ requestTimeout: 0 }, listener)
    : createServer({ ...KEY_ONLY, requestTimeout: 0, pskCallback: () => Buffer.from(token) }, listener);
}

/** Fetches a task, or with `answer` posts its answer. */
export async function callCoordinator(
  { url, token }: Address,
  task: string,
  { answer, signal }: { answer?: FormData; signal?: AbortSignal } = {},
): Promise<Response> {
  const encoded = new Response(answer);
  const body = Buffer.from(await encoded.arrayBuffer());
  const target = new URL(`${url}/tasks/${task}`);
  const sent = request(target.href.replace(/^http:/, "https:"), {
    method: answer ? "POST" : "GET",
    headers: { ...Object.fromEntries(encoded.headers), authorization: `Bearer ${token}` },
    agent: false,
    timeout: SILENCE_MS,
    signal,
    ...(!isBehindProxy(url) && {
      ...KEY_ONLY,
      port: target.port || 80,
      pskCallback: () => ({ identity: "worker", psk: Buffer.from(token) }),
      checkServerIdentity: () => undefined,
    }),
  });
  // Ignore later errors on the request, since the reply's stream reports them too.
  sent.on("error", () => {}).on("timeout", () => sent.destroy(new Error("it is silent")));
  const [reply] = (await once(sent.end(body), "response")) as [IncomingMessage];
  const bytes = await buffer(reply);
  return new Response(bytes.length > 0 ? bytes : null, {
    status: reply.statusCode,
    headers: { "content-type": reply.headers["content-type"] ?? "" },
  });
}
