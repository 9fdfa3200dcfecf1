// Lives in the offline namespaces and does there what the recorder asks. A socket belongs to the namespace
// that made it, so one that is handed to the recorder joins the two networks.
import { createSocket } from "node:dgram";
import { createServer, type Socket } from "node:net";
import type { KeeperRequest } from "./namespace.js";
import { spliceTo } from "./splice.js";

process.on("disconnect", () => process.exit());
process.on("message", ({ id, action, endpoint }: KeeperRequest, connection) => {
  if (action === "connect") return connection && spliceTo(connection as Socket, endpoint);
  const { address, port } = endpoint;
  const socket =
    action === "listen" ? createServer().listen(port, address) : createSocket("udp4").bind(port, address);
  socket.on("error", () => process.send?.(id));
  socket.on("listening", () => process.send?.(id, socket, {}, () => socket.close()));
});
