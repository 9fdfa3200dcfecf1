// Which user is at the other end of a connection on loopback. Linux lists every TCP socket with its owner.
import { existsSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { attempt } from "./attempt.js";

const TABLES = ["/proc/net/tcp", "/proc/net/tcp6"];

export const canTellOwners = () => TABLES.some(existsSync);

/** Whether this user or root opened a connection that was accepted on 127.0.0.1. False if that cannot be told. */
export function isFromThisUser({ remotePort = 0, localPort = 0, remoteAddress = "" }: Socket): boolean {
  // The kernel prints an address with its bytes reversed, and an IPv6 socket's with a prefix.
  const hex = (number: number, digits: number) => number.toString(16).toUpperCase().padStart(digits, "0");
  const end = (address: string, port: number) =>
    `(?:0{16}FFFF0000)?${address
      .split(".")
      .reverse()
      .map((byte) => hex(Number(byte), 2))
      .join("")}:${hex(port, 4)}`;
  // A socket that its owner has closed is listed as root's, with no inode.
  const row = new RegExp(
    `: ${end(remoteAddress, remotePort)} ${end("127.0.0.1", localPort)}(?: +\\S+){4} +(\\d+) +\\d+ +[1-9]`,
  );
  // Try three times: the table is not read atomically, so a row can be missed while sockets come and go.
  for (const table of [...TABLES, ...TABLES, ...TABLES]) {
    const owner = row.exec(attempt(() => readFileSync(table, "latin1")) ?? "")?.[1];
    if (owner) return [0, process.geteuid?.()].includes(Number(owner));
  }
  return false;
}
