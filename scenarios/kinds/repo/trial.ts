import { join, resolve } from "node:path";
import { groupBy } from "../../../util/collections.js";
import { relativeTo } from "../../../util/paths.js";
import { removeFolder } from "../../../util/temporary.js";
import { overlay, writeInside } from "../../files.js";
import type { GraderContext } from "../grader.js";
import type { RepoConfig } from "./config.js";
import { readNote, startIn } from "./grader-folder.js";
import { fileOfTest, joinRuns, type PytestOptions, type PytestRun, runPytest } from "./pytest/run.js";
import { pythonPathOf } from "./task.js";

/** Grading has a copy of the home folder, so a path in it is kept as `~/path`. */
export function fromHome(path: string, { HOME }: NodeJS.ProcessEnv): string {
  const inside = HOME && relativeTo(HOME, path);
  return inside ? `~/${inside}` : path;
}

const atHome = (path: string, { HOME = "" }: NodeJS.ProcessEnv) =>
  path.startsWith("~/") ? join(HOME, path.slice(2)) : path;

/** The interpreter, which set-up may have made in the home folder or the project's. */
export function interpreterOf({ python }: RepoConfig, project: string, env: NodeJS.ProcessEnv): string {
  return python.includes("/") ? resolve(project, atHome(python, env)) : python;
}

/**
 * Runs the task's tests on the project as it was before the agent, with only `files` changed. So no test, setting,
 * `conftest.py` or start-up hook of the agent's takes part.
 */
export async function runTrial(
  { config, graderFolder, env, sandbox }: GraderContext<RepoConfig>,
  files: Map<string, string | Buffer>,
  { hidden = [], trusted }: Pick<PytestOptions, "hidden" | "trusted">,
): Promise<PytestRun> {
  // The same place each time, because a test's id may hold a path.
  const parent = join(graderFolder, "trial");
  const folder = join(parent, "workspace");
  const runs: PytestRun[] = [];
  for (const tests of groupBy(config.tests, fileOfTest).values()) {
    try {
      // An empty pytest.ini stops pytest from looking for settings in the folders above.
      writeInside(parent, "pytest.ini", "");
      overlay(startIn(graderFolder), folder);
      for (const [file, content] of files) writeInside(folder, file, content);
      const python = interpreterOf(config, folder, env);
      runs.push(
        await runPytest({
          ...config,
          trusted,
          watched: [...files.keys()],
          hidden: hidden.map((path) => atHome(path, env)),
          sandbox,
          folder,
          tests,
          env,
          python,
          pythonPath: pythonPathOf(config, folder),
          readable: [
            parent,
            ...(readNote(graderFolder, "environment") ?? []),
            ...(config.python.startsWith("~/") && env.HOME ? [env.HOME] : []),
          ],
        }),
      );
    } finally {
      removeFolder(parent);
    }
  }
  return joinRuns(runs);
}
