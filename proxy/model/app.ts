import { getRequestListener, type HttpBindings } from "@hono/node-server";
import type { Hono } from "hono";
import type { Handlers } from "./listen.js";

export type NodeApp = Hono<{ Bindings: HttpBindings }>;

/** Serves an app whose handlers may read and write Node's own streams, leaving the globals alone. */
export function listenerOf(app: NodeApp): Handlers["onRequest"] {
  return getRequestListener(app.fetch, { overrideGlobalObjects: false, autoCleanupIncoming: false });
}
