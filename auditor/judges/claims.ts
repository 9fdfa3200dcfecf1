// Marks a request as on its way, so that an audit beside the one in the background waits for the reply and does
// not pay for it again. A claim lapses unless it is renewed, so a process that was killed holds nobody up.
import type { Store } from "../../store/store.js";
import { attempt } from "../../util/attempt.js";

const LASTS_MS = 10_000;
const RENEW_MS = 2_000;

const claimKey = (request: string) => `asking:${request}`;

export function isClaimed(cache: Store["cache"], request: string): boolean {
  // The clock may have been set back since.
  return Math.abs(Date.now() - Number(cache.get(claimKey(request)) ?? 0)) < LASTS_MS;
}

/** Returns a function that ends the claim. If the claim cannot be written, the request may be sent twice. */
export function claim(cache: Store["cache"], request: string): () => void {
  const stamp = (time: number) => attempt(() => cache.set(claimKey(request), String(time)));
  stamp(Date.now());
  const renewal = setInterval(() => stamp(Date.now()), RENEW_MS).unref();
  return () => {
    clearInterval(renewal);
    stamp(0);
  };
}
