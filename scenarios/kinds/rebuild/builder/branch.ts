import { existsSync, lstatSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HISTORY_OR_CACHE } from "../../../../catalog/folders.js";
import { packagePath } from "../../../../util/package.js";
import { filesUnder, overlay, writeInside } from "../../../files.js";

/** The one folder whose files are the agent's. The rest of a branch is ours. */
export const TESTS = "eval/tests";
/** The message that conftest.py gives a test that it stopped for taking too long. */
export const OVER_TIME = "over the time limit of one test";
/** For one run of all the tests, as in grading. */
export const BRANCH_SECONDS = 3600;

const RUN_SCRIPT = `#!/bin/sh
cd "$(dirname "$0")" || exit 1
exec python3 -B -m pytest tests -q --tb=short --junitxml=results.xml "$@"
`;

/** Makes `folder` a test branch as the grader runs it, with the tests that are in `workspace`. */
export function writeBranch(folder: string, testSeconds: number, workspace?: string): void {
  const settings = [
    "[pytest]",
    "addopts = -p no:cacheprovider --continue-on-collection-errors",
    `test_seconds = ${testSeconds}`,
  ];
  writeInside(folder, "eval/run.sh", RUN_SCRIPT, 0o755);
  writeInside(folder, "eval/pytest.ini", `${settings.join("\n")}\n`);
  writeInside(
    folder,
    "eval/conftest.py",
    readFileSync(packagePath("scenarios/kinds/rebuild/builder/conftest.py")),
  );
  writeInside(folder, join(TESTS, "__init__.py"), "");
  if (workspace) for (const path of testFilesIn(workspace)) overlay(join(workspace, path), folder, path);
}

/** These tests are no longer collected, so that one that hangs costs no time. */
export function dropTests(branch: string, names: string[]): void {
  const file = join(branch, "eval/dropped.txt");
  const earlier = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  writeFileSync(file, [...new Set([...earlier, ...names])].filter(Boolean).join("\n"));
}

/** Links are left behind: they could bring any file of this machine into the scenario. */
function testFilesIn(workspace: string): string[] {
  const tests = join(realpathSync(workspace), TESTS);
  if (!existsSync(tests) || realpathSync(tests) !== tests || !lstatSync(tests).isDirectory()) return [];
  return filesUnder(tests, `${TESTS}/`).filter(
    (path) =>
      !path.split("/").some((name) => HISTORY_OR_CACHE.test(name)) &&
      lstatSync(join(workspace, path)).isFile(),
  );
}
