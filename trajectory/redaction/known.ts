// Finds known secrets in a text from their fingerprints alone, so that they can be removed later without being kept.
import { createHash, randomBytes } from "node:crypto";
import type { Span } from "./labelled.js";

export const SHORTEST_KNOWN = 8;
export const LONGEST_KNOWN = 4096;
/** The most secrets that are kept. Each one adds places in every text that must be hashed. */
const MOST_KNOWN = 3000;
const BASE = 0x01000193;
const BASE_AT_WINDOW = Array.from({ length: SHORTEST_KNOWN }).reduce<number>(
  (power) => Math.imul(power, BASE),
  1,
);

/**
 * A secret's fingerprint: a 16-bit rolling hash of its start (to find candidates), its length and its salted
 * hash.
 */
type Fingerprint = [anchor: number, length: number, hash: string];

export interface Fingerprints {
  salt: string;
  /** The salts of the later records, in a run that was joined from several. */
  otherSalts?: string[];
  secrets: Fingerprint[];
}

export interface KnownSecrets {
  readonly size: number;
  add(secret: string): void;
  find(text: string): Span[];
  /** With `onlyFound`, only the fingerprints of secrets that `find` has matched. */
  fingerprints(options?: { onlyFound?: boolean }): Fingerprints;
}

const anchorOf = (rolling: number) => Math.imul(rolling, 0x9e3779b1) >>> 16;

export function createKnownSecrets(earlier?: Fingerprints): KnownSecrets {
  let salt = earlier?.salt || undefined;
  const otherSalts = earlier?.otherSalts ?? [];
  let isAnchor: Uint8Array | undefined;
  const hashesByAnchor = new Map<number, Map<number, Set<string>>>();
  const all: Fingerprint[] = [];
  const found = new Set<string>();

  function hashOf(text: string, otherSalt?: string): string {
    salt ??= randomBytes(16).toString("hex");
    return createHash("sha256")
      .update((otherSalt ?? salt) + text)
      .digest("hex")
      .slice(0, 16);
  }

  function keep(fingerprint: Fingerprint): void {
    const [anchor, length, hash] = fingerprint;
    const byLength = hashesByAnchor.get(anchor) ?? new Map<number, Set<string>>();
    const hashes = byLength.get(length) ?? new Set();
    if (hashes.has(hash) || all.length >= MOST_KNOWN) return;
    hashesByAnchor.set(anchor, byLength.set(length, hashes.add(hash)));
    isAnchor ??= new Uint8Array(0x10000);
    isAnchor[anchor] = 1;
    all.push(fingerprint);
  }
  earlier?.secrets.forEach(keep);

  return {
    get size() {
      return all.length;
    },
    add(secret) {
      if (secret.length < SHORTEST_KNOWN || secret.length > LONGEST_KNOWN) return;
      let rolling = 0;
      for (let at = 0; at < SHORTEST_KNOWN; at++)
        rolling = (Math.imul(rolling, BASE) + secret.charCodeAt(at)) | 0;
      keep([anchorOf(rolling), secret.length, hashOf(secret)]);
    },
    find(text) {
      const spans: Span[] = [];
      if (!isAnchor) return spans;
      // Cache the last candidate's hashes: a run of one character gives the same candidate at every position.
      let [lastTried, lastHashes] = ["", [""]];
      for (let at = 0, rolling = 0; at < text.length; at++) {
        const start = at + 1 - SHORTEST_KNOWN;
        const leaving = start > 0 ? Math.imul(text.charCodeAt(start - 1), BASE_AT_WINDOW) : 0;
        rolling = (Math.imul(rolling, BASE) + text.charCodeAt(at) - leaving) | 0;
        if (start < 0 || !isAnchor[anchorOf(rolling)]) continue;
        for (const [length, hashes] of hashesByAnchor.get(anchorOf(rolling)) ?? []) {
          const candidate = text.slice(start, start + length);
          if (candidate !== lastTried)
            [lastTried, lastHashes] = [
              candidate,
              [undefined, ...otherSalts].map((each) => hashOf(candidate, each)),
            ];
          const hash = lastHashes.find((each) => hashes.has(each));
          if (!hash) continue;
          spans.push([start, start + length]);
          found.add(hash);
        }
      }
      return spans;
    },
    fingerprints: ({ onlyFound } = {}) => ({
      salt: salt ?? "",
      ...(otherSalts.length > 0 && { otherSalts }),
      secrets: all.filter(([, , hash]) => !onlyFound || found.has(hash)),
    }),
  };
}
