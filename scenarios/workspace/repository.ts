import { existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { ProctorError } from "../../util/error.js";
import { runSubprocess } from "../../util/subprocess.js";
import type { Scenario } from "../format/schema.js";

const STEP_SECONDS = 1800;
const SHOWN_CHARACTERS = 1000;
/** Fixed, so that the same files give the same commit, and whatever set-up commits comes later. */
const FIRST_COMMIT_DATE = "2020-01-01T00:00:00Z";

export const GIT_CONFIG = "[user]\nname = developer\nemail = developer@example.test\n";

/**
 * Runs one set-up step of a scenario and returns its output. On failure, the error quotes the output's end.
 */
export async function runStep(
  what: string,
  argv: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const { code, timedOut, stdout, stderr } = await runSubprocess(argv, {
    cwd,
    env,
    timeoutSeconds: STEP_SECONDS,
  });
  if (code === 0) return stdout.trim();
  const said = (stdout + stderr).trim().slice(-SHOWN_CHARACTERS);
  throw new ProctorError(
    `${what} ${timedOut ? "timed out" : `failed with code ${code}`}${said && `: ${said}`}`,
  );
}

const git = (args: string[], cwd: string, env: NodeJS.ProcessEnv) =>
  runStep(`git ${args[0]}`, ["git", ...args], cwd, env);

/** Checks a commit out by way of a hidden clone, so that the workspace gets its ancestors and nothing else. */
export async function checkOut(
  { folder, workspace: { git: source } }: Scenario,
  { workspace, graderFolder }: { workspace: string; graderFolder: string },
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (!source) return;
  const own = Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE)$/.test(name)),
  );
  const local = resolve(folder, source.repository);
  const clone = join(graderFolder, "source.git");
  await git(
    ["clone", "-q", "--mirror", "--", existsSync(local) ? local : source.repository, clone],
    graderFolder,
    own,
  );
  const commit = await git(
    ["rev-parse", "--verify", "--end-of-options", `${source.commit}^{commit}`],
    clone,
    own,
  );
  await git(["init", "-q", "--initial-branch=main"], workspace, own);
  await git(["fetch", "-q", "--no-tags", "--update-shallow", clone, commit], workspace, own);
  await git(["reset", "-q", "--hard", commit], workspace, own);
  rmSync(join(workspace, ".git/FETCH_HEAD"), { force: true });
}

export async function commitFiles(workspace: string, env: NodeJS.ProcessEnv): Promise<void> {
  const fresh = !existsSync(join(workspace, ".git"));
  const script = fresh
    ? "git init -q --initial-branch=main && git add -A && git commit -q --allow-empty -m 'Initial commit'"
    : "git add -A && { git diff --cached --quiet || git commit -q -m 'Add project files'; }";
  const dates = fresh && { GIT_AUTHOR_DATE: FIRST_COMMIT_DATE, GIT_COMMITTER_DATE: FIRST_COMMIT_DATE };
  await runStep("committing the workspace", ["/bin/sh", "-c", script], workspace, { ...env, ...dates });
}
