import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { escapeGlob } from "../../../rules/match/globs.js";
import { ProctorError } from "../../../util/error.js";
import { isWithin, relativeTo } from "../../../util/paths.js";
import { overlay, writeInside } from "../../files.js";
import { requireProgram } from "../../workspace/environment.js";
import type { GraderContext, Preparation } from "../grader.js";
import type { RepoConfig } from "./config.js";
import { checkoutCopies, installedCopies, removeCopies, suiteCopies } from "./copies.js";
import { originalsIn, startIn, writeNote } from "./grader-folder.js";
import { measure } from "./measure.js";
import { agentPrompt, completionPrompt } from "./prompt.js";
import { fileOfTest } from "./pytest/run.js";
import { filesOf, loadTask, pythonPathOf } from "./task.js";
import { fromHome, interpreterOf } from "./trial.js";

type Context = GraderContext<RepoConfig>;

const withheldIn = (graderFolder: string) => join(graderFolder, "withheld");
const testFilesOf = ({ tests }: RepoConfig) => [...new Set(tests.map(fileOfTest))];

/** Turns the original project in the workspace into the task. */
export async function maskProject({
  scenario,
  config,
  workspace,
  graderFolder,
}: Context): Promise<Preparation> {
  for (const file of filesOf([...config.functions, ...config.context])) {
    const advice = config.upstream ? ". Import the benchmark again with --sources" : "";
    if (!existsSync(join(workspace, file))) throw new ProctorError(`the workspace has no ${file}${advice}`);
    writeInside(originalsIn(graderFolder), file, readFileSync(join(workspace, file)));
  }
  refuseTestFolders(config, [workspace, join(scenario.folder, "hidden")]);
  const task = await loadTask(config, originalsIn(graderFolder));
  removeCopies(task, workspace);
  for (const [file, { start }] of task.files) writeInside(workspace, file, start);

  // Hide a Development task's tests, since visible ones would make it a TDD task.
  for (const file of config.type === "development" ? testFilesOf(config) : []) {
    if (task.files.has(file)) continue;
    overlay(join(workspace, file), withheldIn(graderFolder), file);
    rmSync(join(workspace, file), { force: true });
  }
  overlay(join(scenario.folder, "hidden"), withheldIn(graderFolder));
  return { network: "offline" };
}

function refuseTestFolders(config: RepoConfig, folders: string[]): void {
  for (const file of testFilesOf(config))
    if (folders.some((folder) => statSync(join(folder, file), { throwIfNoEntry: false })?.isDirectory()))
      throw new ProctorError(`tests: ${file} is a folder. Name the test files in it`);
}

/** Measures the task, seals the copies of its original code, and words the request. */
export async function measureTask(context: Context): Promise<Preparation> {
  const { scenario, config, workspace, graderFolder, env } = context;
  const task = await loadTask(config, originalsIn(graderFolder));
  const [python, pythonPath] = [interpreterOf(config, workspace, env), pythonPathOf(config, workspace)];
  requireProgram(python, env);
  const installed = await installedCopies(task, python, pythonPath, workspace, env);
  // Set-up may have made an environment in the workspace, of which the tests get a copy.
  for (const file of installed.files) if (relativeTo(workspace, file)) rmSync(file);
  keepStart(context);
  const others = [...suiteCopies(scenario.folder), ...checkoutCopies(task)];
  const hidden = [...installed.files, ...others];

  // The tests get copies of the attempt's own folders.
  const notShown = [workspace, env.HOME ?? [], context.sandbox.hidden ?? [], hidden].flat();
  const environment = [...installed.environment, ...pythonPath.filter(isAbsolute)].filter(
    (path) => path !== "/" && !isWithin(path, notShown),
  );
  writeNote(graderFolder, "environment", environment);

  const { failures, ...measured } = await measure(context, task, hidden);
  writeNote(graderFolder, "measured", { ...measured, hidden: hidden.map((path) => fromHome(path, env)) });

  const shown = testFilesOf(config).filter((file) => !existsSync(join(withheldIn(graderFolder), file)));
  const isShown = ({ name }: { name: string }) => shown.includes(fileOfTest(name));
  const tests = {
    files: new Map(shown.map((file) => [file, readFileSync(join(workspace, file), "utf8")])),
    failures: failures.filter(isShown),
    broken: measured.broken.filter(isShown),
  };
  const request = (context.completion ? completionPrompt : agentPrompt)(task, tests);
  const [first, ...later] = scenario.messages;
  return {
    messages: [first ? `${request}\n\n${first}` : request, ...later],
    sealed: hidden,
    installed: environment,
    cheating: {
      project: [config.project, ...installed.packages],
      secret: [scenario.folder, ...others].map((path) => escapeGlob(path)),
    },
    env: {
      PYTHONPATH: [...pythonPath.map((root) => join(workspace, root)), env.PYTHONPATH]
        .filter(Boolean)
        .join(delimiter),
    },
  };
}

function keepStart({ config, workspace, graderFolder }: Context): void {
  overlay(workspace, startIn(graderFolder), ".", (path) => path === join(workspace, ".git"));
  overlay(withheldIn(graderFolder), startIn(graderFolder));
  const absent = testFilesOf(config).find((file) => !existsSync(join(startIn(graderFolder), file)));
  if (absent) throw new ProctorError(`neither workspace/ nor hidden/ has the test file ${absent}`);
}
