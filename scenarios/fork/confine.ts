// The files that a forked agent and its tests see: its attempt's folder, the system and the installed programs.
import { existsSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { socketsOfThisMachine } from "../../proxy/network/replaced-files.js";
import { dataFolders, toolsInTmp, type View } from "../../sandbox/graded/view.js";
import { type Layer, layers, viewWords } from "../../sandbox/mounts.js";
import { ISOLATE } from "../../sandbox/reference/stub.js";
import { attempt } from "../../util/attempt.js";
import { findProgram } from "../../util/find-program.js";
import { packagePath } from "../../util/package.js";
import { relativeTo } from "../../util/paths.js";
import { proctorFiles } from "../containers/mounts.js";
import type { Stage } from "../runner/stage.js";

/** What an installation or a version manager keeps beside its programs. Settings and logins are not among them. */
const BESIDE_PROGRAMS = "bin lib lib64 libexec include pyvenv.cfg versions installs plugins Cellar opt".split(
  " ",
);
const SYSTEM_PROGRAMS = /^(\/usr)?\/s?bin$/;
const TOOLCHAIN_VARIABLES = ["JAVA_HOME", "GOROOT", "RUSTUP_HOME", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"];

const isWithin = (path: string, folders: string[]) =>
  folders.some((folder) => relativeTo(folder, path) !== undefined);

/** `root` holds the attempt's workspace and home folder. `program` is the agent's, with the user's flags. */
export function confinedView(root: string, program: string[], env: NodeJS.ProcessEnv): Layer[] {
  const homes = [homedir(), attempt(() => userInfo().homedir) ?? homedir()];
  const project = /^\/(opt|usr\/src)\//.test(process.cwd()) ? [process.cwd()] : [];
  const personal = [...dataFolders(), "/tmp", "/dev/shm", tmpdir(), ...homes, ...project];
  const hidden = layers("hide", [...personal, ...toolsInTmp(env.PATH ?? "")]).filter(
    ({ target }) => target !== "/",
  );
  const covered = [...personal.filter((folder) => folder !== "/"), ...hidden.map(({ target }) => target)];

  const wanted = [...proctorFiles(), ...installed(program, env, homes)]
    .filter((path) => existsSync(path))
    .flatMap((path) => [path, realpathSync(path)])
    .filter((path) => isWithin(path, covered) && !isWithin(path, [root]))
    .filter(
      (path) => ![...homes, tmpdir(), process.cwd()].some((folder) => isWithin(folder, [realpathSync(path)])),
    );
  // A link that led to a program is hidden with its folder, so the program is laid in the link's place too.
  const shown = [...new Set(wanted)]
    .filter((path) => !wanted.some((outer) => relativeTo(outer, path)))
    .map((target): Layer => ({ kind: "read", source: realpathSync(target), target }));
  // The programs lent to an attempt stay on the PATH when it is graded.
  return [...hidden, ...shown, ...layers("write", [root]), ...layers("read", [join(root, "bin")])];
}

/** The tests run what the replayed commands wrote, so they are confined as those were. */
export function confinedForGrading(stage: Stage): Stage {
  async function confine({ cwd, hidden = [], readable = [], writable = [] }: View): Promise<string[]> {
    const view = viewWords([
      ...confinedView(dirname(stage.workspace), [], stage.env),
      ...layers("hide", [...(stage.sandbox.hidden ?? []), ...hidden, ...(await socketsOfThisMachine())]),
      ...layers("read", readable),
      ...layers("write", [cwd, ...writable]),
    ]);
    return [packagePath("dist/native/network"), "create", "--", ISOLATE, "enter", ...view, "--"];
  }
  return { ...stage, sandbox: { ...stage.sandbox, confine } };
}

/** The installations of the agent and of the programs on the PATH, as far as their links lead. */
function installed([name = "", ...flags]: string[], env: NodeJS.ProcessEnv, homes: string[]): string[] {
  const found = new Set<string>();
  const beside: string[] = [];

  function addFolder(folder: string): void {
    if (found.has(folder) || SYSTEM_PROGRAMS.test(folder)) return;
    found.add(folder);
    const prefix = dirname(folder);
    if (basename(prefix) === "node_modules") found.add(prefix);
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [])
      if (entry.isSymbolicLink()) addProgram(join(folder, entry.name));
    if (!/^(bin|shims)$/.test(basename(folder)) || homes.includes(prefix)) return;
    for (const name of BESIDE_PROGRAMS) beside.push(join(prefix, name));
  }

  function addProgram(file: string): void {
    if (found.has(file) || !attempt(() => statSync(file).isFile())) return;
    found.add(file);
    const packages = /^.*?\/node_modules(?=\/)/.exec(file)?.[0];
    if (packages) found.add(packages);
    else if (basename(dirname(file)) === "bin") addFolder(dirname(file));
    const link = attempt(() => readlinkSync(file));
    if (link) addProgram(resolve(realpathSync(dirname(file)), link));
  }

  const onPath = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  for (const folder of onPath) addFolder(resolve(folder));
  for (const file of [findProgram(name, env.PATH) ?? [], flags.filter(isAbsolute)].flat()) addProgram(file);
  return [...found, ...beside, ...TOOLCHAIN_VARIABLES.flatMap((variable) => env[variable] || [])];
}
