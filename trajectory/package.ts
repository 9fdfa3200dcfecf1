import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// This code runs from the source tree, from dist/, and from bundles at any depth in it.
function packageRoot(folder: string): string {
  return existsSync(join(folder, "package.json")) || dirname(folder) === folder
    ? folder
    : packageRoot(dirname(folder));
}

const root = packageRoot(dirname(fileURLToPath(import.meta.url)));

/** A file that ships with the package, such as `packagePath("store/migrations")`. */
export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;
}
