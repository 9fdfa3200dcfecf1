import http, { type ClientRequest, type IncomingMessage } from "node:http";
import { createRequire } from "node:module";
import { getProxyForUrl } from "proxy-from-env";

const HOP_BY_HOP =
  /^(connection|keep-alive|proxy-connection|proxy-authorization|te|transfer-encoding|upgrade|host|expect)$/i;
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

// TLS and the proxy agents load only when a request needs them, which keeps them out of start-up.
const require = createRequire(import.meta.url);
const https = (): typeof import("node:https") => require("node:https");
const tunnelling = (): typeof import("https-proxy-agent") => require("https-proxy-agent");
const plain = (): typeof import("http-proxy-agent") => require("http-proxy-agent");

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

function createAgent(secure: boolean, proxy: string): http.Agent {
  const options = { keepAlive: true };
  if (!proxy) return new (secure ? https() : http).Agent(options);
  return secure
    ? new (tunnelling().HttpsProxyAgent)(proxy, options)
    : new (plain().HttpProxyAgent)(proxy, options);
}

export interface Connections {
  request(url: URL, method: string | undefined, headers: string[]): ClientRequest;
  close(): void;
}

/** Kept-alive connections to upstreams, through the user's own `HTTPS_PROXY` unless `NO_PROXY` says not. */
export function createConnections(): Connections {
  const agents = new Map<string, http.Agent>();
  return {
    request(url, method, given) {
      const secure = url.protocol === "https:";
      const proxy = LOOPBACK.test(url.hostname) ? "" : getProxyForUrl(url.href);
      const key = `${url.protocol} ${proxy}`;
      const agent = agents.get(key) ?? createAgent(secure, proxy);
      agents.set(key, agent);
      const request = (secure ? https() : http).request(url, { method, agent });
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
