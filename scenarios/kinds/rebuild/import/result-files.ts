import { basename } from "node:path";
import { z } from "zod";
import { attempt } from "../../../../util/attempt.js";
import { startOf } from "../../records.js";
import { readJsonFile } from "../json-file.js";
import { type Outcome, STATUSES } from "../tally.js";

const EVALUATION = ".eval.json";
const START_BYTES = 4096;

/** One attempt at one task, as ProgramBench reports it: test by test, or only as a share. */
export interface PublishedResult {
  task: string;
  outcomes?: Outcome[];
  passRate?: number | null;
  problems?: string[];
  executableHash?: string;
  model?: string;
  turns?: number;
  costUsd?: number;
}

const problemSchema = z.object({ error_code: z.string().nullish() });

const evaluationSchema = problemSchema.extend({
  test_results: z.array(
    z.object({
      name: z.string(),
      branch: z.string().nullish(),
      status: z.enum(STATUSES),
      extra: z.object({ message: z.string().nullish() }).nullish(),
    }),
  ),
  executable_hash: z.string().nullish(),
  test_branch_errors: z.record(z.string(), z.array(problemSchema)).nullish(),
});

const share = z.number().min(0).max(1).nullable();
const scoresSchema = z.record(z.string(), z.union([share, z.record(z.string(), z.boolean())]));
const baselineSchema = z.object({
  model: z.string(),
  score: share,
  calls: z.number().nullish(),
  cost_usd: z.number().nullish(),
});
const baselinesSchema = z.object({
  tasks: z.record(z.string(), z.object({ results: z.array(baselineSchema) })),
});

function readEvaluation(file: string): PublishedResult[] {
  const { test_results, error_code, executable_hash, test_branch_errors } = readJsonFile(
    file,
    evaluationSchema,
  );
  const ofBranches = Object.entries(test_branch_errors ?? {}).flatMap(([branch, problems]) =>
    problems.map((problem) => `${branch}: ${problem.error_code}`),
  );
  const outcomes = test_results.map(({ name, branch, status, extra }) => ({
    name,
    branch: branch ?? "",
    status,
    message: extra?.message ?? undefined,
  }));
  const problems = error_code ? [error_code, ...ofBranches] : ofBranches;
  return [
    { task: basename(file, EVALUATION), outcomes, problems, executableHash: executable_hash ?? undefined },
  ];
}

function readScores(file: string): PublishedResult[] {
  return Object.entries(readJsonFile(file, scoresSchema)).map(([task, score]) => {
    if (score === null || typeof score === "number") return { task, passRate: score };
    const outcomes = Object.entries(score).map(([id, passed]): Outcome => {
      const [branch = "", ...name] = id.split("/");
      return { branch, name: name.join("/"), status: passed ? "passed" : "failure" };
    });
    return { task, outcomes };
  });
}

function readBaselines(file: string): PublishedResult[] {
  return Object.entries(readJsonFile(file, baselinesSchema).tasks).flatMap(([task, { results }]) =>
    results.map(({ model, score, calls, cost_usd }) => ({
      task,
      model,
      passRate: score,
      turns: calls ?? undefined,
      costUsd: cost_usd ?? undefined,
    })),
  );
}

/** The reader for a file of ProgramBench results, or undefined if it is something else. */
export function resultReaderFor(file: string): ((file: string) => PublishedResult[]) | undefined {
  if (!file.endsWith(".json") || file.endsWith(".traj.json")) return undefined;
  // Ignore read errors here. The log importer reports them.
  const start = attempt(() => startOf(file, START_BYTES)) ?? "";
  if (file.endsWith(EVALUATION) && (file.includes("__") || start.includes('"test_results"')))
    return readEvaluation;
  if (/"tasks"\s*:\s*\{\s*"[^"]+__[^"]+\.[0-9a-f]{7}"\s*:\s*\{/.test(start)) return readBaselines;
  const startsWithTask = /^\s*\{\s*"[^"]+__[^"]+\.[0-9a-f]{7}"\s*:/.test(start);
  return startsWithTask && basename(file) === "score.json" ? readScores : undefined;
}
