import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { ProctorError } from "../../util/error.js";
import type { ConversationSinks } from "../conversation-sink.js";
import { listenOnLoopback } from "./listen.js";
import type { Admit, Route, Service } from "./service.js";
import type { Steer } from "./steer.js";

export interface ModelProxy {
  /** A loopback base URL that stands for `upstream`. Its path cannot be guessed. */
  route(upstream: string, env?: NodeJS.ProcessEnv): string;
  /** Like `route`, for requests that give their upstream's origin as the next part of the path. */
  routeAny(admit: Admit): string;
  /**
   * Preloads the code that the first request needs. It is loaded lazily so that other commands start faster.
   */
  warmUp(): void;
  /** Stops the proxy. Replies that are still arriving are recorded as aborted. */
  close(): Promise<void>;
}

function checkUrl(base: string): void {
  if (/^https?:\/\//i.test(base) && URL.canParse(base)) return;
  throw new ProctorError(`The model's base URL must start with http:// or https://, but it is "${base}".`);
}

/** Forwards an agent's model traffic untouched, and reports the conversations in it to `sinks`. */
export async function startModelProxy(
  sinks: ConversationSinks,
  steer?: Steer,
  screen?: (socket: Socket) => void,
): Promise<ModelProxy> {
  const routes = new Map<string, Route>();
  let service: Promise<Service> | undefined;
  function load(): Promise<Service> {
    service ??= import("./service.js").then(({ createService }) => createService(routes, sinks, steer));
    return service;
  }

  const listener = await listenOnLoopback(
    {
      onRequest: async (incoming, outgoing) => (await load()).onRequest(incoming, outgoing),
      onWebSocket: async (incoming, socket) => (await load()).onWebSocket(incoming, socket),
    },
    screen,
  );

  function add(route: Route): string {
    const token = randomBytes(16).toString("hex");
    routes.set(token, route);
    return `${listener.url}/${token}`;
  }

  return {
    route(base, env = process.env) {
      checkUrl(base);
      // Keep a trailing `/v1` on our URL, since clients build their paths according to whether it is there.
      const [, upstream = base, version = ""] = /^([^?]*\/\/[^?]+?)(\/v1)\/?$/.exec(base) ?? [];
      return add({ upstream, env }) + version;
    },
    routeAny: (admit) => add({ admit }),
    warmUp: () => void load(),
    async close() {
      await listener.close();
      await (await service)?.finish();
    },
  };
}
