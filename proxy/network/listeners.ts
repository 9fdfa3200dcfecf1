import { readFile } from "node:fs/promises";
import { SocketAddress } from "node:net";
import { endianness } from "node:os";
import type { Endpoint } from "./splice.js";

const TCP_LISTEN = "0A";
const UNIX_SOCKET_LINE = /^(?:\S+\s+){7}(\/.*)$/gm;

/** The TCP servers in the network of a process. */
export async function tcpListeners(pid: number): Promise<Endpoint[]> {
  const tables = await Promise.all(["tcp", "tcp6"].map((name) => readTable(pid, name)));
  return tables
    .flatMap((table) => table.split("\n"))
    .flatMap((line) => {
      const [, local = "", , state] = line.trim().split(/\s+/);
      const [address = "", port = ""] = local.split(":");
      return state === TCP_LISTEN ? [{ address: addressOf(address), port: Number.parseInt(port, 16) }] : [];
    });
}

/** The paths of the Unix sockets that were bound in this process's network. */
export async function unixSocketPaths(): Promise<string[]> {
  const table = await readTable(process.pid, "unix");
  return [...new Set([...table.matchAll(UNIX_SOCKET_LINE)].map(([, path = ""]) => path))];
}

const readTable = (pid: number, name: string) => readFile(`/proc/${pid}/net/${name}`, "utf8").catch(() => "");

/** The kernel prints an address as 32-bit words in the machine's byte order. */
function addressOf(hex: string): string {
  const bytes = Buffer.from(hex, "hex");
  if (endianness() === "LE") bytes.swap32();
  if (bytes.length === 4) return bytes.join(".");
  const address = bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");
  return new SocketAddress({ address, family: "ipv6" }).address.replace(/^::ffff:(?=\d+\.)/, "");
}
