// The broker: a process in the offline namespaces that opens sockets for the recorder. A socket belongs to the
// namespace that made it, so one that is handed to the recorder joins the two networks.
import { createSocket } from "node:dgram";
import { createServer, type Socket } from "node:net";
import type { BrokerRequest } from "./namespace.js";
import { spliceTo } from "./splice.js";

process.on("disconnect", () => process.exit());
process.on("message", ({ id, action, endpoint }: BrokerRequest, connection) => {
  if (action === "connect") return connection && spliceTo(connection as Socket, endpoint);
  const { address, port } = endpoint;
  const socket =
    action === "listen" ? createServer().listen(port, address) : createSocket("udp4").bind(port, address);
  socket.on("error", () => process.send?.(id));
  socket.on("listening", () => process.send?.(id, socket, {}, () => socket.close()));
});
