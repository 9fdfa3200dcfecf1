// Installs the tools that the end-to-end tests need. Each part is skipped while its pins are unchanged.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";

const here = import.meta.dirname;
export const toolsFolder = resolve(process.env.PROCTOR_E2E_TOOLS ?? join(here, ".tools"));

export const read = (file) => readFileSync(join(here, file), "utf8");
const succeeds = (program, ...args) => spawnSync(program, args, { stdio: "ignore" }).status === 0;

function run(cwd, program, ...args) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const { status, error } = spawnSync(program, args, { cwd, env, stdio: ["ignore", 2, 2] });
  if (status !== 0) throw new Error(`\`${program} ${args.join(" ")}\` failed: ${error?.message ?? status}`);
}

/** Writes `files` into the tool's folder and runs `install` there, unless the same files were installed. */
function installOnce(name, files, install) {
  const folder = join(toolsFolder, name);
  const stamp = join(folder, `.installed-${Object.keys(files)[0]}`);
  const pins = JSON.stringify(files);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === pins) return;
  console.error(`Installing ${name}…`);
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  install(folder);
  writeFileSync(stamp, pins);
}

export function installPython(name, requirements, flags = []) {
  installOnce(name, { "requirements.txt": requirements }, (folder) => {
    run(folder, "python3", "-m", "venv", ".");
    run(folder, join(folder, "bin/pip"), "install", "--quiet", ...flags, "--requirement", "requirements.txt");
  });
}

export function installDebian(packages) {
  if (!succeeds("apt-get", "--version")) {
    console.error(`No apt-get here. The tests expect the equivalents of: ${packages.join(", ")}`);
    return;
  }
  const status = (name) => spawnSync("dpkg", ["--status", name], { encoding: "utf8" }).stdout;
  const missing = packages.filter((name) => !status(name).includes("ok installed"));
  if (missing.length === 0) return;
  const aptGet = [...(process.getuid() === 0 ? [] : ["sudo"]), "apt-get", "-o", "DPkg::Lock::Timeout=300"];
  run(here, ...aptGet, "update", "-qq");
  run(here, ...aptGet, "install", "-qq", "--yes", "--no-install-recommends", ...missing);
}

export function installAgents() {
  const agents = { "package.json": read("package.json"), "package-lock.json": read("package-lock.json") };
  installOnce("agents", agents, (folder) => run(folder, "npm", "ci"));
}

/** The Debian packages of those programs that are not on the PATH. */
const packagesFor = (programs) =>
  Object.entries(programs).flatMap(([program, name]) =>
    succeeds("sh", "-c", `command -v ${program}`) ? [] : name,
  );

/**
 * A tool is a file `tools/NAME.json` with any of `apt`, `pip`, `pipFlags` (lists), `npm` (name to version) and
 * `programs` (name to Debian package).
 */
export function installTools() {
  const tools = readdirSync(join(here, "tools")).map((file) => ({
    name: basename(file, ".json"),
    ...JSON.parse(read(`tools/${file}`)),
  }));
  installDebian(tools.flatMap(({ apt = [], programs = {} }) => [...apt, ...packagesFor(programs)]));

  installAgents();
  installPython("python", read("requirements.txt"));

  for (const { name, pip, pipFlags, npm, allowScripts } of tools) {
    if (pip) installPython(name, pip.join("\n"), pipFlags);
    if (!npm) continue;
    const manifest = JSON.stringify({ private: true, dependencies: npm, allowScripts });
    installOnce(name, { "package.json": manifest }, (folder) => run(folder, "npm", "install"));
  }
}
