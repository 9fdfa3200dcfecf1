import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, ProctorError } from "../../../../util/error.js";
import { plural } from "../../../../util/text.js";
import { isFolder } from "../../../files.js";
import type { ScenarioDraft } from "../../../format/schema.js";
import type { Importer, ImportOptions } from "../../importer.js";
import { startOf, throwIfRejected } from "../../records.js";
import { repoConfigSchema } from "../config.js";
import { loadTask } from "../task.js";
import { holdsRows, isSingle, type Row, readRows, type SingleRow } from "./rows.js";
import { keyOf, nameOf, type StubFinder, taskOf } from "./task.js";

/** Upstream's other sets have the same keys as the main one, and only the file's name tells them apart. */
const VARIANT = /(?<=^|[_.-])(en|verified|difficult)(?=[_.-])/i;

const variantOf = (file: string) => VARIANT.exec(basename(file))?.[1]?.toLowerCase();

/** CoreCodeBench's cases: one of its JSON Lines files, or the folder that holds them. */
export const coreCodeBenchImporter: Importer = {
  name: "CoreCodeBench",
  recognises: (path, start) =>
    statSync(path).isDirectory() ? caseFilesIn(path).length > 0 : holdsRows(start),
  async *read(path, options) {
    const isFolder = statSync(path).isDirectory();
    const beside = caseFilesIn(isFolder ? path : dirname(path));
    const files = isFolder ? beside : [path];
    const drafter = createDrafter(stubFinder([...new Set([...beside, ...files])]), options);
    const rejected: string[] = [];
    for (const file of files) {
      const read = readRows(file);
      rejected.push(...read.rejected);
      for (const { row, where } of read.rows) {
        try {
          yield await drafter.draftOf(row, where, variantOf(file));
        } catch (error) {
          rejected.push(`${where}: ${messageOf(error)}`);
        }
      }
    }
    drafter.warnOfGaps();
    throwIfRejected(rejected, "row");
  },
};

function caseFilesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => /\.jsonl?$/i.test(name))
    .sort()
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile() && holdsRows(startOf(file)));
}

/** As upstream: the single-function row of the same type, or else the emptied function. */
function stubFinder(files: string[]): StubFinder {
  let stubs: Map<string, SingleRow> | undefined;
  function readStubs() {
    // The main set comes last, so that it prevails.
    const ordered = [...files.filter(variantOf), ...files.filter((file) => !variantOf(file))];
    const rows = ordered.flatMap((file) => readRows(file).rows.map(({ row }) => row)).filter(isSingle);
    return new Map(rows.map((row) => [keyOf(row), row]));
  }
  return ({ type }, id) => {
    stubs ??= readStubs();
    return stubs.get(keyOf({ type, id })) ?? stubs.get(keyOf({ type: "function_empty", id }));
  };
}

function createDrafter(findStub: StubFinder, { sources, onWarning }: ImportOptions) {
  const findRepository = sources === undefined ? undefined : repositoryFinder(sources);
  const placesByName = new Map<string, string[]>();
  const gaps = { rows: 0, stubs: 0, projects: new Set<string>() };

  function uniqueName(row: Row, where: string, variant?: string): string {
    const name = [nameOf(row), variant].filter(Boolean).join("-");
    // Some file systems do not tell case apart.
    const earlier = placesByName.get(name.toLowerCase()) ?? [];
    placesByName.set(name.toLowerCase(), [...earlier, where]);
    if (earlier.length === 0) return name;
    const numbered = `${name}-${earlier.length + 1}`;
    onWarning(`${where} has the same key as ${earlier[0]}, ${keyOf(row)}. It is kept, as ${numbered}`);
    return numbered;
  }

  async function draftOf(row: Row, where: string, variant?: string): Promise<ScenarioDraft> {
    const { config, unresolved } = taskOf(row, findStub);
    if (variant === "difficult" && config.functions.length >= 3) config.difficult = true;
    const repository = findRepository?.(row.project, config.functions[0]?.file ?? "");
    if (repository) {
      config.copies = [repository];
      // Sources of another version fail here, and not in the middle of a sweep.
      await loadTask(repoConfigSchema.parse(config), repository);
    } else {
      gaps.projects.add(row.project);
    }
    if (unresolved.length > 0) {
      onWarning(`${where}: no stub for ${unresolved.join(", ")}`);
      gaps.rows++;
      gaps.stubs += unresolved.length;
    }
    const tags = [
      ...["corecodebench", row.project, row.type, isSingle(row) ? "single" : "multi"],
      ...[variant, unresolved.length > 0 && "stub-missing", !repository && "sources-missing"],
    ];
    return {
      name: uniqueName(row, where, variant),
      scenario: { tags: tags.filter(Boolean), grader: config },
      share: repository ? { workspace: repository } : undefined,
    };
  }

  function warnOfGaps(): void {
    if (gaps.rows > 0)
      onWarning(
        `${plural(gaps.stubs, "stub")} of ${plural(gaps.rows, "row")} could not be resolved, so those functions lose their whole body (tag stub-missing). Put the Single file and the whole Function_Empty file beside this one`,
      );
    if (gaps.projects.size > 0)
      onWarning(
        `${sources ? `${sources} has no` : "Without --sources there is no"} repository for ${[...gaps.projects].join(", ")}. Those tasks cannot run (tag sources-missing)`,
      );
  }

  return { draftOf, warnOfGaps };
}

/**
 * Finds a project's repository under `--sources`, by a file that it must hold. Upstream's archive has them under
 * `Source_Copy`, and one repository may hold several projects.
 */
function repositoryFinder(sources: string): (project: string, file: string) => string | undefined {
  if (!isFolder(sources)) throw new ProctorError(`--sources: ${sources} is not a folder`);
  const parents = [resolve(sources, "Source_Copy"), resolve(sources)].filter(isFolder);
  const folders = parents.flatMap((parent) =>
    readdirSync(parent).map((name) => ({ name, path: join(parent, name) })),
  );
  return (project, file) => {
    const named = folders.filter(({ name }) => name.toLowerCase() === project.toLowerCase());
    return [...named, ...folders, { path: resolve(sources) }].find(({ path }) => existsSync(join(path, file)))
      ?.path;
  };
}
