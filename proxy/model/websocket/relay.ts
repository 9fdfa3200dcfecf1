import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { unreachable } from "../../../util/outbound.js";
import { headOf } from "../listen.js";
import { type Connections, type Destination, endToEndHeaders } from "../upstream.js";
import type { SocketWatcher } from "./watch.js";

const UPGRADE = ["Connection", "Upgrade", "Upgrade", "websocket"];

const statusLine = ({ statusCode, statusMessage }: IncomingMessage) =>
  `HTTP/1.1 ${statusCode} ${statusMessage}`;

async function carry(from: Duplex, to: Duplex, see: (bytes: Buffer) => Promise<void>): Promise<void> {
  try {
    for await (const bytes of from) {
      await see(bytes);
      await new Promise((resolve) => to.write(bytes, resolve));
    }
  } catch {
    // A broken connection ends the other side just as a closed one does.
  }
  to.destroy();
}

/** Forwards a WebSocket byte for byte. A refusal, such as the 426 that sends Codex to HTTP, is passed on. */
export async function relaySocket(
  connections: Connections,
  { incoming, socket, url, env }: Destination & { incoming: IncomingMessage; socket: Duplex },
  watch: () => SocketWatcher,
): Promise<void> {
  const request = connections.request({ url, env }, "GET", [...endToEndHeaders(incoming), ...UPGRADE]);
  // Drop the client's offer of compression, so that each frame can be read as it passes.
  request.removeHeader("sec-websocket-extensions");
  socket.on("close", () => request.destroy());
  try {
    const [response, upstream] = await new Promise<[IncomingMessage, Duplex?]>((resolve, reject) => {
      request.on("upgrade", (accepted, opened, head) => {
        opened.on("error", () => {}).unshift(head);
        resolve([accepted, opened]);
      });
      request
        .on("response", (refused) => resolve([refused]))
        .on("error", reject)
        .end();
    });
    const connection = upstream ? UPGRADE : ["Connection", "close"];
    socket.write(headOf(statusLine(response), [...endToEndHeaders(response), ...connection]));
    if (!upstream) return await pipeline(response, socket).catch(() => {});

    const watcher = watch();
    await Promise.all([
      carry(socket, upstream, watcher.fromAgent),
      carry(upstream, socket, watcher.fromUpstream),
    ]);
    await watcher.end();
  } catch (error) {
    socket.write(headOf("HTTP/1.1 502 Bad Gateway", ["Connection", "close"]));
    socket.end(unreachable(url, error));
  }
}
