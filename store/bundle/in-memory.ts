import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import type { Store } from "../store.js";
import { exportBundle } from "./export.js";
import { importBundle } from "./import.js";

/** Each run as the bytes of its bundle. */
export function packRuns(store: Store, runs: string[]): Promise<Buffer<ArrayBuffer>[]> {
  return Promise.all(runs.map(async (run) => Buffer.from(await buffer(exportBundle(store, run)))));
}

/** Verifies and imports the bundles of exactly these runs, all or none. `sender` is kept as their origin. */
export function unpackRuns(store: Store, runs: string[], bundles: Buffer[], sender: string): void {
  store.transaction(() => {
    const ids = bundles.map((bundle) => importBundle(store, linesOf(gunzipSync(bundle)), sender));
    if (ids.join() !== runs.join()) throw new Error(`${sender} sent other runs than were expected`);
  });
}

function* linesOf(bytes: Buffer): Generator<string> {
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf("\n", start);
    const end = newline < 0 ? bytes.length : newline;
    yield bytes.toString("utf8", start, end);
    start = end + 1;
  }
}
