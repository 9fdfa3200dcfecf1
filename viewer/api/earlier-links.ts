// A token ends with its viewer. One that lasted could be caught by another user who listens on the port between
// two starts, since an open page goes on sending it. So an earlier token lets in only the viewer's own user.
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import type { Socket } from "node:net";
import { endianness } from "node:os";
import { promisify } from "node:util";
import { z } from "zod";
import type { Store } from "../../store/store.js";
import { sha256 } from "../../trajectory/ids.js";
import { attempt } from "../../util/attempt.js";

const KEY = "viewer";
const STARTS_KEPT = 1000;

const startsSchema = z.object({
  port: z.number().int().min(1).max(65_535).optional(),
  hashes: z.array(z.string()),
});

/** The port of the store's last viewer, and the hashes of the tokens so far. */
export function earlierStarts(store: Store): z.infer<typeof startsSchema> {
  return attempt(() => startsSchema.parse(JSON.parse(store.cache.get(KEY) ?? ""))) ?? { hashes: [] };
}

/** A store that cannot be written is still shown. */
export function rememberStart(store: Store, port: number, token: string): void {
  const hashes = [...earlierStarts(store).hashes, sha256(token)].slice(-STARTS_KEPT);
  attempt(() => store.cache.set(KEY, JSON.stringify({ port, hashes })));
}

export async function isOwnEarlierLink(store: Store, token: string, socket: Socket): Promise<boolean> {
  return earlierStarts(store).hashes.includes(sha256(token)) && isOwnConnection(socket).catch(() => false);
}

/** Whether the other end of a loopback connection is a socket of this process's user. */
async function isOwnConnection({ remoteAddress, remotePort = 0, localPort = 0 }: Socket): Promise<boolean> {
  if (remoteAddress !== "127.0.0.1") return false;
  const user = String(process.getuid?.());
  if (process.platform !== "linux") {
    const args = ["-nP", "-Fn", "-a", "-u", user, `-iTCP:${remotePort}`];
    const { stdout } = await promisify(execFile)("lsof", args, { timeout: 10_000 });
    return stdout.split("\n").includes(`n127.0.0.1:${remotePort}->127.0.0.1:${localPort}`);
  }
  const host = endianness() === "LE" ? "0100007F" : "7F000001";
  const end = (port: number) => `${host}:${port.toString(16).toUpperCase().padStart(4, "0")}`;
  return (await readFile("/proc/net/tcp", "utf8")).split("\n").some((line) => {
    const [, local, remote, state, , , , owner] = line.trim().split(/\s+/);
    // State 01 is an open connection. A closed one is listed as root's.
    return local === end(remotePort) && remote === end(localPort) && state === "01" && owner === user;
  });
}
