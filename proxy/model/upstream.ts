import type { Agent, ClientRequest, IncomingMessage } from "node:http";
import { certificatesIn, clientFor, createAgent, proxyFor } from "../../util/outbound.js";

/** A request header from agents/preload, with the agent's proxy and certificate variables as JSON. */
export const NETWORK_HEADER = "x-proctor-network";
/**
 * A response header that tells agents/preload that the request did not get through, so it should go direct.
 */
export const UNREACHABLE_HEADER = "x-proctor-unreachable";

const HOP_BY_HOP =
  /^(connection|keep-alive|proxy-connection|proxy-authorization|te|transfer-encoding|upgrade|host|expect|x-proctor-network)$/i;

/** A message's headers in their order and spelling, without those that concern only one connection. */
export function endToEndHeaders({ rawHeaders }: IncomingMessage): string[] {
  return rawHeaders.filter((_, index) => !HOP_BY_HOP.test(rawHeaders[index - (index % 2)] ?? ""));
}

/** `rest` is what the agent added to the base URL: a path and perhaps a query. */
export function joinUrl(base: string, rest: string): URL {
  const url = new URL(base);
  const [path = "", ...query] = rest.split("?");
  url.pathname = url.pathname.replace(/\/$/, "") + path;
  url.search = [url.search.slice(1), query.join("?")].filter(Boolean).join("&");
  return url;
}

/** An upstream, with the variables that name the proxy and the certificates for it. */
export interface Destination {
  url: URL;
  env: NodeJS.ProcessEnv;
}

export interface Connections {
  request(destination: Destination, method: string | undefined, headers: string[]): ClientRequest;
  close(): void;
}

/** Kept-alive connections to upstreams, through the user's own `HTTPS_PROXY` unless `NO_PROXY` says not. */
export function createConnections(): Connections {
  const agents = new Map<string, Agent>();
  return {
    request({ url, env }, method, given) {
      const proxy = proxyFor(url, env);
      const key = `${url.protocol} ${proxy} ${certificatesIn(env)}`;
      const agent = agents.get(key) ?? createAgent(url, proxy, { keepAlive: true }, env);
      agents.set(key, agent);
      const request = clientFor(url).request(url, { method, agent });
      for (let index = 0; index < given.length; index += 2) {
        const [name = "", value = ""] = given.slice(index, index + 2);
        request.appendHeader(name, value);
      }
      return request;
    },
    close() {
      for (const agent of agents.values()) agent.destroy();
    },
  };
}
