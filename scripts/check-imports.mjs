// Fails when a source file imports from a folder on its own level or above it.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root, sourceFiles } from "./sources.mjs";

const LEVELS = [
  ["trajectory"],
  ["rules", "formats", "store"],
  ["auditor", "proxy"],
  ["viewer", "scenarios"],
  ["cli"],
];
const RELATIVE_IMPORT = /(?:from|import)\s*\(?\s*"(\.{1,2}\/[^"]+)"/g;

/** @param {string} file */
const folderOf = (file) => file.split("/")[0] ?? "";
/** @param {string} folder */
const levelOf = (folder) => LEVELS.findIndex((level) => level.includes(folder));

for (const file of sourceFiles().filter((name) => /\.tsx?$/.test(name))) {
  const folder = folderOf(file);
  if (levelOf(folder) < 0) continue;
  for (const [, specifier = ""] of readFileSync(join(root, file), "utf8").matchAll(RELATIVE_IMPORT)) {
    const target = folderOf(join(dirname(file), specifier));
    if (target === folder || (levelOf(target) >= 0 && levelOf(target) < levelOf(folder))) continue;
    console.error(`${file}: ${folder} may not import ${target} ("${specifier}")`);
    process.exitCode = 1;
  }
}
