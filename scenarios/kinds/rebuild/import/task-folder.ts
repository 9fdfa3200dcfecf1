import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { isSearched } from "../../../../catalog/folders.js";
import { parseYaml, readTextFile } from "../../../../util/documents.js";
import { text } from "../../../format/fields.js";
import { DIFFICULTIES } from "../config.js";
import { readTestList, TEST_LIST, type TestList } from "../test-list.js";

export const TASK_FILE = "task.yaml";
export const PROGRAMBENCH = { name: "ProgramBench", tasks: 200 };

const lowerCase = z.string().transform((word) => word.trim().toLowerCase());

const taskSchema = z.object({
  repository: text,
  commit: text,
  language: z.string().nullish(),
  difficulty: lowerCase
    .transform((level) => level || null)
    .pipe(z.enum(DIFFICULTIES).nullable())
    .nullish(),
  eval_clean_hashes: z.array(lowerCase).nullish(),
  compile_timeout: z.number().positive().nullish(),
});

export interface Task extends z.infer<typeof taskSchema> {
  /** `owner__repository.abc1234` */
  id: string;
  folder: string;
  list: TestList;
}

/** The folders of ProgramBench tasks that a path names: one of a task's files, its folder, or a folder above. */
export function taskFoldersAt(path: string, depth = 5): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory())
    return stats && [TASK_FILE, TEST_LIST].includes(basename(path)) ? taskFoldersAt(dirname(path), 0) : [];
  if (existsSync(join(path, TASK_FILE))) return [path];
  const inner = depth > 0 ? readdirSync(path, { withFileTypes: true }) : [];
  return inner
    .filter((entry) => !entry.isFile() && isSearched(entry.name))
    .flatMap(({ name }) => taskFoldersAt(join(path, name), depth - 1))
    .sort();
}

export function readTask(folder: string): Task {
  const file = join(folder, TASK_FILE);
  // A commit of digits, or of digits and one e, would be read as a number.
  const quoted = readTextFile(file).replace(/^(commit:\s*)([0-9a-f]+)(?=\s|$)/m, '$1"$2"');
  const task = parseYaml(quoted, file, taskSchema);
  const name = basename(resolve(folder));
  const id = name.includes("__")
    ? name
    : `${task.repository.toLowerCase().replace("/", "__")}.${task.commit.slice(0, 7)}`;
  return { ...task, id, folder, list: readTestList(join(folder, TEST_LIST)) };
}
