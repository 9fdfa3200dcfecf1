import { once } from "node:events";
import { closeSync, mkdtempSync, openSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { ProctorError } from "../../../util/error.js";
import type { CaptureOptions, Launched } from "../capture.js";

export interface Connection {
  socket: Socket;
  /** The tracer's own folder. */
  folder: string;
  /** The tracer's watchdog, which lives until the run is closed or the tracer dies. */
  watchdog: Launched;
}

/** Launches the tracer and waits for it to call back. The socket is gone before the agent starts. */
export async function connectTracer(tracer: string[], options: CaptureOptions): Promise<Connection> {
  const { scratch, launcher, command, cwd, env } = options;
  const folder = mkdtempSync(join(scratch, "tracer-"));
  // Going through a descriptor lifts the limit on the length of a socket's path.
  const descriptor = openSync(folder, "r");
  const server = createServer();
  server.maxConnections = 1;
  try {
    await once(server.listen({ path: `/proc/self/fd/${descriptor}/socket`, exclusive: true }), "listening");
    const watchdog = launcher.launch([...tracer, folder, ...command], { cwd, env });
    const connected = once(server, "connection").then(([socket]) => socket as Socket);
    const socket = await Promise.race([connected, watchdog.exited.then(() => undefined)]);
    if (!socket) throw new ProctorError("The tracer ended before it could start the command.");
    return { socket, folder, watchdog };
  } finally {
    server.close();
    closeSync(descriptor);
  }
}
