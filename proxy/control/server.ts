import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type Fields, isRecord } from "../../util/json.js";
import { makeTemporaryFolder, removeFolder } from "../../util/temporary.js";
import { type Piece, readLines } from "./lines.js";
import { CONTROL_VARIABLE, socketIn, tokenIn } from "./protocol.js";

const MAX_LINE_BYTES = 160 * 2 ** 20;
/** The shortest limit on a socket's path, which is that of macOS. */
const MAX_SOCKET_PATH = 103;

/** One connection. Messages arrive one at a time, in order. */
export interface ControlSession {
  message(body: unknown): Promise<void> | void;
  closed(): void;
}

/**
 * Maps each channel name to a function that opens a session. The agent can read the token and forge messages,
 * so a handler must validate them and never let them choose an event's kind or actor.
 */
export type ControlHandlers = Record<string, (about: unknown) => ControlSession>;

export interface Control {
  folder: string;
  /** For the agent's environment, so that `proctor mcp` and `proctor shell` join this run. */
  env: Record<string, string>;
  close(): Promise<void>;
}

/** The run's control endpoint: a Unix socket in a private folder under `scratch`. */
export async function startControl(scratch: string, handlers: ControlHandlers): Promise<Control> {
  const fits = Buffer.byteLength(socketIn(join(scratch, "control-XXXXXX"))) <= MAX_SOCKET_PATH;
  const folder = fits
    ? realpathSync(mkdtempSync(join(scratch, "control-")))
    : makeTemporaryFolder("proctor-control-", "/tmp");
  const token = randomBytes(24).toString("hex");
  writeFileSync(tokenIn(folder), token, { mode: 0o600 });

  const connections = new Map<Socket, Promise<void>>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const served = serve(socket, token, handlers).finally(() => connections.delete(socket));
    connections.set(socket, served);
  });
  await once(server.listen(socketIn(folder)), "listening");

  return {
    folder,
    env: { [CONTROL_VARIABLE]: folder },
    async close() {
      // Two turns of the event loop include one poll, which reads what has already been sent.
      await setImmediate();
      await setImmediate();
      server.close();
      for (const socket of connections.keys()) socket.destroy();
      await Promise.all(connections.values());
      removeFolder(folder);
    },
  };
}

async function serve(socket: Socket, token: string, handlers: ControlHandlers): Promise<void> {
  let session: ControlSession | undefined;

  function greet({ token: offered, channel, about }: Fields): void {
    if (!isToken(offered, token) || !Object.hasOwn(handlers, String(channel))) throw new Error("Refused");
    session = handlers[String(channel)]?.(about);
  }

  async function take({ bytes, whole }: Piece): Promise<void> {
    const line: unknown = whole ? JSON.parse(bytes.toString()) : undefined;
    if (!isRecord(line)) throw new Error("Not a message");
    const isAwaited = !session || line.wait;
    await (session ? session.message(line.body) : greet(line));
    if (isAwaited) socket.write("\n");
  }

  try {
    await readLines(socket, MAX_LINE_BYTES, take);
  } catch {
    // A peer that breaks the protocol or vanishes loses its connection, and the run goes on.
  } finally {
    socket.destroy();
    session?.closed();
  }
}

function isToken(offered: unknown, token: string): boolean {
  const bytes = Buffer.from(String(offered));
  return bytes.length === token.length && timingSafeEqual(bytes, Buffer.from(token));
}
