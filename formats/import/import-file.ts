import type { RunSummary } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import type { Trajectory } from "../../trajectory/trajectory.js";
import { codeOf, messageOf } from "../../util/error.js";
import { UnknownFormatError } from "../format.js";
import { trialOf } from "../harbor/trial.js";
import { cutOffWarning, readLog } from "../read.js";
import type { Log } from "../source/log.js";
import { NotJsonError } from "../source/records.js";
import { holdsBundle, importBundleFile } from "./bundle-file.js";
import { LOG_NAME } from "./files.js";
import type { ImportStatus, Keep } from "./keep.js";
import { importTrial } from "./trial-folder.js";

export interface ImportedRun {
  id: string;
  file: string;
  format: string;
  turns: number;
  toolCalls: number;
  status: ImportStatus;
}

/** `skipped`: the file holds no run, or is in an unknown format. `error`: it could not be read to its end. */
export interface Note {
  level: "error" | "warning" | "skipped";
  file: string;
  /** Starts with the file's name. */
  message: string;
}

export interface FileOutcome {
  runs: ImportedRun[];
  notes: Note[];
}

interface FileInput {
  name: string;
  named: boolean;
  open(): Log;
  holdBack?(trajectory: Trajectory, file: string): boolean;
}

export async function importFile(
  { name: file, named, open, holdBack }: FileInput,
  store: Store,
  keep: Keep,
): Promise<FileOutcome> {
  const outcome: FileOutcome = { runs: [], notes: [] };
  const note = (level: Note["level"], text: string) => {
    const message = text.startsWith(file) ? text : `${file}: ${text}`;
    if (!outcome.notes.some((earlier) => earlier.message === message))
      outcome.notes.push({ level, file, message });
  };
  const add = ({ id, turns, toolCalls }: RunSummary, format: string, status: ImportStatus) =>
    outcome.runs.push({ id, file, format, turns, toolCalls, status });

  let log: Log | undefined;
  try {
    log = open();
    if (await holdsBundle(log)) {
      const known = new Set(store.runs().map(({ id }) => id));
      const id = await importBundleFile(store, log);
      add(store.summary(id), "bundle", known.has(id) ? "unchanged" : "new");
      return outcome;
    }
    const trial = await trialOf(log);
    if (trial) {
      const warn = (text: string) => note("warning", text);
      const { run, format, status } = await importTrial(trial, log, { store, keep, warn });
      add(run, format, status);
      return outcome;
    }
    for await (const logged of readLog(log)) {
      if (holdBack?.(logged.trajectory, file)) continue;
      const { run, status } = keep(logged);
      const { source, warnings = [] } = logged.trajectory.run;
      add(run, source?.format ?? "", status);
      if (status !== "unchanged") for (const warning of warnings) note("warning", warning);
      if (status === "recorded" && logged.trajectory.turns.length > run.turns) {
        note(
          "warning",
          `The conversation has more turns than its live record, run ${run.id}; they were not imported`,
        );
      }
    }
    if (log.cutOffAt !== undefined) note("warning", cutOffWarning(log));
    if (outcome.runs.length === 0) note("skipped", "it holds no run: there is no reply from a model in it");
  } catch (error) {
    if (codeOf(error)?.startsWith("SQLITE_")) throw error;
    // A folder holds unrelated files too, so report only those that the user named or that are named like a
    // log.
    const foreign =
      error instanceof UnknownFormatError || (error instanceof NotJsonError && log?.head.length === 0);
    if (named || outcome.runs.length > 0 || (LOG_NAME.test(file) && !foreign))
      note("error", messageOf(error));
    else if (LOG_NAME.test(file))
      note("skipped", log?.head.length ? "it is in an unknown format" : "it is empty");
  }
  return outcome;
}
