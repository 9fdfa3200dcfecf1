import type { Agent, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { fetchWithinOrigin, unfollowedRedirect } from "@modelcontextprotocol/sdk/shared/transport.js";
import { certificatesIn, clientFor, createAgent, proxyFor, responseTo } from "../../util/outbound.js";

/** Network options for reaching an HTTP MCP server. */
export interface Way {
  /** Whether a redirect may lead to this URL. */
  mayReach?(url: URL): boolean;
  /** The variables that name the proxy and the certificates, if not this process's. */
  env?: NodeJS.ProcessEnv;
}

export interface UpstreamRequest extends Way {
  method?: string;
  headers: OutgoingHttpHeaders;
  body?: string | Buffer;
  signal?: AbortSignal;
}

export interface UpstreamAnswer {
  response: IncomingMessage;
  /** The URL that answered, after redirects. */
  url: URL;
  /** Why the status is no success, in words. */
  refusal?: string;
}

const agents = new Map<string, Agent>();

/**
 * Sends a request, and follows redirects by the SDK's rule: within the server's origin, so that no credential
 * leaves it. The SDK sees only the status and the location, since `fetch` would change headers and bytes.
 */
export async function requestUpstream(first: URL, request: UpstreamRequest): Promise<UpstreamAnswer> {
  const hops: UpstreamAnswer[] = [];
  const head = await fetchWithinOrigin(async (target) => {
    hops.at(-1)?.response.resume();
    const url = new URL(target);
    if (request.mayReach?.(url) === false)
      throw new Error(`it redirects to ${url.origin}, which is not allowed`);
    const response = await send(url, request);
    hops.push({ response, url });
    const { statusCode = 0, headers } = response;
    if (!isRedirect(statusCode) || !headers.location) return new Response();
    return new Response(null, { status: statusCode, headers: { location: headers.location } });
  })(first, { method: request.method });

  const { response, url } = hops.at(-1) as UpstreamAnswer;
  const { statusCode = 0, statusMessage } = response;
  if (statusCode < 300) return { response, url };
  const answered = `${url.origin} answered ${statusCode} ${statusMessage}`;
  return { response, url, refusal: [answered, unfollowedRedirect(head, url)].filter(Boolean).join(". ") };
}

export const isRedirect = (status = 0) => status >= 300 && status < 400;

/** There is no time limit, because a stream of events may be quiet for hours. */
function send(
  url: URL,
  { method, headers, body, signal, env = process.env }: UpstreamRequest,
): Promise<IncomingMessage> {
  // A proxy would send the request, and any credential in it, to wherever a foreign Host header points.
  const proxy = headers.host === undefined ? proxyFor(url, env) : "";
  const key = JSON.stringify([url.protocol, proxy, certificatesIn(env)]);
  const agent =
    agents.get(key) ?? createAgent(url, proxy, { keepAlive: !proxy, timeout: proxy ? 0 : 5000 }, env);
  agents.set(key, agent);
  return responseTo(clientFor(url).request(url, { method, headers, signal, agent }).end(body));
}
