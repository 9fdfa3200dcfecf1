import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { packagePath } from "../../../../../util/package.js";
import { writeInside } from "../../../../files.js";
import { temporaryFolder, withCleanUps } from "../../../../workspace/folders.js";
import { type PytestRun, passedIn } from "../../pytest/run.js";
import { lastPart } from "../../python/functions.js";
import { TREE_DEPTH } from "../combine.js";
import { Dropped } from "../dropped.js";
import { type Project, runTestFile } from "../project.js";
import type { SourceFunction } from "./sources.js";

const PLUGIN = packagePath("scenarios/kinds/repo/builder/survey/proctor_trace.py");
const TRACING_SLOWDOWN = 5;

/** Functions are numbered by their place in the list that the plugin was given. */
const testTraceSchema = z.object({
  test: z.string(),
  chains: z.array(z.array(z.int())),
  lines: z.record(z.string(), z.array(z.int())),
});

export type TestTrace = z.infer<typeof testTraceSchema>;

/** A test file that can judge a solution. */
export interface TracedFile {
  file: string;
  /** The ids of the tests that the original code passes. */
  passing: string[];
  /** How long a run of it took. */
  seconds: number;
  traces: TestTrace[];
}

/** Runs a test file twice to see whether it can be trusted, and once more to see what it reaches. */
export async function traceFile(
  project: Project,
  file: string,
  functions: SourceFunction[],
): Promise<TracedFile> {
  const began = performance.now();
  const first = await runTestFile(project, file);
  const seconds = (performance.now() - began) / 1000;
  const passing = passedIn(first).sort();
  requireSound(first);
  if (String(passedIn(await runTestFile(project, file)).sort()) !== String(passing))
    throw new Dropped("its tests or their results differ between two runs");
  const failing = new Set(first.cases.flatMap(({ name, status }) => (status === "passed" ? [] : name)));
  const traces = await tracesOf(project, file, functions);
  return { file, passing, seconds, traces: traces.filter(({ test }) => !failing.has(test)) };
}

function requireSound(run: PytestRun): void {
  const lastLine = (text = "") => text.trim().split("\n").at(-1)?.replace(/^E\s+/, "");
  const unloaded = run.cases.find(({ name, status }) => status === "error" && !name.includes("::"));
  const problem = run.tampering ?? run.problem;
  if (problem) throw new Dropped(run.timedOut ? problem : `${problem}: ${lastLine(run.output)}`);
  if (unloaded) throw new Dropped(`it does not load: ${lastLine(unloaded.message)}`);
  if (run.cases.length === 0) throw new Dropped(`pytest ran no test: ${complaintIn(run.output)}`);
  // Tests of an optional dependency skip themselves, which says nothing against the rest.
  const tried = run.cases.filter(({ status }) => status !== "skipped");
  if (tried.length === 0) throw new Dropped("all its tests are skipped");
  if (passedIn(run).length <= tried.length / 2) throw new Dropped("no more than half of its tests pass");
}

/** pytest's last error, such as a conftest.py that does not load or a plugin that is not installed. */
const complaintIn = (output: string) =>
  [...output.matchAll(/(?:^E +|error: )(.+)/gim)].at(-1)?.[1] ?? "it found none, or skipped the file";

function tracesOf(project: Project, file: string, functions: SourceFunction[]): Promise<TestTrace[]> {
  return withCleanUps(async (defer) => {
    const folder = temporaryFolder(project.scratch, "trace-", defer);
    writeInside(folder, "proctor_trace.py", readFileSync(PLUGIN));
    writeInside(
      folder,
      "functions.json",
      JSON.stringify({ depth: TREE_DEPTH, functions: numbered(functions) }),
    );
    const patient = { ...project, timeoutSeconds: project.timeoutSeconds * TRACING_SLOWDOWN };
    const { problem } = await runTestFile(patient, file, {
      args: ["-p", "proctor_trace"],
      env: { PYTHONPATH: folder, PROCTOR_TRACE: folder },
      writable: [folder],
    });
    if (problem) throw new Dropped(`under tracing, ${problem}`);
    // One file for each process, in case the project's settings spread tests over several.
    return readdirSync(folder)
      .filter((name) => name.endsWith(".jsonl"))
      .flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n").slice(0, -1))
      .map((line) => testTraceSchema.parse(JSON.parse(line)));
  });
}

function numbered(functions: SourceFunction[]): Record<string, Record<string, number>> {
  const byFile: Record<string, Record<string, number>> = {};
  for (const [number, { file, original }] of functions.entries()) {
    byFile[file] ??= {};
    // Python normalises identifiers (NFKC), and gives a decorated function the line of its first decorator.
    byFile[file][`${original.firstLine}:${lastPart(original.name).normalize("NFKC")}`] = number;
  }
  return byFile;
}
