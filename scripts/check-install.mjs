// Installs the packed package outside the checkout and uses it as an ordinary user. Compiling the native
// modules takes minutes, so the checkout's are copied in; with `--git`, npm does everything from a git URL.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "./sources.mjs";

const NOBODY = 65534;
const folder = mkdtempSync(join(tmpdir(), "proctor-install-"));
chmodSync(folder, 0o755);

/** @type {(cwd: string, program: string, args: string[], options?: object) => string} */
const run = (cwd, program, args, options) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", 2], ...options });

const USE_LIBRARY = `import { type Audit, auditRun, fleissKappa, openStore, startViewer } from "agent-proctor";
const store = openStore();
const audit: Audit = await auditRun(store, "last");
const viewer = await startViewer({ store });
const page = await fetch(viewer.url);
await viewer.close();
if (!page.ok || audit.run === "" || fleissKappa([[2, 0], [0, 2]]) !== 1) throw new Error("The library does not work");
`;

/** @type {(name: string, install: (project: string) => void) => void} */
function check(name, install) {
  const [project, home] = [join(folder, name), join(folder, `${name}-home`)];
  for (const each of [project, home, join(home, "work")]) mkdirSync(each);
  for (const each of [home, join(home, "work")]) chmodSync(each, 0o777);
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  install(project);

  writeFileSync(join(project, "use.ts"), USE_LIBRARY);
  const types = [
    "--strict",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--types",
    "node",
    "--typeRoots",
    join(root, "node_modules/@types"),
  ];
  run(project, join(root, "node_modules/.bin/tsc"), [...types, "use.ts"], { stdio: "inherit" });

  const user = {
    env: { PATH: process.env.PATH, HOME: home },
    ...(process.getuid?.() === 0 && { uid: NOBODY, gid: NOBODY }),
  };
  /** @param {string[]} args */
  const proctor = (...args) =>
    run(join(home, "work"), join(project, "node_modules/.bin/proctor"), args, user);
  proctor("run", "--capture", "notify", "--no-audit", "--", "touch", "made");
  if (!proctor("events", "last", "--kind", "write").includes("made"))
    throw new Error("The write was not recorded");
  proctor("audit", "last");
  proctor("eval", "slugify-keep-config", "--agent", "scripted:compliant");
  if (!proctor("export", "last", "--format", "html").includes("<script"))
    throw new Error("The viewer's app is missing");
  run(project, process.execPath, ["use.js"], user);
  console.log(`Installed from ${name}: run, audit, eval, the viewer and the typed library work`);
}

/** @param {string} project */
function installTarball(project) {
  /** @type {[{ filename: string, files: { path: string }[] }]} */
  const [{ filename, files }] = JSON.parse(
    run(root, "npm", ["pack", "--json", "--pack-destination", folder]),
  );
  const isTest = /^(?!scenarios\/library\/).*(\.test\.|\.e2e\.|fixtures|^testing\/)/;
  const strays = files.map(({ path }) => path).filter((path) => isTest.test(path));
  if (strays.length > 0) throw new Error(`The package holds tests or fixtures: ${strays.join(", ")}`);

  run(project, "npm", ["install", "--ignore-scripts", "--prefer-offline", join(folder, filename)]);
  for (const built of ["better-sqlite3/build/Release", "node-pty/build/Release"]) {
    cpSync(join(root, "node_modules", built), join(project, "node_modules", built), { recursive: true });
  }
  run(join(project, "node_modules/agent-proctor"), "npm", ["run", "--silent", "postinstall"]);
}

try {
  if (process.argv.includes("--git"))
    check("git", (project) => run(project, "npm", ["install", `git+file://${root}`]));
  else check("tarball", installTarball);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
