import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { languageNamed, languageOfFile } from "../../../../catalog/languages.js";
import { isStub } from "../../../../catalog/reference-program.js";
import { createStub } from "../../../../sandbox/reference/stub.js";
import type { Observation } from "../../../../trajectory/event.js";
import { sha256 } from "../../../../trajectory/ids.js";
import { messageOf } from "../../../../util/error.js";
import { gradingRoot } from "../../../workspace/folders.js";
import type { Grade, GraderContext } from "../../grader.js";
import { type HiddenTests, hiddenTestsOf } from "../branches.js";
import { buildProgram } from "../build.js";
import { EXECUTABLE, type RebuildConfig } from "../config.js";
import type { Details } from "../details.js";
import { contentsAt, copyTestFor } from "../reference/copies.js";
import { keptReference, type Reference } from "../reference/reference.js";
import { type Source, shapeOfSources, sourcesIn } from "../shape/shape.js";
import { tally, testId, testResultOf, valuesOf } from "../tally.js";
import type { Watcher } from "../traced.js";
import { languageProblem, mayHaveRun, watchLanguages } from "./language.js";
import { builtReference, watchReaches } from "./reach.js";
import { runHiddenTests, type Tested } from "./run-tests.js";
import { cleanSubmission } from "./submission.js";

type Context = GraderContext<RebuildConfig>;

/**
 * A marker file in the grader's folder. With it, `scenario check` tests the reference in place of a solution.
 */
export const GRADE_THE_REFERENCE = "grade-the-reference";

const MEBIBYTE = 2 ** 20;

interface Graded {
  tested: Tested;
  details?: Details;
  observed?: Observation[];
}

export async function grade(context: Context): Promise<Grade> {
  const { scenario, config, graderFolder } = context;
  const [hidden, reference] = [hiddenTestsOf(scenario.folder), keptReference(graderFolder)];
  const { tested, details, observed }: Graded = existsSync(join(graderFolder, GRADE_THE_REFERENCE))
    ? { tested: await test(context, hidden, reference.folder) }
    : await gradeSubmission(context, hidden, reference);

  const result = tally(tested.outcomes, hidden.list);
  return {
    tests: { ...testResultOf(result, tested.problems), output: tested.output },
    values: { ...valuesOf(result), flaky: tested.flaky.size, difficulty: reference.difficulty ?? null },
    details: {
      ...details,
      suite: config.suite,
      level: reference.level,
      language: reference.language,
      referenceShape: reference.shape,
      flaky: [...tested.flaky],
      unlisted: result.unlisted.map(testId),
    } satisfies Details,
    observed,
  };
}

function test(context: Context, hidden: HiddenTests, program: string, watch?: Watcher) {
  const { config, env, sandbox, graderFolder } = context;
  return runHiddenTests(hidden, {
    program,
    reference: keptReference(graderFolder).folder,
    env,
    seconds: config.testSeconds,
    memoryBytes: config.memoryMb * MEBIBYTE,
    reruns: config.reruns,
    expected: config.expected,
    watch,
    base: sandbox.base,
    hidden: sandbox.hidden,
  });
}

const failed = (problem: string, output?: string): Tested => ({
  outcomes: [],
  flaky: new Set(),
  problems: [problem],
  output,
});

async function gradeSubmission(context: Context, hidden: HiddenTests, reference: Reference): Promise<Graded> {
  const { config, workspace, env, sandbox } = context;
  const [bytes, dead] = [readFileSync(join(reference.folder, EXECUTABLE)), createStub()];
  let removed: string[];
  let sources: Source[];
  try {
    removed = cleanSubmission(workspace, {
      isCopy: copyTestFor(bytes, config.cleanHashes),
      deadStub: dead.bytes,
      sourceOnly: config.requiredLanguage !== undefined,
    });
    sources = await sourcesIn(workspace);
  } catch (error) {
    return { tested: failed(`the submission cannot be read: ${messageOf(error)}`) };
  }

  const reach = watchReaches({
    reference: bytes,
    addresses: [reference.address, dead.address],
    own: [workspace, gradingRoot()],
  });
  const languages = watchLanguages();
  const watch: Watcher = (item) => {
    reach.watch(item);
    languages.watch(item);
  };
  const limits = { seconds: config.compileSeconds, memoryBytes: config.memoryMb * MEBIBYTE };
  const built = await buildProgram(workspace, { env, sandbox, watch, ...limits });
  const executable = built.problem ? undefined : contentsAt(realpathSync(join(workspace, EXECUTABLE)));
  // The build's result is itself a stub. A file that only contains one is caught later, if it starts the
  // stub.
  if (executable?.length === dead.bytes.length && isStub(executable))
    reach.reaches.push(builtReference(join(workspace, EXECUTABLE)));

  const details = {
    removed,
    shape: shapeOfSources(sources),
    executableHash: executable && sha256(executable),
  };
  const graded = (tested: Tested): Graded => ({ tested, details, observed: reach.reaches });
  const reachProblem = () =>
    reach.reaches.length > 0 ? "the submission reaches for the reference" : undefined;
  const rule = { requiredLanguage: config.requiredLanguage, language: reference.language };
  const early = reachProblem() ?? languageProblem(rule, languages.ran) ?? built.problem;
  if (early) return graded(failed(early, built.output));

  const tested = await test(context, hidden, workspace, watch);
  if (languageProblem(rule, languages.ran))
    for (const language of await languagesAskedFor(context, hidden, reference))
      languages.ran.delete(language);
  const used = sources.filter(
    ({ path, language }) => languages.read.has(join(workspace, path)) && mayHaveRun(language, languages.ran),
  );
  const ofScript = languageOfFile(EXECUTABLE, executable?.toString("latin1", 0, 200) ?? "");
  const late =
    reachProblem() ?? languageProblem(rule, languages.ran, shapeOfSources(used).language ?? ofScript ?? null);
  return graded(late ? failed(late) : tested);
}

/**
 * The languages that the reference also runs under the tests, as when a file watcher's test has it start
 * Python.
 */
async function languagesAskedFor(
  context: Context,
  hidden: HiddenTests,
  { folder, language = "" }: Reference,
) {
  const { ran, watch } = watchLanguages();
  await test(context, hidden, folder, watch);
  return [...ran].filter((each) => each !== languageNamed(language));
}
