import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { canTellOwners, isFromThisUser } from "../../util/connection-owner.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { type ClosableWiretap, createHttpSessions } from "./http-sessions.js";

const LOCAL = /^(https?:\/\/)?(localhost|127\.0\.0\.1)(:\d+)?$/;

/** Offers an HTTP server on a loopback port and prints the URL to use, until SIGINT or SIGTERM. */
export async function serveHttp(
  { url, headers }: { url: URL; headers: Record<string, string> },
  port: number,
  openWiretap: () => Promise<ClosableWiretap>,
): Promise<void> {
  // The relay may add credentials to each request, so other users and web pages must not be able to use it.
  const addsCredentials =
    Object.keys(headers).length > 0 || Boolean(url.username || url.password || url.search);
  if (addsCredentials && !canTellOwners())
    throw new ProctorError(
      "Here other users could send requests through the port with your --header or the URL's credentials. Leave out --port, or have the client send them",
    );
  const sessions = createHttpSessions(openWiretap);
  const front = createServer({ requestTimeout: 0 }, (incoming, outgoing) => {
    const { host = "", origin = host } = incoming.headers;
    if (addsCredentials && !(LOCAL.test(host) && LOCAL.test(origin)))
      return void outgoing.writeHead(403).end();
    const [path = "", query] = (incoming.url ?? "").split(/(?=\?)/, 2);
    const upstream = new URL(url);
    upstream.pathname = path;
    if (query || path !== url.pathname) upstream.search = query ?? "";
    Object.assign(incoming.headers, headers);
    sessions.relay(incoming, outgoing, upstream);
  });
  if (addsCredentials) front.on("connection", (socket) => isFromThisUser(socket) || socket.destroy());
  await once(front.listen(port, "127.0.0.1"), "listening").catch((cause) => {
    throw new ProctorError(`Cannot listen on port ${port}: ${messageOf(cause)}`, { cause });
  });
  const stopped = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  console.log(`http://127.0.0.1:${(front.address() as AddressInfo).port}${url.pathname}`);

  await stopped;
  front.close().closeAllConnections();
  await sessions.end();
}
