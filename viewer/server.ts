import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { openSearchIndex, type SearchIndex } from "../store/search.js";
import type { Store } from "../store/store.js";
import { codeOf, messageOf, ProctorError } from "../util/error.js";
import { createApp } from "./api/app.js";
import { earlierStarts, followEarlierLink, rememberStart } from "./api/earlier-links.js";
import { guard } from "./api/guard.js";
import type { Summarise } from "./api/leaderboard.js";

export interface ViewerOptions {
  store: Store;
  /** By default, a free one. */
  port?: number;
  /** Adds graders' own figures to the leaderboard: pass `scoreTables`. */
  summarise?: Summarise;
  /** @internal The run that the page is expected to open, which is read ahead. */
  firstRun?: string;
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
export async function startViewer({ store, port = 0, ...options }: ViewerOptions): Promise<Viewer> {
  const token = randomBytes(24).toString("hex");
  let searchIndex: SearchIndex | undefined;
  let taken = port;
  const access = guard(token, (earlier, socket) => followEarlierLink(store, earlier, socket, taken));
  function currentIndex(): SearchIndex {
    if (searchIndex && !searchIndex.isDeleted()) return searchIndex;
    searchIndex?.close();
    searchIndex = openSearchIndex(store);
    return searchIndex;
  }
  const app = createApp(store, access, currentIndex, options);
  const servers: Server[] = [];
  async function listen(on: number) {
    const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
    await once(server.listen(on, "127.0.0.1"), "listening");
    servers.push(server);
    return (server.address() as AddressInfo).port;
  }

  async function close() {
    const closed = servers.map((server) => once(server.close(), "close"));
    for (const server of servers) server.closeAllConnections();
    await Promise.all(closed);
    searchIndex?.close();
  }

  // Listen on the earlier ports first, so that the new free port cannot be one of them.
  const earlier = earlierStarts(store).flatMap((start) => start.port ?? []);
  await Promise.allSettled(earlier.filter((each) => each !== port).map(listen));
  try {
    taken = await listen(port);
  } catch (error) {
    await close();
    const cause =
      codeOf(error) === "EADDRINUSE" ? "it is in use. Choose another with --port" : messageOf(error);
    throw new ProctorError(`Cannot listen on port ${port}: ${cause}`, { cause: error });
  }
  // Do not remember a port that the user chose, so that it stays free for the next time they choose it.
  rememberStart(store, port ? undefined : taken, token);
  return { url: `http://127.0.0.1:${taken}/?token=${token}`, close };
}
