import { randomBytes } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { ProctorError } from "../../trajectory/error.js";
import type { Upstream } from "../agents/adapter.js";
import type { ConversationSinks } from "../conversation-sink.js";
import { createPlacement } from "./conversation/placement.js";
import { credentialsIn } from "./credentials.js";
import { listenOnLoopback, type NodeApp } from "./listen.js";
import { relay } from "./relay.js";
import { createConnections, joinUrl } from "./upstream.js";
import { copyBody, watch } from "./watch.js";
import { relaySocket } from "./websocket/relay.js";
import { watchSocket } from "./websocket/watch.js";

export interface ModelProxy {
  /** A loopback base URL that stands for `upstream`. Its path cannot be guessed. */
  route(upstream: Upstream): string;
  /** Stops the proxy. Replies that are still arriving are recorded as aborted. */
  close(): Promise<void>;
}

function checkUrl(base: string): void {
  if (/^https?:\/\//i.test(base) && URL.canParse(base)) return;
  throw new ProctorError(`The model's base URL must start with http:// or https://, but it is "${base}".`);
}

/** Forwards an agent's model traffic untouched, and reports the conversations in it to `sinks`. */
export async function startModelProxy(sinks: ConversationSinks): Promise<ModelProxy> {
  const routes = new Map<string, Upstream>();
  const connections = createConnections();
  const placement = createPlacement(sinks);
  const inFlight = new Set<Promise<void>>();
  const secrets = new Set<string>();

  /** Where a request is going. Its credentials are made known before anything is recorded. */
  function destinationOf({ url = "", headers }: IncomingMessage): URL | undefined {
    const [, token = "", rest = ""] = /^\/([^/?]+)(.*)$/.exec(url) ?? [];
    const upstream = routes.get(token);
    if (!upstream) return undefined;
    const base =
      typeof upstream === "string" ? upstream : upstream(new Headers(headers as Record<string, string>));
    const destination = joinUrl(base, rest);
    for (const secret of credentialsIn(headers, destination)) {
      if (!secrets.has(secret)) sinks.secret(secret);
      secrets.add(secret);
    }
    return destination;
  }

  function track(work: Promise<void>): Promise<void> {
    inFlight.add(work);
    return work.finally(() => inFlight.delete(work));
  }

  const app: NodeApp = new Hono();
  app.all("*", async (c) => {
    const { incoming, outgoing } = c.env;
    const url = destinationOf(incoming);
    if (!url) return c.text("This is Proctor's model proxy, and it has no such route.", 404);
    const relayed = { incoming, outgoing, url, body: copyBody(incoming) };
    await track(relay(connections, relayed, watch(placement, relayed)));
    return RESPONSE_ALREADY_SENT;
  });
  const listener = await listenOnLoopback(app, (incoming, socket) => {
    const url = destinationOf(incoming);
    if (!url) return void socket.destroy();
    track(
      relaySocket(connections, { incoming, socket, url }, () =>
        watchSocket(placement, url, incoming.headers),
      ),
    );
  });

  return {
    route(upstream) {
      if (typeof upstream === "string") checkUrl(upstream);
      const token = randomBytes(16).toString("hex");
      routes.set(token, upstream);
      return `${listener.url}/${token}`;
    },
    async close() {
      await listener.close();
      await Promise.all(inFlight);
      connections.close();
    },
  };
}
