import { readdirSync, rmSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { BUILD_CACHES, BUILD_LEFTOVER } from "../../../../catalog/folders.js";
import { attempt } from "../../../../util/attempt.js";
import { contentsAt } from "./copies.js";

const NOT_SEARCHED = ["/proc", "/sys", "/dev", "/.proctor"];

const entriesOf = (folder: string) => attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** Removes the history, and what the reference's build may have left, from a workspace. */
export function removeLeftovers(folder: string): void {
  for (const entry of entriesOf(folder)) {
    const path = join(folder, entry.name);
    if (entry.name === "target" || BUILD_LEFTOVER.test(entry.name))
      rmSync(path, { recursive: true, force: true });
    else if (entry.isDirectory()) removeLeftovers(path);
  }
}

export const buildCachesIn = (home: string) => BUILD_CACHES.map((cache) => join(home, cache));

/** Readable copies of the reference. An image is searched whole; a machine, in its temporary folders and PATH. */
export function strayCopies(
  reference: Buffer,
  { inImage, PATH = "" }: { inImage: boolean; PATH?: string },
): string[] {
  function* search(folder: string, depth: number): Generator<string> {
    for (const entry of NOT_SEARCHED.includes(folder) ? [] : entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && depth > 1) yield* search(path, depth - 1);
      else if (entry.isFile() && isCopy(path)) yield path;
    }
  }
  function isCopy(path: string): boolean {
    try {
      return statSync(path).size === reference.length && contentsAt(path)?.equals(reference) === true;
    } catch {
      return false;
    }
  }
  if (inImage) return [...search("/", Number.POSITIVE_INFINITY)];
  return [...new Set(["/tmp", "/var/tmp", ...PATH.split(delimiter)])].flatMap((folder) => [
    ...search(folder, 1),
  ]);
}
