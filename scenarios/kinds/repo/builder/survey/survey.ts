import { basename, dirname } from "node:path";
import { inNaturalOrder } from "../../../../../util/collections.js";
import { ProctorError } from "../../../../../util/error.js";
import { plural } from "../../../../../util/text.js";
import { type Drop, describeDrops, orDropped } from "../dropped.js";
import { inOrder } from "../in-order.js";
import type { Project } from "../project.js";
import { type Block, coreBlock } from "./blocks.js";
import { labelOf, readFunctions, type SourceFunction } from "./sources.js";
import { type TracedFile, traceFile } from "./trace.js";

/** The most test files for a task. A helper that every test reaches would otherwise run the whole suite. */
const MOST_TEST_FILES = 3;

/** A function with a block that is worth masking. */
export interface Candidate extends SourceFunction {
  block: Block;
  tests: string[];
}

export interface Survey {
  /** The one with the most tested logic first. */
  candidates: Candidate[];
  /** Pieces of the tests' call stacks, outermost first. */
  chains: SourceFunction[][];
  testFiles: Omit<TracedFile, "traces">[];
}

/** Finds out which tests reach which functions, and picks a block in each. */
export async function surveyProject(
  project: Project,
  jobs: number,
  say: (line: string) => void,
): Promise<Survey> {
  const { functions, drops } = await readFunctions(project.folder, project.sourceFiles);
  const traced = await traceAll(project, functions, jobs, say);
  const reach = traced.map((each) => ({ ...each, testsByFunction: countTests(each) }));

  const candidates: Candidate[] = [];
  const nodes = functions.map((source, number) => {
    const tests = reach
      .map((each) => ({ ...each, count: each.testsByFunction.get(number) ?? 0 }))
      .filter(({ count }) => count > 0)
      .sort(
        (a, b) => namesModule(b.file, source.file) - namesModule(a.file, source.file) || b.count - a.count,
      )
      .slice(0, MOST_TEST_FILES);
    const linesRun = new Set(
      tests.flatMap(({ traces }) => traces.flatMap(({ lines }) => lines[source.file] ?? [])),
    );
    const block = tests.length > 0 ? coreBlock(source.suites, linesRun) : "no passing test reaches it";
    if (typeof block === "string") {
      drops.push({ name: labelOf(source), reason: block });
      return source;
    }
    const candidate = { ...source, block, tests: tests.map(({ file }) => file).sort() };
    candidates.push(candidate);
    return candidate;
  });

  say(`${candidates.length} of ${plural(functions.length, "function")} have a core block`);
  for (const line of describeDrops(drops)) say(line);
  return {
    candidates: candidates.sort((a, b) => b.block.weight - a.block.weight),
    chains: distinctChains(traced).map((chain) => chain.flatMap((number) => nodes[number] ?? [])),
    testFiles: traced.map(({ file, passing, seconds }) => ({ file, passing, seconds })),
  };
}

async function traceAll(
  project: Project,
  functions: SourceFunction[],
  jobs: number,
  say: (line: string) => void,
) {
  const { testFiles } = project;
  const drops: Drop[] = [];
  const results = inOrder(testFiles, jobs, (file) => {
    say(`tracing ${file} (${testFiles.indexOf(file) + 1} of ${testFiles.length})`);
    return orDropped(traceFile(project, file, functions), (reason) => drops.push({ name: file, reason }));
  });
  const traced: TracedFile[] = [];
  for await (const result of results) if (result) traced.push(result);
  say(`${traced.length} of ${plural(testFiles.length, "test file")} can judge a solution`);
  for (const line of describeDrops(drops)) say(line);
  if (traced.length > 0) return traced;
  throw new ProctorError(
    `No test file can be used. Does ${project.python} have pytest and the project's dependencies? Name another interpreter with --python`,
  );
}

function countTests({ traces }: TracedFile): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { chains } of traces)
    for (const number of new Set(chains.flat())) counts.set(number, (counts.get(number) ?? 0) + 1);
  return counts;
}

/** 1 for `test_util.py` or `util_test.py` against `util.py` or `util/__init__.py`, else 0. */
function namesModule(testFile: string, sourceFile: string): number {
  const module =
    basename(sourceFile) === "__init__.py" ? basename(dirname(sourceFile)) : basename(sourceFile, ".py");
  return Number(basename(testFile, ".py").replace(/^test_+|_test$/, "") === module.replace(/^_+/, ""));
}

/** In the order of the source, whatever order the tests ran in. */
function distinctChains(traced: TracedFile[]): number[][] {
  const chains = traced.flatMap(({ traces }) => traces.flatMap((trace) => trace.chains));
  return [...new Map(chains.map((chain) => [String(chain), chain]))]
    .sort(([a], [b]) => inNaturalOrder(a, b))
    .map(([, chain]) => chain);
}
