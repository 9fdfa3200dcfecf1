import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { openSearchIndex, type SearchIndex } from "../store/search.js";
import type { Store } from "../store/store.js";
import { codeOf, messageOf, ProctorError } from "../util/error.js";
import { createApp } from "./api/app.js";
import { earlierStarts, rememberStart } from "./api/earlier-links.js";
import type { Summarise } from "./api/leaderboard.js";

export interface ViewerOptions {
  store: Store;
  /** By default, that of the store's last viewer, so that its links still open. If that is taken, a free one. */
  port?: number;
  /** Adds graders' own figures to the leaderboard: pass `scoreTables`. */
  summarise?: Summarise;
}

export interface Viewer {
  /** Holds the token: whoever has it can read the store and record decisions. */
  url: string;
  close(): Promise<void>;
}

/**
 * Serves the viewer on loopback.
 *
 * @example
 * const viewer = await startViewer({ store: openStore() });
 * console.log(viewer.url);
 */
export async function startViewer({ store, port, summarise }: ViewerOptions): Promise<Viewer> {
  const token = randomBytes(24).toString("hex");
  let searchIndex: SearchIndex | undefined;
  const app = createApp(store, token, () => (searchIndex ??= openSearchIndex(store)), summarise);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const listen = (on: number) => once(server.listen(on, "127.0.0.1"), "listening");
  const usual = earlierStarts(store).port;
  try {
    await (port === undefined ? listen(usual ?? 0).catch(() => listen(0)) : listen(port));
  } catch (error) {
    const cause =
      codeOf(error) === "EADDRINUSE" ? "it is in use. Choose another with --port" : messageOf(error);
    throw new ProctorError(`Cannot listen on port ${port ?? 0}: ${cause}`, { cause: error });
  }
  const taken = (server.address() as AddressInfo).port;
  // A second viewer beside the first must not move the port that the links name.
  rememberStart(store, port || usual || taken, token);
  return {
    url: `http://127.0.0.1:${taken}/?token=${token}`,
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
      searchIndex?.close();
    },
  };
}
