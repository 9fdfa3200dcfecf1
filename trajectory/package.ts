import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// This file runs from dist/ once built, and from the source tree under test.
const parent = dirname(dirname(fileURLToPath(import.meta.url)));
const root = basename(parent) === "dist" ? dirname(parent) : parent;

/** A file that ships with the package, such as `packagePath("store/migrations")`. */
export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;
}
