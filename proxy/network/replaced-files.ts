import { realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../util/attempt.js";
import { relativeTo } from "../../util/paths.js";
import { unixSocketPaths } from "./listeners.js";

export const RESOLVER = { address: "127.0.0.1", port: 53 };

/** Container engines' sockets, listed by name because /proc/net/unix omits those mounted into a container. */
const HANDED_IN = ["/run/docker.sock", "/var/run/docker.sock", "/run/containerd/containerd.sock"];
/** Sockets that only look up users and groups, and so can stay open. */
const HARMLESS = ["/run/systemd/userdb", "/var/lib/sss/pipes"];

/**
 * The files that offline mode replaces. A network namespace leaves Unix sockets alone, and a container engine,
 * an SSH master or the system's resolver would carry traffic out, so each is replaced unless it is under `kept`.
 */
export async function filesToReplace(scratch: string, kept: string[]): Promise<Map<string, string>> {
  const resolverSettings = join(scratch, "resolv.conf");
  writeFileSync(resolverSettings, `nameserver ${RESOLVER.address}\n`, { mode: 0o644 });

  const sockets = await socketsOfThisMachine([scratch, ...kept]);
  return new Map([
    ["/etc/resolv.conf", resolverSettings],
    ...sockets.map((path) => [path, "/dev/null"] as const),
  ]);
}

/** The Unix sockets that could carry something out of a network namespace, apart from those under `kept`. */
export async function socketsOfThisMachine(kept: string[] = []): Promise<string[]> {
  const spared = [...HARMLESS, ...kept].flatMap(resolved);
  return [...(await unixSocketPaths()), ...HANDED_IN]
    .flatMap(resolved)
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isSocket())
    .filter((path) => spared.every((folder) => relativeTo(folder, path) === undefined));
}

/**
 * Whether a connection to this socket counts as a blocked attempt to get out. System services such as nscd do
 * not count, because the C library tries them by itself.
 */
export function isWayOut(replaced: Map<string, string>, socket: string): boolean {
  return (
    replaced.has(socket) && !/^(\/var)?\/run\/(nscd|systemd\/(resolve|journal)|avahi-daemon)\//.test(socket)
  );
}

const resolved = (path: string) => attempt(() => [realpathSync(path)]) ?? [];
