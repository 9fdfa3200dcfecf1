// Compiles the API to plain modules, then bundles the programs: loading hundreds of modules would
// otherwise be most of a command's time. The bundles are CommonJS, which Node loads in half the time.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { basename, dirname, join, relative } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "rolldown";
import { parseSync, Visitor } from "rolldown/utils";
import { root } from "./sources.mjs";

const BUNDLE = join(root, "dist/bundle");
/** Each is started by its plain name, which only loads its bundle. */
const PROGRAMS = [
  "cli/main",
  "cli/shell-main",
  "proxy/mcp/relay-main",
  "integrations/recorder/recorder-main",
];
/** Entries that share chunks. Every agent waits for the store's thread, which loads sooner as one file. */
const GRAPHS = [
  [...PROGRAMS, "auditor/feedback/feedback-worker"],
  ["proxy/recorder/store-worker"],
  ["store/verify-worker"],
];
/**
 * Each of these modules' files also holds what it imports, and what it is sure to load later. Reading a chunk
 * takes about as long as running it, and `run` needs seventy. A chunk goes in the first file that needs it.
 * @type {Record<string, string[]>}
 */
const PACKS = {
  "cli/main": [],
  "cli/program": [],
  "cli/commands/run": ["proxy/recorder/recorder", "proxy/recorder/proxies", "proxy/capture/tracer/session"],
  "proxy/model/service": [],
  "proxy/recorder/store-worker": [],
};
/** Libraries that most commands need, and those that CommonJS cannot load. The rest stay in node_modules. */
const BUNDLED = [
  "@hono/node-server",
  "@modelcontextprotocol/sdk",
  "@secretlint/secretlint-rule-preset-recommend",
  "better-sqlite3",
  "commander",
  "diff",
  "dns-packet",
  "drizzle-orm",
  "eventsource-parser",
  "hono",
  "ignore",
  "mdast-util-from-markdown",
  "node-diff3",
  "p-limit",
  "picomatch",
  "proxy-from-env",
  "strip-json-comments",
  "yaml",
  "zod",
];

const tscFlags = ["--noCheck", "--tsBuildInfoFile", "dist/.built/emit.tsbuildinfo"];
execFileSync(join(root, "node_modules/.bin/tsc"), tscFlags, { cwd: root, stdio: "inherit" });

// The rule language for editors, at the path that the manual gives.
const { ruleFileJsonSchema } = await import(join(root, "dist/rules/schema.js"));
writeFileSync(join(root, "rules/rules.schema.json"), `${JSON.stringify(ruleFileJsonSchema(), null, 2)}\n`);

const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
rmSync(BUNDLE, { recursive: true, force: true });
const chunks = (await Promise.all(GRAPHS.map(bundle))).flat();

mkdirSync(BUNDLE);
const loader = readFileSync(join(root, "scripts/load-chunk.cjs"), "utf8");
const packs = packsOf(chunks);
for (const chunk of chunks) {
  const { fileName, name, isEntry } = chunk;
  writeChunks(join(BUNDLE, fileName), packs.get(chunk) ?? [chunk]);
  if (isEntry) writeFileSync(join(BUNDLE, `${name}.cjs`), loader.replace("ENTRY", fileName));
}

// Nothing imports the modules of cli/, and without them its programs can be CommonJS, which starts sooner.
rmSync(join(root, "dist/cli"), { recursive: true, force: true });
mkdirSync(join(root, "dist/cli"));
writeFileSync(join(root, "dist/cli/package.json"), '{ "type": "commonjs" }\n');
for (const name of PROGRAMS) {
  const file = join(root, "dist", `${name}.js`);
  const bundle = relative(dirname(file), join(BUNDLE, `${basename(name)}.cjs`));
  const load = name.startsWith("cli/")
    ? `require("${bundle}");`
    : `import { createRequire } from "node:module";\ncreateRequire(import.meta.url)("${bundle}");`;
  writeFileSync(file, `#!/usr/bin/env node\n${load}\n`, { mode: 0o755 });
}

for (const name of new Set(chunks.flatMap(({ imports }) => imports))) {
  if (!name.endsWith(".cjs") && !isBuiltin(name)) demandCommonJs(name);
}

