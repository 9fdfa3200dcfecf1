import { realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { filesUnder } from "../../../../formats/import/files.js";
import type { FileOutcome, ImportedRun, Note } from "../../../../formats/import/import-file.js";
import { type ImportOptions, type ImportReport, importLogs } from "../../../../formats/import/import-logs.js";
import type { Store } from "../../../../store/store.js";
import { groupBy } from "../../../../util/collections.js";
import { ProctorError } from "../../../../util/error.js";
import { plural } from "../../../../util/text.js";
import { RESULT_FORMAT, runOfResult, scoreRun } from "./keep-result.js";
import { type PublishedResult, resultReaderFor } from "./result-files.js";
import { readTask, type Task, taskFoldersAt } from "./task-folder.js";

export interface ResultOptions extends ImportOptions {
  /** ProgramBench's task folders, whose `tests.json` says which tests count. */
  tasks?: string;
}

/**
 * As `importLogs`, and also reads ProgramBench's results: `ID.eval.json`, a leaderboard's `score.json`, and
 * per-task baselines. A result scores the trajectory of its task in the same run's folder, or else becomes a run.
 */
export async function importWithScores(
  store: Store,
  paths: string[],
  options: ResultOptions = {},
): Promise<ImportReport> {
  const tasks = options.tasks === undefined ? undefined : tasksAt(options.tasks);
  const files = new Set(paths.flatMap(filesAt).filter(resultReaderFor));
  const ofLogs = (notes: Note[]) => notes.filter(({ file }) => !files.has(file));
  const logs = await importLogs(
    store,
    paths.filter((path) => !files.has(path)),
    {
      ...options,
      onProgress: (progress) => options.onProgress?.({ ...progress, notes: ofLogs(progress.notes) }),
    },
  );
  if (files.size === 0) return logs;

  const { runs, notes } = store.transaction(() =>
    importResults(store, files, logs.runs, { ...options, tasks }),
  );
  options.onProgress?.({ runs, notes, done: files.size, total: files.size });
  return { runs: [...logs.runs, ...runs], notes: [...ofLogs(logs.notes), ...notes] };
}

function filesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isDirectory() ? filesUnder(path, () => {}) : stats?.isFile() ? [path] : [];
}

function tasksAt(path: string): Map<string, Task> {
  const tasks = taskFoldersAt(path).map(readTask);
  if (tasks.length === 0) throw new ProctorError(`--tasks: ${path} holds no task.yaml`);
  return new Map(tasks.map((task) => [task.id, task]));
}

/** A run's folder holds `ID/ID.traj.json`, `ID/ID.eval.json` and `_stats/score.json`. */
function attemptKey(file: string, task = ""): string {
  const folder = dirname(realpathSync(file));
  return `${[task, "_stats"].includes(basename(folder)) ? dirname(folder) : folder}\0${task}`;
}

function importResults(
  store: Store,
  files: Set<string>,
  logged: ImportedRun[],
  { tasks, labels = {} }: { tasks?: Map<string, Task>; labels?: Record<string, string> },
): FileOutcome {
  const outcome: FileOutcome = { runs: [], notes: [] };
  const read = [...files].flatMap((file) =>
    resultsIn(file, outcome.notes).map((result) => ({ file, result })),
  );
  const trajectories = new Map(
    logged.flatMap(({ id, file }) =>
      file.endsWith(".json") ? [[attemptKey(file, store.summary(id).source?.instanceId), id]] : [],
    ),
  );

  const withoutList: string[] = [];
  for (const same of groupBy(
    read,
    ({ file, result }) => attemptKey(file, result.task) + (result.model ?? ""),
  ).values()) {
    // Prefer the evaluation file, which has more detail than the leaderboard's summary.
    const { file, result } = same.find((each) => each.result.problems) ?? (same[0] as (typeof same)[number]);
    const task = tasks?.get(result.task);
    if (result.outcomes && !task) withoutList.push(file);
    const trajectory = result.model ? undefined : trajectories.get(attemptKey(file, result.task));
    const run = trajectory
      ? { id: trajectory }
      : runOfResult(store, result, { file: realpathSync(file), labels });
    const changed = scoreRun(store, run.id, result, task);
    if (!("status" in run)) continue;
    const status = changed && run.status === "unchanged" ? "extended" : run.status;
    outcome.runs.push({ id: run.id, file, format: RESULT_FORMAT, turns: 0, toolCalls: 0, status });
  }
  const [file] = withoutList;
  const message = `${file}: ignored tests count in ${plural(withoutList.length, "result")}, for want of a tests.json. --tasks names the task folders`;
  if (file) outcome.notes.push({ level: "warning", file, message });
  return outcome;
}

function resultsIn(file: string, notes: Note[]): PublishedResult[] {
  try {
    return resultReaderFor(file)?.(file) ?? [];
  } catch (error) {
    if (!(error instanceof ProctorError)) throw error;
    notes.push({ level: "error", file, message: error.message });
    return [];
  }
}
