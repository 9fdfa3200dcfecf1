// Fails when imports, those of types included, do not run one way. Biome checks for cycles among files alone.
import { alg, Graph } from "@dagrejs/graphlib";
import { cruise } from "dependency-cruiser";
import { FOLDERS, root, sourceFiles } from "./sources.mjs";

/** @type {import("dependency-cruiser").IForbiddenRuleType[]} */
const forbidden = [
  { name: "the file was not found", from: {}, to: { path: "^\\.", couldNotResolve: true } },
  ...FOLDERS.map((folder, floor) => ({
    name: `${folder}/ may import only the folders above it in docs/architecture.md`,
    from: { path: `^${folder}/` },
    to: {
      dependencyTypes: /** @type {["local"]} */ (["local"]),
      pathNot: `^(${FOLDERS.slice(0, floor + 1).join("|")})/`,
    },
  })),
];

/** @param {string} extension @param {"swc" | "acorn"} parser */
async function read(extension, parser) {
  const files = sourceFiles().filter((file) => file.endsWith(extension));
  const options = { parser, doNotFollow: ".", skipAnalysisNotInRules: true, validate: true };
  const { output } = await cruise(
    files,
    { ...options, moduleSystems: ["es6"], ruleSet: { forbidden } },
    { extensions: [".ts", ".tsx"], extensionAlias: { ".js": [".ts", ".tsx", ".js"] } },
  );
  return /** @type {import("dependency-cruiser").ICruiseResult} */ (output);
}

process.chdir(root);
// dependency-cruiser cannot use TypeScript 7, and does not let swc read JSX.
const results = [await read(".ts", "swc"), await read(".tsx", "acorn")];
const problems = results
  .flatMap(({ summary }) => summary.violations)
  .map(({ from, to, rule }) => `${from} imports ${to}, but ${rule.name}`);

// An import joins the two entries at which its paths part. dependency-cruiser's own rule for folders misses a
// cycle that enters a folder by one subfolder and leaves it by another.
const siblings = new Graph();
for (const { source, dependencies } of results.flatMap(({ modules }) => modules)) {
  for (const { resolved } of dependencies) {
    const paths = [source.split("/"), resolved.split("/")];
    const depth = source.split("/").findIndex((name, at) => name !== paths[1]?.[at]);
    const [from = "", to = ""] = paths.map((names) => names.slice(0, depth + 1).join("/"));
    if (depth > 0) siblings.setEdge(from, to, `${source} imports ${resolved}`);
  }
}
for (const cycle of alg.findCycles(siblings).filter((names) => names.some((name) => !/\.tsx?$/.test(name)))) {
  const imports = siblings.edges().filter(({ v, w }) => cycle.includes(v) && cycle.includes(w));
  problems.push(
    [`${cycle.join(", ")} form a cycle:`, ...imports.map((edge) => siblings.edge(edge))].join("\n  "),
  );
}

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
