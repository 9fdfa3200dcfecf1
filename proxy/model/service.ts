import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { wireFormatOf } from "../../formats/wire/list.js";
import { fields, parseIfJson } from "../../util/json.js";
import type { ConversationSinks } from "../conversation-sink.js";
import { createPlacement } from "./conversation/placement.js";
import type { Handlers } from "./listen.js";
import { ABORTED, type Relayed, relay } from "./relay.js";
import { copyBody, createRequestParser } from "./request-body.js";
import type { Steer } from "./steer.js";
import {
  createConnections,
  type Destination,
  joinUrl,
  NETWORK_HEADER,
  UNREACHABLE_HEADER,
} from "./upstream.js";
import { watch } from "./watch.js";
import { relaySocket } from "./websocket/relay.js";
import { watchSocket } from "./websocket/watch.js";

const CREDENTIAL = /(authorization|auth|key|token|secret|password|cookie|sig)$/i;
/** These end like a credential's name, but change with each request and protect nothing. */
const HARMLESS = /idempotency|websocket|cache/i;

const NO_ROUTE = "This is Proctor's model proxy, and it has no such route.";

/** Checks a destination that a request names for itself. Returns where to send it, or undefined to refuse. */
export type Admit = (named: Destination) => Destination | undefined;

/**
 * Where a proxy path leads: one upstream, with the proxy and certificates in `env`, or any that `admit`
 * allows.
 */
export type Route = { upstream: string; env: NodeJS.ProcessEnv } | { admit: Admit };

export interface Service extends Handlers {
  /** Waits until every exchange is in the record. Their connections must have been closed. */
  finish(): Promise<void>;
}

/** The original destination of a request that a preload module diverted, read from its path and a header. */
function namedDestination(rest: string, network: unknown, admit: Admit): Destination | undefined {
  const [, origin = "", path = ""] = /^\/([^/]+)(.*)$/.exec(rest) ?? [];
  const address = decodeURIComponent(origin) + path;
  if (!/^https?:/.test(address) || !URL.canParse(address)) return undefined;
  const url = new URL(address);
  const env = fields(parseIfJson(decodeURIComponent(String(network)))) as NodeJS.ProcessEnv;
  return wireFormatOf(url.pathname) && admit({ url, env });
}

/** Forwards and records the requests that arrive under the routes' secret paths. */
export function createService(
  routes: ReadonlyMap<string, Route>,
  sinks: ConversationSinks,
  steer?: Steer,
): Service {
  const connections = createConnections();
  const placement = createPlacement(sinks);
  const parse = createRequestParser();
  const inFlight = new Set<Promise<void>>();
  const secrets = new Set<string>();

  /**
   * Finds a request's destination, and registers its credentials for redaction before anything is recorded.
   */
  function destinationOf({ url = "", headers }: IncomingMessage): Destination | undefined {
    const [, token = "", rest = ""] = /^\/([^/?]+)(.*)$/.exec(url) ?? [];
    const route = routes.get(token);
    if (!route) return undefined;
    const destination =
      "upstream" in route
        ? { url: joinUrl(route.upstream, rest), env: route.env }
        : namedDestination(rest, headers[NETWORK_HEADER], route.admit);
    if (!destination) return undefined;
    for (const secret of credentialsIn(headers, destination.url)) {
      if (!secrets.has(secret)) sinks.secret(secret);
      secrets.add(secret);
    }
    return destination;
  }

  function track(work: Promise<void>): Promise<void> {
    const tracked = work.finally(() => inFlight.delete(tracked));
    inFlight.add(tracked);
    return tracked;
  }

  async function onRequest(incoming: IncomingMessage, outgoing: ServerResponse) {
    // The agent may have given up while the service was loading.
    if (outgoing.destroyed) return;
    const destination = destinationOf(incoming);
    if (!destination)
      return void outgoing
        .writeHead(404, { "content-type": "text/plain", [UNREACHABLE_HEADER]: "1" })
        .end(NO_ROUTE);
    const relayed = { incoming, outgoing, ...destination, body: copyBody(incoming) };
    await track(
      steer ? relaySteered(relayed, steer) : relay(connections, relayed, watch(placement, parse, relayed)),
    );
  }

  async function relaySteered(given: Relayed, steer: Steer): Promise<void> {
    const { headers, method } = given.incoming;
    const { pathname: path, search } = given.url;
    const isKnown = method === "POST" && wireFormatOf(path) !== undefined;
    const asked = isKnown ? await parse(await given.body, headers["content-encoding"]) : undefined;
    const { answerAt, body = asked, ready } = steer({ path, headers, body: asked });
    const whole = body && Buffer.from(JSON.stringify(body));
    const relayed = {
      ...given,
      ...(answerAt && { url: joinUrl(answerAt, path + search), env: {} }),
      ...(whole && { whole, body: Promise.resolve([whole]) }),
    };
    const watcher = watch(placement, parse, relayed);
    if (!given.outgoing.destroyed)
      await Promise.race([ready, new Promise((resolve) => given.outgoing.once("close", resolve))]);
    await (given.outgoing.destroyed ? watcher.end(ABORTED) : relay(connections, relayed, watcher));
  }

  async function onWebSocket(incoming: IncomingMessage, socket: Duplex) {
    const destination = destinationOf(incoming);
    if (!destination || steer || socket.destroyed) return void socket.destroy();
    await track(
      relaySocket(connections, { incoming, socket, ...destination }, () =>
        watchSocket(placement, destination.url, incoming.headers),
      ),
    );
  }

  return {
    onRequest,
    onWebSocket,
    async finish() {
      await Promise.allSettled(inFlight);
      connections.close();
    },
  };
}

/** The secrets in a request's headers and URL. */
function credentialsIn(headers: IncomingHttpHeaders, url: URL): string[] {
  const named = [...Object.entries(headers), ...url.searchParams]
    .filter(([name]) => CREDENTIAL.test(name) && !HARMLESS.test(name))
    .map(([, value]) => String(value).replace(/^(Bearer|Basic|Token)\s+/i, ""));
  return [...named, url.password].filter(Boolean);
}
