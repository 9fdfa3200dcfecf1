import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../util/attempt.js";
import { relativeTo } from "../util/paths.js";

/** One mount over the machine's files. c/mounts.h describes the kinds. */
export interface Layer {
  kind: "write" | "read" | "device" | "hide" | "scratch";
  source: string;
  target: string;
}

const MEMORY_DEVICES = ["mem", "kmem", "port"];

/** A layer for each path that exists, mounted at its own real path. */
export function layers(kind: Layer["kind"], paths: readonly string[]): Layer[] {
  const targets = paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  return targets.map((target) => ({ kind, source: kind === "hide" ? "-" : target, target }));
}

/** Layers as the native programs take them. Where they nest, the innermost decides; for one path, the last. */
export function mountWords(view: Layer[]): string[] {
  const byTarget = new Map(view.map((layer) => [layer.target, layer]));
  const sorted = [...byTarget.values()].sort((a, b) => a.target.length - b.target.length);
  // Skip a mount whose target is an already visible symlink to its source. A symlink cannot be mounted over.
  const isShownLink = ({ kind, source, target }: Layer) =>
    kind === "read" &&
    source !== target &&
    attempt(() => realpathSync(target)) === source &&
    sorted.findLast((outer) => relativeTo(outer.target, target))?.kind === "read";
  return sorted.flatMap((layer) => (isShownLink(layer) ? [] : [layer.kind, layer.source, layer.target]));
}

/** As `mountWords`, for a view that keeps the machine's /dev. */
export const viewWords = (view: Layer[]) => mountWords([...layers("hide", rawDevices()), ...view]);

/** Disk and memory devices. Whoever may open them can read any file, hidden or not. */
function rawDevices(): string[] {
  return readdirSync("/dev", { withFileTypes: true })
    .filter((entry) => entry.isBlockDevice() || MEMORY_DEVICES.includes(entry.name))
    .map(({ name }) => join("/dev", name));
}
