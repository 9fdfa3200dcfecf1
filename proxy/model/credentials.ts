import type { IncomingHttpHeaders } from "node:http";

const CREDENTIAL = /(authorization|auth|key|token|secret|password|cookie|sig)$/i;
/** These end like a credential's name, but change with each request and protect nothing. */
const HARMLESS = /idempotency|websocket|cache/i;

/** The secrets in a request's headers and URL. */
export function credentialsIn(headers: IncomingHttpHeaders, url: URL): string[] {
  const named = [...Object.entries(headers), ...url.searchParams]
    .filter(([name]) => CREDENTIAL.test(name) && !HARMLESS.test(name))
    .map(([, value]) => String(value).replace(/^(Bearer|Basic|Token)\s+/i, ""));
  return [...named, url.password].filter(Boolean);
}
