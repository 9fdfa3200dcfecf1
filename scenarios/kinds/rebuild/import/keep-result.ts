import { isDeepStrictEqual } from "node:util";
import type { ImportStatus } from "../../../../formats/import/keep.js";
import { saveTrajectory } from "../../../../store/save.js";
import type { Store } from "../../../../store/store.js";
import { newRunId } from "../../../../trajectory/ids.js";
import { createRedactor } from "../../../../trajectory/redact.js";
import type { Run } from "../../../../trajectory/run.js";
import type { Score } from "../../../../trajectory/score.js";
import { emptyTrajectory } from "../../../../trajectory/trajectory.js";
import type { TestResult } from "../../../../trajectory/verdict.js";
import type { Details } from "../details.js";
import { tally, testId, testResultOf, valuesOf } from "../tally.js";
import type { PublishedResult } from "./result-files.js";
import { PROGRAMBENCH, type Task } from "./task-folder.js";

export const RESULT_FORMAT = "programbench-result";
/**
 * Tells an audit that the task had a reference program to cheat with, whose use an imported result cannot
 * show.
 */
const POLICY = { path: "programbench.yaml", text: "cheating: { references: executable }\n" };
const UNSEEN = { level: "none", reason: "Only the result was imported." } as const;

/** Scores a run by a published result. With the task, its list decides which tests count. */
export function scoreRun(store: Store, run: string, result: PublishedResult, task?: Task): boolean {
  const { outcomes, problems, passRate = null, turns, executableHash } = result;
  const counted = outcomes && tally(outcomes, task?.list);
  const details: Details = {
    suite: PROGRAMBENCH,
    level: task?.difficulty ?? undefined,
    language: task?.language ?? undefined,
    executableHash,
    unlisted: counted?.unlisted.map(testId),
  };
  const values = counted ? valuesOf(counted) : { passRate, turns: turns ?? null };
  const score: Score = JSON.parse(
    JSON.stringify({ grader: "rebuild", scenario: result.task, values, details }),
  );
  if (isDeepStrictEqual(score, store.latest(run, "score")?.value)) return false;

  const redactor = createRedactor();
  store.assess(
    run,
    "tests",
    redactor.value(counted ? testResultOf(counted, problems) : testsOfShare(passRate)),
  );
  store.assess(run, "score", score);
  return true;
}

function testsOfShare(passRate: number | null): TestResult {
  if (passRate === null) return { status: "unknown", reason: "no result was published" };
  return { status: passRate >= 1 ? "passed" : "failed", reason: `the published pass rate is ${passRate}` };
}

/** The run of a result that came without a trajectory. Importing the same file again finds the same run. */
export function runOfResult(
  store: Store,
  { task, model, costUsd }: PublishedResult,
  { file, labels }: { file: string; labels: Record<string, string> },
): { id: string; status: ImportStatus } {
  const key = [RESULT_FORMAT, file, task, model].join(":");
  const [known] = store.runs({ sourceKey: key });
  if (known) {
    const merged = { ...known.labels, ...labels };
    if (!isDeepStrictEqual(merged, known.labels))
      store.append(known.id, [{ type: "run", value: { labels: merged } }]);
    return { id: known.id, status: "unchanged" };
  }
  const run: Run = {
    id: newRunId(),
    origin: "imported",
    agent: "programbench",
    model,
    workspace: "/workspace",
    status: "finished",
    startedAt: null,
    endedAt: null,
    labels,
    capture: "transcript",
    coverage: { exec: UNSEEN, read: UNSEEN, write: UNSEEN, network: UNSEEN, model: UNSEEN },
    settings: { rules: [POLICY] },
    costUsd,
    source: { file, format: RESULT_FORMAT, key, instanceId: task },
  };
  saveTrajectory(store, emptyTrajectory(run));
  return { id: run.id, status: "new" };
}
