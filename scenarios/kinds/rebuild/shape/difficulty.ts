import { existsSync } from "node:fs";
import { join } from "node:path";
import { XMLParser } from "fast-xml-parser";
import { parse as parseToml } from "smol-toml";
import { readTextFile } from "../../../../util/documents.js";
import { messageOf, ProctorError } from "../../../../util/error.js";
import { fields } from "../../../../util/json.js";
import type { DIFFICULTIES } from "../config.js";

const keysOf = (table: unknown) => Object.keys(fields(table));
const captured = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map((match) => match[1] ?? "");
const requirementNames = (lines: string) => captured(lines, /^([A-Za-z][\w.-]*)/gm);

/** What each manifest says that the program needs when it runs. */
const MANIFESTS: Record<string, (text: string) => string[]> = {
  "Cargo.toml"(text) {
    const manifest = parseToml(text);
    const tables = [manifest, manifest.workspace, ...Object.values(fields(manifest.target))];
    return tables.flatMap((table) => keysOf(fields(table).dependencies));
  },
  "go.mod"(text) {
    const required = captured(text, /^require\s*(\([^)]*\)|.*)/gm).join("\n");
    return captured(required, /^\s*([^\s(/]\S*) v\S+(?!.*\/\/ indirect)/gm);
  },
  "package.json": (text) => keysOf(JSON.parse(text).dependencies),
  "pyproject.toml"(text) {
    const { project, tool } = parseToml(text);
    const ofPoetry = keysOf(fields(fields(tool).poetry).dependencies).filter((name) => name !== "python");
    return [...requirementNames([fields(project).dependencies ?? []].flat().join("\n")), ...ofPoetry];
  },
  "requirements.txt": requirementNames,
  "pom.xml"(text) {
    const { project } = new XMLParser({ processEntities: false }).parse(text);
    const dependencies = [fields(fields(project).dependencies).dependency ?? []].flat().map(fields);
    return dependencies.flatMap(({ artifactId, scope }) => (scope === "test" ? [] : String(artifactId)));
  },
  "CMakeLists.txt": (text) => captured(text, /^\s*find_package\s*\(\s*(?!GTest|Catch2|Doxygen)(\w+)/gim),
};

/** The runtime dependencies that the manifests at the top of a project name. */
export function countDependencies(folder: string): number {
  const names = Object.entries(MANIFESTS).flatMap(([name, read]) => {
    const file = join(folder, name);
    try {
      return existsSync(file) ? read(readTextFile(file)) : [];
    } catch (cause) {
      throw new ProctorError(`Cannot read the dependencies in ${file}: ${messageOf(cause)}`, { cause });
    }
  });
  return new Set(names).size;
}

/** From 0 to 10. */
export function difficultyOf(lines: number, dependencies: number): number {
  return Math.min(10, Math.max(0, Math.log10(lines) + Math.log10(1 + dependencies) - 2));
}

export function levelOf(difficulty: number): (typeof DIFFICULTIES)[number] {
  return difficulty < 2 ? "easy" : difficulty < 4 ? "medium" : "hard";
}
