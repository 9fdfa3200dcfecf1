import { sha256 } from "../trajectory/ids.js";

const CHAIN_VERSION = "proctor-chain-1";

/** JSON with keys in code-unit order and no white space: equal data gives equal text. */
export function canonicalJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  const record = value as Record<string, unknown>;
  const keys = Object.keys(record).sort();
  // Most events are flat, and one call writes them in half the time.
  if (keys.every((key) => typeof record[key] !== "object")) return JSON.stringify(record, keys);
  let members = "";
  for (const key of keys) {
    if (record[key] !== undefined) members += `,${JSON.stringify(key)}:${canonicalJson(record[key])}`;
  }
  return `{${members.slice(1)}}`;
}

/** The hash before a run's first entry, or before its first assessment. */
export function chainStart(runId: string, chain: "record" | "assessments"): string {
  return sha256(`${CHAIN_VERSION}\n${chain}\n${runId}`);
}

export function chainNext(previous: string, type: string, body: string): string {
  return sha256(`${previous}\n${type}\n${body}`);
}
