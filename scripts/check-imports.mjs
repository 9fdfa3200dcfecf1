// Fails when imports do not run one way: up the order of FOLDERS, or in a cycle between sibling folders.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseSync } from "rolldown/utils";
import { FOLDERS, root, sourceFiles } from "./sources.mjs";

/**
 * The project's files that a file imports, types included.
 * @param {string} file
 */
function importsOf(file) {
  const text = readFileSync(join(root, file), "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  return [...staticImports, ...staticExports.flatMap(({ entries }) => entries), ...dynamicImports]
    .flatMap(({ moduleRequest: at }) => (at ? text.slice(at.start + 1, at.end - 1) : []))
    .filter((specifier) => specifier.startsWith("."))
    .map((specifier) => join(dirname(file), specifier));
}

/** For each folder, the siblings that it imports, with one such import. */
const siblings = /** @type {Map<string, Map<string, string>>} */ (new Map());

/**
 * The imports that lead from one folder to another, if any do.
 * @param {string} from
 * @param {string} to
 * @param {Set<string>} [seen]
 * @returns {string[] | undefined}
 */
function route(from, to, seen = new Set()) {
  if (from === to) return [];
  for (const [next, example] of siblings.get(from) ?? []) {
    const rest = seen.has(next) ? undefined : route(next, to, seen.add(next));
    if (rest) return [example, ...rest];
  }
}

/** @param {string} problem */
function report(problem) {
  console.error(problem);
  process.exitCode = 1;
}

for (const file of sourceFiles().filter((name) => /\/.*\.tsx?$/.test(name))) {
  for (const target of importsOf(file)) {
    const [own, other] = [file.split("/"), target.split("/")];
    const depth = own.findIndex((name, at) => name !== other[at]);
    const [from = "", to = ""] = [own, other].map((names) => names.slice(0, depth + 1).join("/"));
    const example = `${file} imports ${target}`;
    if (depth === 0) {
      if (!FOLDERS.slice(0, FOLDERS.indexOf(from)).includes(to))
        report(`${from} may not import ${to}: ${example}`);
    } else if (depth > 0 && from !== file && to !== target && !siblings.get(from)?.has(to)) {
      const back = route(to, from);
      if (back) report([`${from} and ${to} import each other:`, example, ...back].join("\n  "));
      siblings.set(from, (siblings.get(from) ?? new Map()).set(to, example));
    }
  }
}