const libraries = chunks.flatMap(({ moduleIds }) =>
  moduleIds.flatMap((id) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []),
);
writeFileSync(join(BUNDLE, "LICENSES.txt"), [...new Set(libraries)].sort().map(licenceOf).join("\n\n"));

/** @param {string[]} entries */
async function bundle(entries) {
  const { output } = await build({
    cwd: root,
    input: Object.fromEntries(entries.map((name) => [basename(name), `${name}.ts`])),
    platform: "node",
    external: Object.keys(dependencies)
      .filter((name) => !BUNDLED.includes(name))
      .map((name) => new RegExp(`^${name}(/|$)`)),
    // better-sqlite3's script is bundled, which is why its version is pinned. Its native module stays where it is.
    resolve: { alias: { bindings: join(root, "scripts/sqlite-binding.cjs") } },
    write: false,
    checks: { ineffectiveDynamicImport: false },
    output: {
      dir: BUNDLE,
      format: "cjs",
      strict: true,
      comments: false,
      // One other character makes a whole chunk several times slower to read.
      minify: { compress: false, mangle: false, codegen: { asciiOnly: true, removeWhitespace: false } },
      entryFileNames: "[name]-[hash].cjs",
      chunkFileNames: "[name]-[hash].cjs",
    },
  });
  return output.filter((file) => file.type === "chunk");
}

/** @typedef {import("rolldown").OutputChunk} Chunk */

/** For the chunk of each module in `PACKS`, the chunks that go in its file. @param {Chunk[]} all */
function packsOf(all) {
  /** @param {string} module */
  function chunkOf(module) {
    const chunk = all.find(({ moduleIds }) => moduleIds.includes(join(root, `${module}.ts`)));
    if (!chunk) throw new Error(`${module} is in PACKS, but in no bundle`);
    return chunk;
  }
  /** @type {Set<Chunk>} */
  const packed = new Set();
  return new Map(
    Object.entries(PACKS).map(([module, later]) => {
      const pack = new Set([module, ...later].map(chunkOf));
      for (const { imports } of pack)
        for (const chunk of all) if (imports.includes(chunk.fileName) && !packed.has(chunk)) pack.add(chunk);
      for (const chunk of pack) packed.add(chunk);
      return [chunkOf(module), [...pack]];
    }),
  );
}

/** In the form that load-chunk.cjs reads. @type {(file: string, chunks: Chunk[]) => void} */
function writeChunks(file, chunks) {
  const parameters = "exports, require, module, __filename, __dirname, importModule";
  const functions = chunks.map(
    ({ fileName, code }) => `"./${fileName}": function (${parameters}) {${code.replace(/^#!.*/, "")}\n}`,
  );
  let source = `({${functions.join(",\n")}})`;
  for (const at of importCallsIn(source).reverse())
    source = `${source.slice(0, at)}importModule${source.slice(at + "import".length)}`;
  writeFileSync(file, source);
  // Otherwise V8 compiles a function only when it is first called. A cache must be made under the usual flags.
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename: relative(root, file) });
  setFlagsFromString("--lazy");
  writeFileSync(`${file}.cache`, script.createCachedData());
}

/** Where each `import(` starts. A string may hold those letters too. @param {string} source */
function importCallsIn(source) {
  /** @type {number[]} */
  const starts = [];
  if (source.includes("import("))
    new Visitor({ ImportExpression: ({ start }) => void starts.push(start) }).visit(
      parseSync("chunk.js", source).program,
    );
  return starts;
}

/** Node 22 before 22.13 cannot `require` an ES module, or warns. */
function demandCommonJs(/** @type {string} */ name) {
  const file = createRequire(import.meta.url).resolve(name);
  let folder = dirname(file);
  while (!existsSync(join(folder, "package.json"))) folder = dirname(folder);
  if (file.endsWith(".mjs") || (file.endsWith(".js") && manifestIn(folder).type === "module"))
    throw new Error(`${name} is an ES module: add it to BUNDLED, or load it with import()`);
}

function manifestIn(/** @type {string} */ folder) {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

function licenceOf(/** @type {string} */ folder) {
  const file = readdirSync(folder).find((candidate) => /^licen[cs]e/i.test(candidate));
  const { name, license } = manifestIn(folder);
  return `${name} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
}
