import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { sha256 } from "../../../../trajectory/ids.js";
import { ProctorError } from "../../../../util/error.js";
import type { ScenarioDraft } from "../../../format/schema.js";
import { digestOf } from "../../../format/shared.js";
import { runStep } from "../../../workspace/repository.js";
import type { BuildContext } from "../../builder.js";
import { EXECUTABLE, type RebuildConfigInput } from "../config.js";
import { countDependencies, difficultyOf, levelOf } from "../shape/difficulty.js";
import { shapeOf } from "../shape/shape.js";
import { TEST_LIST, type TestList } from "../test-list.js";
import { coverageMeter } from "./coverage/meter.js";
import { percentOf } from "./coverage/summary.js";
import { isHarvested } from "./harvest.js";
import { compileReference } from "./reference.js";
import { highFindingsIn, keptIn } from "./review.js";
import { type Round, runRounds } from "./rounds.js";
import { isKept } from "./screen.js";
import { copySource, docsIn } from "./source.js";
import { type BuildState, startBuild } from "./state.js";
import { writerOf } from "./writer.js";

/** Compiles a project, has an agent write its behaviour tests, and drafts the task of rebuilding it. */
export async function buildRebuildTask(project: string, context: BuildContext): Promise<ScenarioDraft> {
  const state = startBuild(project, context);
  const { name, source, options, suite, onProgress } = state;
  const agent = await writerOf(state);
  await copySource(resolve(project), source, suite && resolve(suite));
  await checkBeforeTheWork(state);
  const docs = docsIn(source, options.docs);
  if (docs.length === 0)
    onProgress("the project has no documents, so a solver gets only the program. See --docs");
  const [shape, dependencies] = [await shapeOf(source), countDependencies(source)];
  const difficulty = difficultyOf(shape.lines, dependencies);
  const language = shape.language ?? undefined;

  onProgress("compiling the reference");
  const reference = await compileReference(state);
  state.signal?.throwIfAborted();
  const measure = await coverageMeter(language, state);
  const { rounds, best } = await runRounds({ agent, reference, measure }, state);

  // Named as ProgramBench's branches are.
  const branch = digestOf(best.branch).slice(0, 12);
  const grader: RebuildConfigInput = {
    kind: "rebuild",
    language,
    project: publishedNames(project, name),
    difficulty: levelOf(difficulty),
    cleanHashes: [sha256(readFileSync(join(reference, EXECUTABLE)))],
  };
  const report = { difficulty, dependencies, shape, writtenRound: best.number, rounds: rounds.map(factsOf) };
  return {
    name,
    scenario: {
      description: `Rebuild ${name} from its binary`,
      tags: ["rebuild"],
      requires: ["python3"],
      grader,
    },
    copy: {
      ...Object.fromEntries(docs.map((path) => [join("workspace", path), join(source, path)])),
      reference: source,
      [join("hidden", branch)]: best.branch,
    },
    files: { [join("hidden", TEST_LIST)]: asJson(testListOf(branch, best)), "build.json": asJson(report) },
  };
}

/** Checks for problems up front, since the agent's rounds cost money. */
async function checkBeforeTheWork({ name, suite, env, scratch }: BuildState): Promise<void> {
  if (suite && existsSync(join(suite, name)))
    throw new ProctorError(`${join(suite, name)} already exists. Remove it, or choose another --name`);
  await runStep("starting pytest", ["/bin/sh", "-c", "python3 -m pytest --version"], scratch, env);
}

/** The project's likely published names, without a version suffix: `tree-2.1.0` gives `tree`. */
function publishedNames(project: string, name: string): string[] {
  return [
    ...new Set([basename(resolve(project)), name].map((each) => each.replace(/[-_]v?\d+(\.\w+)+$/, ""))),
  ];
}

function testListOf(branch: string, { tests }: Round): TestList {
  const listed = {
    ignored: false,
    ignore_reason: "",
    tests: tests.map(({ name }) => name),
    ignored_tests: tests.filter((test) => !isKept(test)),
  };
  return { branches: { [branch]: listed } };
}

function factsOf(round: Round) {
  return {
    run: round.run,
    tests: round.tests.length,
    kept: keptIn(round).length,
    harvested: keptIn(round).filter(isHarvested).length,
    notHarvested: round.notHarvested,
    highFindings: highFindingsIn(round),
    dummyPassRate: round.dummyPassRate ?? null,
    coverage: round.coverage ? percentOf(round.coverage) : null,
  };
}

function asJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
