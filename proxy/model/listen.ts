import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import type { Duplex } from "node:stream";

export interface Handlers {
  onRequest(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void>;
  onWebSocket(incoming: IncomingMessage, socket: Duplex): Promise<void>;
}

/** The start of an HTTP message. `headers` alternates names and values. */
export function headOf(firstLine: string, headers: string[]): Buffer {
  const lines = headers.map((text, index) => (index % 2 ? `${text}\r\n` : `${text}: `));
  return Buffer.from(`${firstLine}\r\n${lines.join("")}\r\n`, "latin1");
}

/** Serves on a free loopback port, with no time limit on any request. `screen` may end a new connection. */
export async function listenOnLoopback(
  { onRequest, onWebSocket }: Handlers,
  screen?: (socket: Socket) => void,
) {
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: 256 * 1024 });
  server.on("request", (incoming, outgoing) => onRequest(incoming, outgoing).catch(() => outgoing.destroy()));
  if (screen) server.on("connection", screen);
  const webSockets = new Set<Duplex>();

  server.on("upgrade", (incoming, socket, rest) => {
    socket.unshift(rest);
    if (incoming.headers.upgrade?.toLowerCase() === "websocket") {
      webSockets.add(socket.on("error", () => {}).on("close", () => webSockets.delete(socket)));
      return void onWebSocket(incoming, socket).catch(() => socket.destroy());
    }
    // Java's client offers an HTTP/2 upgrade on every request. Decline it by replaying the request without
    // that header.
    const { method, url, rawHeaders } = incoming;
    const headers = rawHeaders.filter(
      (_, index) => !/^upgrade$/i.test(rawHeaders[index - (index % 2)] ?? ""),
    );
    socket.unshift(headOf(`${method} ${url} HTTP/1.1`, headers));
    server.emit("connection", socket);
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
        for (const socket of webSockets) socket.destroy();
      }),
  };
}
