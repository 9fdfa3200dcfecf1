// Compiles the C programs into dist/native or in the folder given as an argument.
// CC and CFLAGS are honoured. Outside CI a failure is only a warning, as Proctor then records in portable mode.
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { root } from "./sources.mjs";

const FLAGS = ["-std=gnu11", "-O2", "-Wall", "-Wextra", "-pthread"];
const NETWORK = join(root, "proxy/network/c");
const MOUNTS = join(root, "sandbox/c/mounts.c");
/** @type {Record<string, [folder: string, ...shared: string[]]>} */
const PROGRAMS = {
  tracer: ["proxy/capture/tracer/c"],
  "pass-descriptors": ["proxy/terminal/c"],
  network: ["proxy/network/c"],
  sandbox: ["sandbox/graded/c", MOUNTS, `${NETWORK}/namespaces.c`, `${NETWORK}/loopback.c`],
  isolate: ["sandbox/reference/c", MOUNTS, `${NETWORK}/namespaces.c`],
};
/** @param {string} [text] */
const words = (text = "") => text.split(/\s+/).filter(Boolean);
const [compiler = "cc", ...compilerArgs] = words(process.env.CC);
const extraFlags = words(process.env.CFLAGS);
const destination = resolve(process.argv[2] ?? join(root, "dist/native"));

/**
 * Returns why the program could not be built, if it could not.
 * @param {string} folder
 * @param {string} output
 * @param {string[]} [shared]
 */
function compile(folder, output, shared = []) {
  if (process.platform !== "linux") return "it needs Linux";
  const sources = readdirSync(folder).filter((file) => file.endsWith(".c"));
  const args = [...compilerArgs, ...FLAGS, ...extraFlags, "-o", `${output}.new`, ...sources, ...shared];
  // A static program starts faster, but not every system has a static C library, and sanitizers need the other.
  const linkings = extraFlags.some((flag) => flag.startsWith("-fsanitize")) ? [[]] : [["-static"], []];
  let problem;
  for (const linking of linkings) {
    const { status, error, stderr } = spawnSync(compiler, [...args, ...linking], {
      cwd: folder,
      encoding: "utf8",
    });
    if (error) return `the C compiler "${compiler}" could not be run`;
    problem = `the compiler said:\n${stderr}`;
    if (status !== 0) continue;
    process.stderr.write(stderr);
    // Renamed into place, because the old one may be running.
    return void renameSync(`${output}.new`, output);
  }
  return problem;
}

// node-pty ships its macOS helper without the run bit, and only whoever installs may be able to set it.
if (process.platform === "darwin") {
  const manifest = createRequire(import.meta.url).resolve("node-pty/package.json");
  const helper = join(manifest, `../prebuilds/darwin-${process.arch}/spawn-helper`);
  if (existsSync(helper)) chmodSync(helper, 0o755);
}

mkdirSync(destination, { recursive: true });
for (const [name, [folder, ...shared]] of Object.entries(PROGRAMS)) {
  const problem = compile(join(root, folder), join(destination, name), shared);
  if (!problem) continue;
  rmSync(join(destination, name), { force: true });
  console.error(`The native program "${name}" was not built: ${problem}`);
  if (process.env.CI === "true" && process.platform === "linux") process.exit(1);
  console.error("Proctor works without it, but sees less. `proctor doctor` explains.");
}
