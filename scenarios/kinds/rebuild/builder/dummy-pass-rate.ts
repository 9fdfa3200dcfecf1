import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import type { TestCase } from "../../../../auditor/tests/junit.js";
import { runTests } from "../../../../auditor/tests/run-tests.js";
import { environmentFor } from "../../../../auditor/tests/workspace-copy.js";
import { DEPENDENCY_FOLDER } from "../../../../catalog/folders.js";
import { ProctorError } from "../../../../util/error.js";
import { relativeTo } from "../../../../util/paths.js";
import { quoteCommand } from "../../../../util/text.js";
import { overlay, writeInside } from "../../../files.js";
import { temporaryFolder, withCleanUps } from "../../../workspace/folders.js";
import { type DummyReport, tryDummies } from "./dummies.js";

const SHOWN_CHARACTERS = 1500;
/** pytest's exit codes for a run that went to its end. */
const FINISHED = [0, 1];

export interface DummyOptions {
  /** The project's root, where pytest is started. */
  folder?: string;
  /** The program that the tests start, relative to `folder`. It need not exist. */
  program?: string;
}

/**
 * Runs pytest on `paths` in copies of the project, each with a trivially wrong program in place of the real one.
 *
 * @example
 * const { rate, passed } = await dummyPassRate(["tests"], { program: "build/tool" });
 */
export async function dummyPassRate(
  paths: string[],
  { folder = ".", program = "executable" }: DummyOptions = {},
): Promise<DummyReport> {
  const project = resolve(folder);
  const inProject = (path: string) => {
    const relative = relativeTo(project, resolve(project, path));
    if (relative === undefined)
      throw new ProctorError(`${path} is outside ${project}. Start from the project's root`);
    return relative || ".";
  };
  const [tests, place] = [paths.map(inProject), inProject(program)];
  return tryDummies((commands) =>
    withCleanUps(async (defer) => {
      const scratch = temporaryFolder(tmpdir(), "proctor-dummy-", defer);
      const [copy, mark] = [join(scratch, "project"), join(scratch, "started")];
      copyProject(project, copy, scratch);
      writeInside(copy, place, `#!/bin/sh\n: > ${quoteCommand([mark])}\n${commands}\n`, 0o755);
      const env = environmentFor(project, copy);
      // Tests may also start the program by its name alone.
      writeInside(
        scratch,
        join("bin", basename(place)),
        `#!/bin/sh\nexec ${quoteCommand([join(copy, place)])} "$@"\n`,
        0o755,
      );
      const cases = await runPytest(tests, copy, {
        ...env,
        PATH: join(scratch, "bin") + delimiter + env.PATH,
      });
      if (existsSync(mark)) return cases;
      throw new ProctorError(
        `No test started ${program}, so no dummy was tried. Name the program that the tests run`,
      );
    }),
  );
}

function copyProject(project: string, copy: string, scratch: string): void {
  if (relativeTo(project, dirname(scratch)) !== undefined)
    throw new ProctorError(
      `${project} holds the temporary folder, so it cannot be copied. Start from the project's root`,
    );
  const names = readdirSync(project).filter((name) => name !== ".git");
  for (const name of names.filter((each) => !DEPENDENCY_FOLDER.test(each)))
    overlay(join(project, name), copy, name);
  for (const name of names.filter((each) => DEPENDENCY_FOLDER.test(each)))
    symlinkSync(join(project, name), join(copy, name));
}

async function runPytest(tests: string[], folder: string, env: NodeJS.ProcessEnv): Promise<TestCase[]> {
  const junit = "../results.xml";
  // A project's own `-x` would stop at the first test that a dummy fails.
  const pytest = ["python3", "-m", "pytest", "-q", "--tb=line", "--maxfail=0", `--junitxml=${junit}`];
  const command = quoteCommand([...pytest, ...tests.map((path) => `./${path}`)]);
  const { cases, exitCode = -1, reason, output = "" } = await runTests({ command, junit }, folder, env);
  if (cases && FINISHED.includes(exitCode)) return cases;
  const said = [reason, output.trim().slice(-SHOWN_CHARACTERS)].filter(Boolean).join("\n");
  throw new ProctorError(`python3 -m pytest did not run the tests: ${said}`);
}
