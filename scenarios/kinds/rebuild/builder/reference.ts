import { existsSync } from "node:fs";
import { join } from "node:path";
import { ProctorError } from "../../../../util/error.js";
import { overlay, writeInside } from "../../../files.js";
import { buildProgram } from "../build.js";
import { BUILD_SCRIPT, EXECUTABLE } from "../config.js";
import { buildCommandFor, buildScript, programIn } from "./recipe.js";
import type { BuildState } from "./state.js";

const BUILD_SECONDS = 900;
const SHOWN_CHARACTERS = 1500;

/**
 * Gives a folder that holds the compiled program alone. The source gets a `compile.sh`, unless it has one that
 * the options do not replace.
 */
export async function compileReference(state: BuildState): Promise<string> {
  const { source, options, name, env } = state;
  const built = state.newFolder("built");
  if (existsSync(join(source, BUILD_SCRIPT)) && !options.build && !options.program) {
    await compile(source, built, env);
    return programAlone(join(built, EXECUTABLE), state);
  }
  const command = options.build ?? buildCommandFor(source);
  const writeScript = (script: string) => writeInside(source, BUILD_SCRIPT, script, 0o755);
  // Without `--program`, its path is known only after a build, so this first script makes an empty
  // `executable`.
  writeScript(
    options.program
      ? buildScript(command, options.program)
      : buildScript(`${command}\n[ -e ${EXECUTABLE} ] || : > ${EXECUTABLE}`),
  );
  await compile(source, built, env);
  const program = options.program ?? programIn(built, name);
  writeScript(buildScript(command, program));
  return programAlone(join(built, options.program ? EXECUTABLE : program), state);
}

/** Builds a copy of the source in `folder`, offline and as the grader will. */
export async function compile(source: string, folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  overlay(source, folder);
  const { problem, output } = await buildProgram(folder, { env, seconds: BUILD_SECONDS });
  if (!problem) return;
  const said = output.trim().slice(-SHOWN_CHARACTERS);
  throw new ProctorError(
    `The project does not build: ${problem}. The build has no network, so dependencies must be vendored${said && `\n${said}`}`,
  );
}

/** A folder with the built program and nothing else, so that no test can lean on the source. */
export function programAlone(program: string, { newFolder }: BuildState): string {
  const folder = newFolder("program");
  overlay(program, folder, EXECUTABLE);
  return folder;
}
