import { lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../util/attempt.js";

const otherCase = (name: string) => (name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase());

/**
 * Whether this folder's file system ignores case, as on macOS. It tests existing names and writes nothing.
 */
export function ignoresCase(folder: string): boolean {
  const names = new Set(attempt(() => readdirSync(folder)));
  const name = [...names].find((each) => !names.has(otherCase(each)));
  if (name) return attempt(() => lstatSync(join(folder, otherCase(name)))) !== undefined;
  return names.size === 0 && basename(folder) !== "" && ignoresCase(dirname(folder));
}
