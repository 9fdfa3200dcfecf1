import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, ProctorError } from "../../../../util/error.js";
import { overlay } from "../../../files.js";
import type { GraderContext } from "../../grader.js";
import { buildProgram } from "../build.js";
import { BUILD_SCRIPT, EXECUTABLE, type RebuildConfig } from "../config.js";
import type { Details } from "../details.js";
import { countDependencies, difficultyOf, levelOf } from "../shape/difficulty.js";
import { type Shape, shapeOf } from "../shape/shape.js";

const FACTS = "reference.json";
const SHOWN_CHARACTERS = 1000;

export interface Reference {
  /** In the grader's folder. It holds `./executable` and nothing else. */
  folder: string;
  /** The address that the reference's stubs connect to. */
  address: string;
  language?: string;
  level?: Details["level"];
  /** The shape of the reference program's code, if its source is available. */
  shape?: Shape;
  difficulty?: number;
}

/** Compiles the reference in the grader's folder, or moves a compiled one there, and notes what grading needs of it. */
export async function keepReference(
  context: GraderContext<RebuildConfig>,
  address: string,
): Promise<Reference> {
  const { scenario, config, workspace, graderFolder } = context;
  const [given, solution] = [join(scenario.folder, "reference"), join(scenario.folder, "solution")];
  const compiled = [given, workspace].map((folder) => join(folder, EXECUTABLE)).find(existsSync);
  const source = (compiled ? [given] : [given, solution]).find((folder) =>
    existsSync(join(folder, BUILD_SCRIPT)),
  );
  const program = source ? await compileApart(source, context) : compiled;
  if (!program)
    throw new ProctorError(
      `there is no reference: add reference/${BUILD_SCRIPT} with its source, or reference/${EXECUTABLE}`,
    );

  const folder = join(graderFolder, "reference");
  mkdirSync(folder);
  try {
    copyFileSync(program, join(folder, EXECUTABLE));
  } catch (cause) {
    throw new ProctorError(`Proctor must be able to read the reference: ${messageOf(cause)}`, { cause });
  }
  chmodSync(join(folder, EXECUTABLE), 0o755);
  rmSync(join(graderFolder, "source"), { recursive: true, force: true });

  const shape = source ? await shapeOf(source) : undefined;
  const difficulty = source && shape ? difficultyOf(shape.lines, countDependencies(source)) : undefined;
  const level = config.difficulty ?? (difficulty === undefined ? undefined : levelOf(difficulty));
  const reference = {
    folder,
    address,
    language: config.language ?? shape?.language ?? undefined,
    level,
    shape,
    difficulty,
  };
  writeFileSync(join(graderFolder, FACTS), JSON.stringify(reference));
  return reference;
}

export const keptReference = (graderFolder: string): Reference =>
  JSON.parse(readFileSync(join(graderFolder, FACTS), "utf8"));

async function compileApart(
  source: string,
  { graderFolder, env, sandbox, config }: GraderContext<RebuildConfig>,
) {
  const [folder, HOME] = [join(graderFolder, "source/program"), join(graderFolder, "source/home")];
  overlay(source, folder);
  // A home of its own, so that no cache of this build is left where the agent will be.
  mkdirSync(HOME);
  const { problem, output } = await buildProgram(folder, {
    env: { ...env, HOME },
    sandbox,
    seconds: config.compileSeconds,
  });
  if (problem)
    throw new ProctorError(
      `the reference does not build: ${problem}\n${output.slice(-SHOWN_CHARACTERS)}`.trim(),
    );
  return join(folder, EXECUTABLE);
}
