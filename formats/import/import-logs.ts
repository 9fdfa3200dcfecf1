import { createReadStream, createWriteStream, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Store } from "../../store/store.js";
import type { Trajectory } from "../../trajectory/trajectory.js";
import { codeOf, messageOf } from "../../util/error.js";
import { makeTemporaryFolder, removeFolder } from "../../util/temporary.js";
import { openLog } from "../source/log.js";
import { filesUnder, readingRank } from "./files.js";
import { type FileOutcome, type ImportedRun, importFile, type Note } from "./import-file.js";
import { type Additions, keepingIn } from "./keep.js";

export interface ImportOptions extends Additions {
  /** Read for the path `-`. */
  stdin?: Readable;
  /** @internal Chooses among the files of a folder. */
  only?(file: string): boolean;
  /** @internal Returns true to leave a run for a later import. */
  holdBack?(trajectory: Trajectory, file: string): boolean;
  onProgress?(progress: FileOutcome & { done: number; total: number }): void;
}

export interface ImportReport {
  runs: ImportedRun[];
  notes: Note[];
}

interface Input {
  path: string;
  name: string;
  root?: string;
  /** The user named this file, and not only a folder that holds it. */
  named: boolean;
}

/**
 * Imports logs and bundles from files, folders and standard input (`-`). A file that fails is noted, and the
 * rest go on.
 *
 * @example
 * const { runs, notes } = await importLogs(openStore(), ["runs/"], { labels: { model: "a" } });
 */
export async function importLogs(
  store: Store,
  paths: string[],
  options: ImportOptions = {},
): Promise<ImportReport> {
  const report: ImportReport = { runs: [], notes: [] };
  const scratch = makeTemporaryFolder("proctor-import-");
  try {
    const unreadable = (file: string, error: unknown) => {
      const cause = codeOf(error) === "ENOENT" ? "no such file or folder" : messageOf(error);
      report.notes.push({ level: "error", file, message: `${file}: ${cause}` });
    };
    const found: Input[][] = [];
    for (const [index, path] of paths.entries()) {
      try {
        found.push(await inputsAt(path, join(scratch, String(index)), options.stdin, unreadable));
      } catch (error) {
        unreadable(path, error);
      }
    }
    const inputs = [...new Map(found.flat().map((input) => [input.path, input])).values()].sort(
      (a, b) => readingRank(a.path) - readingRank(b.path),
    );
    options.onProgress?.({ runs: [], notes: [...report.notes], done: 0, total: inputs.length });

    const keep = keepingIn(store, options);
    const parts = new Map<string, string>();
    const folders = new Map(inputs.map(({ root }) => [root, { root, parts }]));
    for (const [index, { path, name, root, named }] of inputs.entries()) {
      const open = () => openLog(path, name, folders.get(root));
      const outcome =
        parts.has(path) || options.only?.(name) === false
          ? { runs: [], notes: [] }
          : await importFile({ name, named, open, holdBack: options.holdBack }, store, keep);
      for (const run of outcome.runs) report.runs.push(run);
      for (const note of outcome.notes) report.notes.push(note);
      options.onProgress?.({ ...outcome, done: index + 1, total: inputs.length });
    }
    return report;
  } finally {
    removeFolder(scratch);
  }
}

async function inputsAt(
  path: string,
  spool: string,
  stdin: Readable | undefined,
  onUnreadable: (path: string, error: unknown) => void,
): Promise<Input[]> {
  const stats = path === "-" ? undefined : statSync(path);
  if (stats?.isDirectory()) {
    const root = realpathSync(path);
    return filesUnder(path, onUnreadable).map((file) => ({
      path: realpathSync(file),
      name: file,
      root,
      named: false,
    }));
  }
  if (stats?.isFile()) {
    const real = realpathSync(path);
    return [{ path: real, name: path, root: dirname(real), named: true }];
  }
  // Copy the pipe to a file: a pipe can be read only once and in order, but an archive is read from its end.
  await pipeline(stats ? createReadStream(path) : (stdin ?? process.stdin), createWriteStream(spool));
  return [{ path: spool, name: path, named: true }];
}
