import type { Command } from "commander";
import { logFolders, ownLogs } from "../../agents/logs.js";
import { projectFinder } from "../../auditor/checklist/sources/git.js";
import type { ImportedRun } from "../../formats/import/import-file.js";
import type { ImportOptions, ImportReport } from "../../formats/import/import-logs.js";
import type { Results } from "../../formats/import/results.js";
import { importWithScores } from "../../scenarios/kinds/rebuild/import/results.js";
import { openStore, type Store } from "../../store/store.js";
import { groupBy } from "../../util/collections.js";
import { ProctorError } from "../../util/error.js";
import { oneLine, plural } from "../../util/text.js";
import { optimiseLater } from "../optimiser.js";
import { collect, collectLabel, examples, type StoreOption } from "../options.js";
import { printJson, printLines, table, warn } from "../output.js";

interface Options extends StoreOption {
  project?: string;
  task?: string;
  label?: Record<string, string>;
  results?: string[];
  tasks?: string;
  json?: boolean;
}

const PROGRESS_EVERY_MS = { terminal: 100, log: 5000 };

export function define(command: Command): void {
  command
    .argument("[path...]", "files or folders; - for standard input (default: your own agents' logs)")
    .option("--project <dir>", "the git repository whose instruction files the runs were held to")
    .option("--task <text>", "the task, for logs that do not state it")
    .option("--label <key=value>", "label each run (repeatable)", collectLabel)
    .option(
      "--results <file>",
      "test results by instance id: a SWE-bench report or a CSV (repeatable)",
      collect,
    )
    .option("--tasks <folder>", "ProgramBench's tasks, which say what counts in its .eval.json results")
    .option("--json", "print an array, one entry for each run")
    .addHelpText(
      "after",
      examples(
        "proctor import && proctor audit --all",
        "proctor import their-logs/ --project .",
        "proctor import trajectories/ --results report.json --label model=a",
        'claude -p "Fix the test" --output-format stream-json --verbose | proctor import - --task "Fix the test"',
      ),
    )
    .action(async (named: string[], options: Options) => {
      if (named.length === 0 && options.project !== undefined)
        throw new ProctorError(
          "--project needs the paths of that project's logs. Your own logs name their projects",
        );
      const paths = named.length > 0 ? named : ownLogs();
      if (paths.length === 0)
        throw new ProctorError(
          `No logs were found in ${logFolders().join(", ")}. Name a file or folder to import`,
        );
      optimiseLater();
      const findProject = projectFinder(options.project);
      const results = options.results && (await resultsIn(options.results));
      const store = openStore(options.store);
      const { task, label: labels, tasks } = options;
      const report = await importWithScores(store, paths, {
        task,
        tasks,
        labels,
        results,
        findProject,
        onProgress: showProgress(named.length > 0),
      });
      if (options.json) printJson(report.runs);
      else if (report.runs.length > 0 && named.length > 0) {
        await printLines(
          table([["RUN", "FORMAT", "TURNS", "CALLS", "STATUS", "FILE"], ...report.runs.map(rowOf)]),
        );
      }
      if (results) warnOfMissingResults(store, report.runs, results);
      if (options.project !== undefined) warnOfMissingHistory(store, report.runs, options.project);
      warn(summaryOf(report));
      if (named.length === 0 && report.runs.length > 0)
        warn("`proctor audit --all` says what happened in them");
      const foundNothing = report.runs.length === 0 && report.notes.length === 0;
      if (foundNothing || report.notes.some(({ level }) => level === "error")) process.exitCode = 2;
    });
}

async function resultsIn(files: string[]): Promise<Results> {
  const { readResults } = await import("../../formats/import/results.js");
  return new Map(files.flatMap((file) => [...readResults(file)]));
}

/** Prints progress. `namesSkipped` is off for agents' own folders, where many files hold no run. */
function showProgress(namesSkipped: boolean): ImportOptions["onProgress"] {
  const { isTTY } = process.stderr;
  let shownAt = Date.now();
  return ({ notes, done, total }) => {
    const due = done < total && Date.now() - shownAt > PROGRESS_EVERY_MS[isTTY ? "terminal" : "log"];
    if (isTTY && (due || notes.length > 0 || done === total)) process.stderr.write("\r\x1b[K");
    for (const { level, message } of notes)
      if (namesSkipped || level !== "skipped") warn(`${level}: ${message}`);
    if (!due) return;
    shownAt = Date.now();
    process.stderr.write(`Importing: ${done} of ${plural(total, "file")}${isTTY ? "" : "\n"}`);
  };
}

function rowOf({ id, format, turns, toolCalls, status, file }: ImportedRun): string[] {
  return [id, format, String(turns), String(toolCalls), status, oneLine(file, 200)];
}

function warnOfMissingResults(store: Store, runs: ImportedRun[], results: Results): void {
  const missing = runs.filter(({ id }) => !results.has(store.summary(id).source?.instanceId ?? ""));
  if (missing[0])
    warn(`warning: --results has no entry for ${plural(missing.length, "run")}, such as ${missing[0].file}`);
}

function warnOfMissingHistory(store: Store, runs: ImportedRun[], project: string): void {
  const early = runs.filter(
    ({ id, status }) => status !== "recorded" && !store.summary(id).settings?.instructionFiles,
  );
  if (early.length > 0)
    warn(
      `warning: ${project} has no commit from before ${plural(early.length, "run")}, so no instruction files were read for them`,
    );
}

function summaryOf({ runs, notes }: ImportReport): string {
  const counts = [...groupBy(runs, ({ status }) => status)].map(
    ([status, group]) => `${group.length} ${status}`,
  );
  const failed = notes.filter(({ level }) => level === "error").length;
  const found = runs.length === 0 ? "no runs found" : `${plural(runs.length, "run")}: ${counts.join(", ")}`;
  return failed === 0 ? found : `${found}; ${plural(failed, "file")} failed`;
}
