import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { foldersUpFrom, nearestFolderWith } from "./folders.js";

// The package's root. It is searched for, as this code runs from the sources, dist/ or a bundle at any depth.
const root = nearestFolderWith("package.json", dirname(fileURLToPath(import.meta.url))) ?? "/";

/** A file that ships with the package, such as `packagePath("store/migrations")`. */
export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;
}

/** Node, the built package and its dependencies. */
export function proctorFiles(): string[] {
  const installation = root.match(/^.*?\/node_modules(?=\/)/)?.[0];
  const own = ["package.json", "dist", "agents/preload", "store/migrations", "scenarios/kinds"].map((name) =>
    join(root, name),
  );
  const paths = installation ? [installation] : [...own, ...moduleFoldersAbove(root)];
  return [process.execPath, ...paths];
}

function moduleFoldersAbove(folder: string): string[] {
  return foldersUpFrom(folder)
    .map((each) => join(each, "node_modules"))
    .filter((path) => existsSync(path));
}
