// Redirects links from earlier starts of the viewer. Each start has a new token and port, since in between
// another user could take the port, catch an open page's token, or plant a script at that origin. Only the
// viewer's own user is redirected.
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
/** How many earlier starts are remembered. The viewer also listens on each one's port. */
const STARTS_KEPT = 50;

const startsSchema = z.array(
  z.object({ port: z.int().min(1).max(65_535).optional(), tokenHash: z.string() }),
);

export function earlierStarts(store: Store): z.infer<typeof startsSchema> {
  return attempt(() => startsSchema.parse(JSON.parse(store.cache.get(KEY) ?? ""))) ?? [];
}

/**
 * Saves this start's port and token hash. Failure is ignored, so that a read-only store can still be viewed.
 */
export function rememberStart(store: Store, port: number | undefined, token: string): void {
  const starts = [...earlierStarts(store).slice(1 - STARTS_KEPT), { port, tokenHash: sha256(token) }];
  attempt(() => store.cache.set(KEY, JSON.stringify(starts)));
}

/** Where a link with an earlier token leads, without the token. Undefined if it leads nowhere. */
export async function followEarlierLink(store: Store, token: string, socket: Socket, port: number) {
  const isEarlier = earlierStarts(store).some(({ tokenHash }) => tokenHash === sha256(token));
  if (!isEarlier || !(await isOwnConnection(socket).catch(() => false))) return undefined;
  // On the same port, redirect relatively, since the browser may reach it through a forwarded one.
  return socket.localPort === port ? "/" : `http://127.0.0.1:${port}/`;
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
