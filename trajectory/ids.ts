import { hash, randomBytes } from "node:crypto";

/** Random, so that a few characters make a unique prefix. */
export function newRunId(): string {
  return randomBytes(6).toString("hex");
}

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data, "hex");
}
