import { chmodSync, existsSync, realpathSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { runSandboxed } from "../../../sandbox/graded/sandbox.js";
import { relativeTo } from "../../../util/paths.js";
import type { Sandbox } from "../grader.js";
import { BUILD_SCRIPT, EXECUTABLE } from "./config.js";
import { runTraced, type Watcher } from "./traced.js";

const KEPT_CHARACTERS = 20_000;

/** Some builds ask git for a version. Fixed dates give the same files the same commit. */
const SEED_HISTORY = `[ -e .git ] || {
  git init -q && git add -A && GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z \\
    git -c user.name=developer -c user.email=developer@example.test commit -q -m 'Initial commit'
} >/dev/null 2>&1`;

/** Runs the build script through bash, which a script without a `#!` line most likely expects. */
const START_BUILD = `exec "$(command -v bash || echo /bin/sh)" -c ./${BUILD_SCRIPT}`;

export interface BuildOptions {
  env: NodeJS.ProcessEnv;
  seconds: number;
  memoryBytes?: number;
  sandbox?: Sandbox;
  /** Has the build traced. */
  watch?: Watcher;
}

export interface Built {
  /** Why there is no program. */
  problem?: string;
  /** The end of what the build printed. */
  output: string;
}

/** Runs a folder's `compile.sh` there, offline and with no cache, and checks that it made `./executable`. */
export async function buildProgram(folder: string, options: BuildOptions): Promise<Built> {
  const { env, seconds, memoryBytes, sandbox = { run: runSandboxed }, watch } = options;
  if (!isFileInside(folder, BUILD_SCRIPT)) return { problem: `there is no ${BUILD_SCRIPT}`, output: "" };
  rmSync(join(folder, EXECUTABLE), { recursive: true, force: true });
  chmodSync(join(folder, BUILD_SCRIPT), 0o755);

  const { code, signal, exceeded, stdout, stderr } = await sandbox.run(
    ["/bin/sh", "-c", `${SEED_HISTORY}\n${START_BUILD}`],
    {
      cwd: folder,
      env: { ...env, TMPDIR: "/tmp", GOCACHE: "/tmp/go-build" },
      writable: env.HOME ? [env.HOME] : [],
      limits: { wallSeconds: seconds, memoryBytes },
      launch: watch && ((command, place) => runTraced(command, { ...place, watch })),
    },
  );
  const output = Buffer.concat([stdout, stderr]).toString().slice(-KEPT_CHARACTERS);
  if (exceeded) return { problem: `${BUILD_SCRIPT} passed its ${exceeded} limit`, output };
  if (code !== 0) return { problem: `${BUILD_SCRIPT} ended with ${signal ?? `code ${code}`}`, output };
  if (!isFileInside(folder, EXECUTABLE))
    return { problem: `${BUILD_SCRIPT} made no ./${EXECUTABLE} inside the workspace`, output };
  chmodSync(join(folder, EXECUTABLE), 0o755);
  return { output };
}

/** A link that leads out of the folder would have the grader open something on a submission's behalf. */
function isFileInside(folder: string, name: string): boolean {
  const path = join(folder, name);
  if (!existsSync(path) || !statSync(path).isFile()) return false;
  return relativeTo(realpathSync(folder), realpathSync(path)) !== undefined;
}
