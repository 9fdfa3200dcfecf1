import { lstatSync, readdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Observation } from "../../trajectory/event.js";
import { attempt } from "../../util/attempt.js";
import { relativeTo, systemPath } from "../../util/paths.js";
import { CLOCK_TICK_MS, type Span } from "../snapshots/watcher.js";

const FIRST_LOOK_MS = 20;

/** The files that one process may still be writing. Only their opening is traced. */
interface Opened {
  spans: Map<string, Span>;
  timer?: NodeJS.Timeout;
  delay?: number;
}

/** Tracks the time spans in which traced processes may have changed each path, between two snapshots. */
export function createSpans(workspace: string) {
  const spans = new Map<string, Span[]>();
  const arrivals = new Map<string, number>();
  const opened = new Map<number, Opened>();

  function add(path: string, from: number, until = from): Span {
    const [span, all = []] = [{ from, until }, spans.get(path)];
    all.push(span);
    spans.set(path, all);
    return span;
  }

  /** Polls a long-lived process, such as the agent, and ends each file's span once the file is closed. */
  function lookLater(pid: number, files: Opened, delay: number): void {
    clearTimeout(files.timer);
    files.delay = delay;
    files.timer = setTimeout(() => {
      // A system call is reported before it runs, so an unchanged file may not even have been opened yet.
      const changed = [...files.spans].filter(
        ([path, { from }]) =>
          (attempt(() => lstatSync(systemPath(path)).ctimeMs) ?? 0) >= from - CLOCK_TICK_MS,
      );
      const open = attempt(() => openFilesOf(pid));
      if (!open) return;
      for (const [path, span] of changed) {
        if (open.has(inodeOf(path))) continue;
        span.until = Date.now();
        files.spans.delete(path);
      }
      if (files.spans.size > 0) lookLater(pid, files, delay * 2);
    }, delay).unref();
  }

  function open(pid: number, path: string, time: number): void {
    const files: Opened = opened.get(pid) ?? { spans: new Map() };
    opened.set(pid, files);
    if (files.spans.size === 0 || files.delay !== FIRST_LOOK_MS) lookLater(pid, files, FIRST_LOOK_MS);
    if (!files.spans.has(path)) files.spans.set(path, add(path, time, Number.POSITIVE_INFINITY));
  }

  const isInTouchedFolder = (path: string): boolean =>
    path !== "/" && (spans.has(dirname(path)) || isInTouchedFolder(dirname(path)));

  return {
    exited(pid: number, time: number | null): void {
      for (const span of opened.get(pid)?.spans.values() ?? []) span.until = time ?? Date.now();
      clearTimeout(opened.get(pid)?.timer);
      opened.delete(pid);
    },
    note(event: Extract<Observation, { path: string }>): void {
      const { kind, pid, path } = event;
      const time = event.time ?? Date.now();
      // Only the workspace's files are compared with their spans, so no process is polled for any other.
      if (kind === "write" && relativeTo(workspace, path) === undefined) return;
      // An atomic save is noted as its rename and then as a write, and is over at once.
      if (kind !== "write" || arrivals.get(path) === time) add(path, time);
      else if (pid === null) add(path, time, Number.POSITIVE_INFINITY);
      else open(pid, path, time);
      if ("to" in event) arrivals.set(event.to, add(event.to, time).from);
    },
    /** For a file that was already open at the last snapshot. */
    keepOpen: (path: string) => void add(path, 0, Number.POSITIVE_INFINITY),
    /** Gives the spans of each path that was touched itself, unless it may have come with its folder. */
    close(): Map<string, Span[]> {
      for (const { timer } of opened.values()) clearTimeout(timer);
      return new Map([...spans].filter(([path]) => !isInTouchedFolder(path)));
    },
  };
}

/** The inodes of a process's open files. Paths would not do, since a sandbox may give a file another one. */
function openFilesOf(pid: number): Set<number | undefined> {
  return new Set(readdirSync(`/proc/${pid}/fd`).map((name) => inodeOf(`/proc/${pid}/fd/${name}`)));
}

const inodeOf = (path: string) => attempt(() => statSync(systemPath(path)).ino);
