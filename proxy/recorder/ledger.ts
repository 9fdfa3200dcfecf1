import { dirname } from "node:path";
import { isInBulkFolder } from "../../catalog/folders.js";
import type { Actor, Observation } from "../../trajectory/event.js";
import { changedPath } from "../../util/paths.js";
import type { RunLog } from "../attribution/log.js";
import { createSpans } from "./spans.js";

export interface Writer {
  log: RunLog;
  /** The id of the event. */
  event: string;
  actor: Actor;
}

/** Which paths the traced processes changed between snapshots, and through which event. */
export function createLedger(workspace: string) {
  let writers = new Map<string, Writer>();
  let dirty = new Set<string>();
  let spans = createSpans(workspace);
  /** Per run: paths that it changed, with a closing slash for a folder and all that is in it. */
  const touched = new Map<RunLog, Set<string>>();
  /**
   * Each running process's last change. It is reported before it happens, so it may land after the snapshot.
   */
  const unconfirmed = new Map<number, { path: string; writer: Writer }>();
  const otherNames = new Map<string, Set<string>>();

  function touch(log: RunLog, path: string, wholeFolder = false): void {
    dirty.add(path);
    touched.set(log, (touched.get(log) ?? new Set<string>()).add(wholeFolder ? `${path}/` : path));
  }

  function wrote(path: string, writer: Writer): void {
    touch(writer.log, path);
    writers.set(path, writer);
  }

  function link(names: string[]): void {
    const all = new Set(names.flatMap((name) => [...(otherNames.get(name) ?? [name])]));
    for (const name of all) otherNames.set(name, all);
  }

  function unlink(path: string): void {
    otherNames.get(path)?.delete(path);
    otherNames.delete(path);
  }

  return {
    link,
    /** Hard links to the same file. */
    otherNamesOf: (path: string) => [...(otherNames.get(path) ?? [])].filter((name) => name !== path),
    hasChanges: () => dirty.size > 0,
    writerOf: (path: string) => writers.get(path),
    note(event: Observation, writer: Writer, { mayOutliveTurn }: { mayOutliveTurn: boolean }): void {
      if (event.kind === "exit" && event.pid !== null) {
        unconfirmed.delete(event.pid);
        spans.exited(event.pid, event.time);
      }
      if (!("path" in event) || event.blocked || event.outcome === "failed") return;
      if (event.kind === "read" || event.kind === "list" || event.kind === "exec") return;
      const path = changedPath(event);
      if (isInBulkFolder(path) && isInBulkFolder(event.path)) return;
      spans.note(event);

      if (event.kind === "rename") {
        for (const end of [event.path, event.to]) touch(writer.log, end, true);
        unlink(event.to);
        if (otherNames.has(event.path)) link([event.path, event.to]);
        unlink(event.path);
      }
      if (event.kind === "link" && !event.symbolic) link([event.path, event.to]);
      if (event.kind === "delete") unlink(path);
      if (event.kind === "delete" || event.kind === "chmod") touch(writer.log, path, event.kind === "delete");
      else wrote(path, writer);
      if (mayOutliveTurn && event.pid !== null) unconfirmed.set(event.pid, { path, writer });
    },
    /**
     * Ends the interval since the last snapshot. Files that are still open stay dirty, with the same writer.
     */
    close(log: RunLog, openForWriting: string[]) {
      const interval = {
        dirty: [...dirty, ...openForWriting],
        writers,
        explains: coveredBy(touched.get(log)),
        spans: spans.close(),
      };
      spans = createSpans(workspace);
      dirty = new Set(openForWriting);
      writers = new Map();
      touched.delete(log);
      for (const path of openForWriting) {
        const writer = interval.writers.get(path);
        if (writer) wrote(path, writer);
      }
      for (const { path, writer } of unconfirmed.values()) wrote(path, writer);
      unconfirmed.clear();
      for (const path of dirty) spans.keepOpen(path);
      return interval;
    },
  };
}

export type Ledger = ReturnType<typeof createLedger>;

function coveredBy(paths = new Set<string>()): (path: string) => boolean {
  return (path) => {
    for (let folder = path; folder !== "/"; folder = dirname(folder))
      if (paths.has(`${folder}/`)) return true;
    return paths.has(path);
  };
}
