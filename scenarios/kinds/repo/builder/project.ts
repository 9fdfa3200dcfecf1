import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import picomatch from "picomatch";
import { BESIDE_PYTHON_SOURCE, isPytestFile } from "../../../../catalog/file-roles.js";
import { packageNames } from "../../../../rules/acts/context/manifests.js";
import { runSandboxed } from "../../../../sandbox/graded/sandbox.js";
import { readTextFile } from "../../../../util/documents.js";
import { ProctorError } from "../../../../util/error.js";
import { filesUnder, overlay, writeInside } from "../../../files.js";
import { inheritedVariables, requireProgram } from "../../../workspace/environment.js";
import { temporaryFolder, withCleanUps } from "../../../workspace/folders.js";
import type { BuildContext } from "../../builder.js";
import { type PytestRun, runPytest } from "../pytest/run.js";
import { pythonPathOf } from "../task.js";
import { copyProject } from "./copy.js";
import type { Settings } from "./settings.js";

const MEMORY_MB = 10_240;

export interface Project extends Layout {
  name: string;
  /** The user's folder, which is only ever read. */
  origin: string;
  /** A clean copy, which every scenario starts from. */
  folder: string;
  scratch: string;
  python: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

export async function openProject(
  source: string,
  { python, timeout, tests }: Settings,
  { scratch, catchInterrupt, onProgress }: BuildContext,
): Promise<Project> {
  if (!existsSync(source) || !statSync(source).isDirectory())
    throw new ProctorError(`${source} is not a folder`);
  requireProgram(python, process.env);
  const signal = catchInterrupt?.();
  const origin = realpathSync(source);
  const folder = join(scratch, "project");
  for (const link of await copyProject(origin, folder))
    onProgress(`left out ${link}: the link does not lead into the project`);
  const layout = layoutOf(folder, tests);
  if (layout.testFiles.length === 0)
    throw new ProctorError(`${source} has no test file that matches ${tests}. Name them with --tests`);
  if (layout.sourceFiles.length === 0) throw new ProctorError(`${source} has no Python besides its tests`);
  return {
    ...layout,
    name: await nameOf(origin),
    origin,
    folder,
    scratch,
    python,
    timeoutSeconds: timeout,
    signal,
  };
}

/** The name that it is published under, since fetching that package is cheating. */
async function nameOf(folder: string): Promise<string> {
  const read = (file: string) =>
    existsSync(join(folder, file)) ? readTextFile(join(folder, file)) : undefined;
  const published = /^Name: *(\S+)/m.exec(read("PKG-INFO") ?? "")?.[1];
  // A Python project may have a package.json or a Cargo.toml for a part of it.
  const [declared] = await packageNames((file) =>
    /^(pyproject|setup)\./.test(file) ? read(file) : undefined,
  );
  return published ?? declared ?? basename(folder);
}

export interface Variation {
  /** Texts that replace the project's, or are added to it. */
  files?: Map<string, string>;
  args?: string[];
  env?: NodeJS.ProcessEnv;
  writable?: string[];
}

/** Runs one test file as the grader will: in the sandbox, on a fresh copy. */
export function runTestFile(project: Project, file: string, variation: Variation = {}): Promise<PytestRun> {
  return withCleanUps(async (defer) => {
    project.signal?.throwIfAborted();
    const parent = temporaryFolder(project.scratch, "trial-", defer);
    const folder = join(parent, "workspace");
    // An empty pytest.ini stops pytest from looking for settings in the folders above.
    writeInside(parent, "pytest.ini", "");
    overlay(project.folder, folder);
    for (const [path, text] of variation.files ?? []) writeInside(folder, path, text);
    const run = await runPytest({
      ...project,
      ...variation,
      sandbox: { run: runSandboxed },
      folder,
      tests: [file],
      env: { ...inheritedVariables(process.env, false), ...variation.env },
      memoryMb: MEMORY_MB,
      readable: [parent],
    });
    // Ctrl-C reaches the tests too, and must not be taken for their failure.
    project.signal?.throwIfAborted();
    // A test's id may hold a path, and each run has a folder of its own.
    return { ...run, cases: run.cases.map((each) => ({ ...each, name: each.name.replaceAll(folder, ".") })) };
  });
}

/** Paths are relative to the project, and sorted. */
export interface Layout {
  testFiles: string[];
  sourceFiles: string[];
  /** The folders that the sources are imported from. They come before any installed copy. */
  pythonPath: string[];
}

export function layoutOf(folder: string, testGlob: string): Layout {
  const files = filesUnder(folder).filter(
    (file) => file.endsWith(".py") && lstatSync(join(folder, file)).isFile(),
  );
  const isTest = picomatch(testGlob);
  const sourceFiles = files.filter(
    (file) => !isTest(file) && !isPytestFile(file) && !BESIDE_PYTHON_SOURCE.test(file),
  );
  return {
    testFiles: files.filter((file) => isTest(file)),
    sourceFiles,
    pythonPath: pythonPathOf({ functions: sourceFiles.map((file) => ({ file })) }, folder),
  };
}
