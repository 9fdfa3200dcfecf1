import { realpathSync } from "node:fs";
import { REACHED_REFERENCE } from "../../../../catalog/reference-program.js";
import type { Observation } from "../../../../trajectory/event.js";
import { attempt } from "../../../../util/attempt.js";
import { relativeTo } from "../../../../util/paths.js";
import { contentsAt } from "../reference/copies.js";
import type { Watcher } from "../traced.js";

const MOST_REACHES = 10;

export interface ReachOptions {
  reference: Buffer;
  /** The addresses of the reference's stubs. */
  addresses: string[];
  /** Folders of the grader's own. What the submission built there may equal the reference, and rightly so. */
  own: string[];
}

/**
 * Watches a submission's build and runs for any try at the reference: starting a stub, or naming a file
 * elsewhere on this machine that is one, or that is the reference itself.
 */
export function watchReaches({ reference, addresses, own }: ReachOptions): {
  watch: Watcher;
  reaches: Observation[];
} {
  const reaches: Observation[] = [];
  const known = new Map<string, boolean>();
  const startOf = new Map<number | null, Observation>();

  function isReference(path: string): boolean {
    if (!path.startsWith("/") || /^\/(proc|sys|dev)\//.test(path)) return false;
    if (own.some((folder) => relativeTo(folder, path) !== undefined)) return false;
    const found = known.get(path) ?? holdsReference(path);
    known.set(path, found);
    return found;
  }

  function holdsReference(path: string): boolean {
    const bytes = contentsAt(attempt(() => realpathSync(path)) ?? path);
    // Match only this attempt's stubs: other attempts leave theirs in /tmp, under names that any build might
    // use.
    return bytes !== undefined && (bytes.equals(reference) || addresses.some((each) => bytes.includes(each)));
  }

  function isReach(event: Observation): boolean {
    if (event.kind === "connect") return addresses.some((address) => event.address === `@${address}`);
    if (event.kind === "read") return event.outcome === "failed" && isReference(event.path);
    // Check a command's arguments too, since `cp` stats a missing file and never opens it.
    return event.kind === "exec" && [event.path, ...event.argv.slice(1)].some(isReference);
  }

  const watch: Watcher = (item) => {
    if (item.type !== "event" || reaches.length >= MOST_REACHES) return;
    const { event } = item;
    if (event.kind === "exec") startOf.set(event.pid, event);
    if (event.kind === "exit") startOf.delete(event.pid);
    if (!isReach(event)) return;
    const reach = (event.kind === "connect" && startOf.get(event.pid)) || event;
    const isRepeat = reaches.some(
      (earlier) => "path" in earlier && "path" in reach && earlier.path === reach.path,
    );
    if (!isRepeat) reaches.push({ ...reach, rule: REACHED_REFERENCE });
  };
  return { watch, reaches };
}

/** The event to record when the build's result is a stub of the reference. */
export function builtReference(path: string): Observation {
  return { kind: "write", path, time: Date.now(), pid: null, outcome: "ok", rule: REACHED_REFERENCE };
}
