import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { messageOf, ProctorError } from "../../util/error.js";
import { LOOPBACK } from "../../util/outbound.js";
import type { Address } from "./protocol.js";

/** The number is the protocol version, so that a worker never takes a job that it would misread. */
export const QUEUE_NAME = "proctor-2";

/** Fails at once if the server cannot be used. Later outages are reported, and waited out. */
export async function openQueue(url: string, onWarning?: (warning: string) => void) {
  if (!/^(redis|valkey)s?:\/\//.test(url) || !URL.canParse(url))
    throw new ProctorError("--queue takes a URL such as redis://127.0.0.1:6379, or rediss:// for TLS");
  // Messages name only the host, since the rest of the URL may hold a password.
  const { host, hostname, protocol, searchParams } = new URL(url);
  if (
    !/^(redis|valkey)s:/.test(protocol) &&
    hostname &&
    !LOOPBACK.test(hostname) &&
    !searchParams.has("plaintext")
  )
    throw new ProctorError(
      `The queue at ${host} would get its password and the coordinator's key in clear. Use rediss://, or on a network that you trust, end the URL with ?plaintext`,
    );
  const connection = new Redis(url.replace(/^valkey/, "redis"), {
    lazyConnect: true,
    maxRetriesPerRequest: null,
  });
  try {
    await new Promise((resolve, reject) => connection.on("error", reject).connect().then(resolve, reject));
  } catch (cause) {
    connection.disconnect();
    throw new ProctorError(`Cannot use the queue at ${host}: ${messageOf(cause)}`, { cause });
  }

  let lastProblem: string | undefined;
  function onError(error: unknown): void {
    if (messageOf(error) !== lastProblem) onWarning?.(`the queue at ${host}: ${messageOf(error)}`);
    lastProblem = messageOf(error);
  }
  const queue = new Queue<Address>(QUEUE_NAME, { connection });
  queue.on("error", onError);

  async function close(): Promise<void> {
    await queue.close();
    connection.disconnect();
  }
  return { queue, connection, onError, close };
}
