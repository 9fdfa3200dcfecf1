// Compiles the library to plain modules, then bundles each program over its plain build: loading hundreds of
// modules would otherwise be most of a command's time.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { root } from "./sources.mjs";

const PROGRAMS = ["cli/main", "cli/shell-main", "proxy/recorder/store-worker", "proxy/mcp/relay-main"];
/** Libraries of many small files that most commands need. The rest load from node_modules. */
const BUNDLED = [
  "@hono/node-server",
  "commander",
  "diff",
  "drizzle-orm",
  "hono",
  "ignore",
  "picomatch",
  "yaml",
  "zod",
];

const tscFlags = ["--noCheck", "--tsBuildInfoFile", "dist/.built/emit.tsbuildinfo"];
execFileSync(join(root, "node_modules/.bin/tsc"), tscFlags, { cwd: root, stdio: "inherit" });

const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
rmSync(join(root, "dist/chunks"), { recursive: true, force: true });
await build({
  cwd: root,
  input: Object.fromEntries(PROGRAMS.map((name) => [name, `${name}.ts`])),
  platform: "node",
  external: Object.keys(dependencies)
    .filter((name) => !BUNDLED.includes(name))
    .map((name) => new RegExp(`^${name}(/|$)`)),
  checks: { ineffectiveDynamicImport: false },
  output: { dir: "dist", chunkFileNames: "chunks/[name]-[hash].js" },
});

const licences = BUNDLED.map((name) => {
  const folder = join(root, "node_modules", name);
  const file = readdirSync(folder).find((candidate) => /^licen[cs]e/i.test(candidate));
  const { license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `${name} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
});
writeFileSync(join(root, "dist/chunks/LICENSES.txt"), licences.join("\n\n"));
