import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { connect } from "node:net";
import { CONTROL_VARIABLE, type Envelope, type Greeting, socketIn, tokenIn } from "./protocol.js";

const MAX_UNSENT_BYTES = 2 ** 20;

/**
 * A connection to the recorder. After the run ends, messages are dropped and no method blocks, so that
 * processes which the agent left running keep working.
 */
export interface ControlClient {
  /**
   * Sends a message without waiting. Returns a promise to wait for only if the recorder has fallen behind.
   */
  tell(body: unknown): Promise<void> | undefined;
  /** Resolves when the recorder has dealt with the message. */
  ask(body: unknown): Promise<void>;
  close(): Promise<void>;
}

/** Connects to a run's control folder. Undefined if that run is over or refuses. */
export async function joinControl(
  folder: string,
  channel: string,
  about: unknown,
): Promise<ControlClient | undefined> {
  const token = await readFile(tokenIn(folder), "utf8").catch(() => undefined);
  if (token === undefined) return undefined;

  const waiting: (() => void)[] = [];
  const release = (count: number) => {
    for (const resolve of waiting.splice(0, count)) resolve();
  };
  // Each acknowledgement is one byte, so it is enough to count bytes, without a stream.
  const onread = {
    buffer: Buffer.alloc(256),
    callback(count: number) {
      release(count);
      return true;
    },
  };
  const socket = connect({ path: socketIn(folder), onread }).on("error", () => {});
  const closed = new Promise<void>((resolve) => socket.on("close", () => resolve()));
  closed.then(() => release(waiting.length));

  const send = (line: Greeting | Envelope) => socket.writable && socket.write(`${JSON.stringify(line)}\n`);
  function sendAndWait(line: Greeting | Envelope): Promise<void> {
    if (!socket.writable) return Promise.resolve();
    send(line);
    return new Promise((resolve) => waiting.push(resolve));
  }

  await sendAndWait({ token, channel, about });
  if (socket.destroyed) return undefined;
  return {
    tell(body) {
      if (socket.writableLength > MAX_UNSENT_BYTES) return sendAndWait({ body, wait: true });
      send({ body });
    },
    ask: (body) => sendAndWait({ body, wait: true }),
    close() {
      socket.end();
      return closed;
    },
  };
}

/** The control folder of the run that this process is inside, if that run is still being recorded. */
export async function surroundingRun(folder = process.env[CONTROL_VARIABLE]): Promise<string | undefined> {
  if (!folder) return undefined;
  const socket = connect(socketIn(folder));
  const answered = await once(socket, "connect").then(Boolean, () => false);
  socket.destroy();
  return answered ? folder : undefined;
}
