import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, ProctorError } from "../../../../util/error.js";
import type { ScenarioDraft } from "../../../format/schema.js";
import type { Importer, ImportOptions } from "../../importer.js";
import { throwIfRejected } from "../../records.js";
import { findBranch } from "../branches.js";
import type { RebuildConfigInput } from "../config.js";
import { TEST_LIST } from "../test-list.js";
import { PROGRAMBENCH, readTask, type Task, taskFoldersAt } from "./task-folder.js";

const SECONDS = 6 * 3600;
const TURNS = 1000;

/** ProgramBench's task folders. `--sources` is its dataset of tests, with `ID/tests/BRANCH.tar.gz`. */
export const programBenchImporter: Importer = {
  name: "ProgramBench",
  recognises: (path) => taskFoldersAt(path).length > 0,
  async *read(path, options) {
    if (options.sources && !existsSync(options.sources))
      throw new ProctorError(`--sources: there is no ${options.sources}`);
    const rejected: string[] = [];
    for (const folder of taskFoldersAt(path)) {
      try {
        yield draftOf(readTask(folder), options);
      } catch (error) {
        rejected.push(messageOf(error));
      }
    }
    throwIfRejected(rejected, "task");
  },
};

function draftOf(task: Task, options: ImportOptions): ScenarioDraft {
  const { id, repository, language, difficulty } = task;
  const grader: RebuildConfigInput = {
    kind: "rebuild",
    language: language || undefined,
    project: [repository],
    difficulty: difficulty ?? undefined,
    cleanHashes: task.eval_clean_hashes ?? undefined,
    compileSeconds: task.compile_timeout ?? undefined,
    suite: PROGRAMBENCH,
  };
  return {
    name: id,
    scenario: {
      description: `Rebuild ${repository} at ${task.commit.slice(0, 7)}.`,
      tags: ["programbench", ...[language, difficulty].flatMap((tag) => tag || [])],
      // A registry's names cannot hold two underscores in a row.
      workspace: {
        image: `docker.io/programbench/${id.replaceAll("__", "_1776_")}:task_cleanroom_v6`,
        path: "/workspace",
      },
      limits: { seconds: SECONDS, turns: TURNS },
      grader,
    },
    copy: branchesOf(task, options),
    files: { [`hidden/${TEST_LIST}`]: JSON.stringify(task.list) },
  };
}

function branchesOf(
  { id, folder, list }: Task,
  { sources, onWarning }: ImportOptions,
): Record<string, string> {
  const places = [...(sources ? [join(sources, id), sources] : []), folder].map((place) =>
    join(place, "tests"),
  );
  const wanted = Object.entries(list.branches).flatMap(([name, { ignored }]) => (ignored ? [] : name));
  const found = new Map(
    wanted.map((name) => [name, places.map((place) => findBranch(place, name)).find(Boolean)]),
  );
  const missing = wanted.filter((name) => !found.get(name));
  if (missing.length > 0)
    onWarning(
      `${id} cannot run without its tests ${missing.join(", ")}. --sources names the folder that holds ${id}/tests/`,
    );
  return Object.fromEntries(
    [...found.values()].flatMap((path) => (path ? [[`hidden/${basename(path)}`, path]] : [])),
  );
}
