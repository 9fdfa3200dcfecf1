import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { isSearched } from "../../catalog/folders.js";
import { groupBy } from "../../util/collections.js";
import { parseYaml, readTextFile } from "../../util/documents.js";
import { ProctorError } from "../../util/error.js";
import { isFolder } from "../files.js";
import { toName } from "../format/fields.js";
import { LIBRARY, SCENARIO_FILE, scenarioFileIn } from "../format/location.js";
import type { GraderConfig } from "../format/schema.js";
import { type Scenario, scenarioSchema } from "../format/schema.js";
import { GRADERS } from "../kinds/graders.js";
import { checkConsistency } from "./consistency.js";

type ConfigSchema = z.ZodObject<{ kind: z.ZodLiteral<string> }>;
const graderSchema: z.ZodType<GraderConfig> = z.discriminatedUnion(
  "kind",
  GRADERS.map(({ config }) => config as unknown as ConfigSchema) as [ConfigSchema],
);
const consistentScenario = scenarioSchema
  .extend({ grader: graderSchema.optional() })
  .superRefine(checkConsistency);

/** Reads the scenario in a folder. A bad one throws a `ProctorError` with file, line and cause. */
export function loadScenario(folder: string): Scenario {
  const file = scenarioFileIn(folder) ?? join(folder, SCENARIO_FILE);
  const parsed = parseYaml(readTextFile(file), file, consistentScenario);
  const resolved = realpathSync(folder);
  return { ...parsed, name: parsed.name ?? toName(basename(resolved)), folder: resolved };
}

/**
 * The scenarios that the references name: a scenario's folder or file, a folder of scenarios at any depth, a
 * name in the bundled library, or `library` for all of it.
 *
 * @example
 * const scenarios = loadScenarios(["library", "./my-suite"]);
 */
export function loadScenarios(references: readonly string[]): Scenario[] {
  const folders = new Map(references.flatMap(foldersOf).map((folder) => [realpathSync(folder), folder]));
  const scenarios = [...folders.values()].map(loadScenario);
  for (const [name, [first, second]] of groupBy(scenarios, ({ name }) => name)) {
    if (first && second)
      throw new ProctorError(
        `${first.folder} and ${second.folder} are both named "${name}". Set \`name\` in one`,
      );
  }
  return scenarios;
}

function foldersOf(reference: string): string[] {
  if (/^scenario\.ya?ml$/.test(basename(reference)) && existsSync(reference)) return [dirname(reference)];
  const local = isFolder(reference) ? scenariosUnder(reference) : [];
  const found = local.length > 0 ? local : inLibrary(reference);
  if (found.length > 0) return found;
  throw new ProctorError(
    existsSync(reference)
      ? `${reference} holds no ${SCENARIO_FILE}. \`proctor scenario import\` converts a benchmark's files`
      : `No scenario or suite "${reference}". \`proctor scenario list\` shows the library`,
  );
}

function inLibrary(reference: string): string[] {
  const all = scenariosUnder(LIBRARY);
  if (reference === "library") return all;
  const prefix = `${LIBRARY}/${reference.replace(/^library\//, "")}/`;
  return all.filter((folder) => `${folder}/`.startsWith(prefix) || basename(folder) === reference);
}

function scenariosUnder(folder: string, visited = new Set<string>()): string[] {
  if (scenarioFileIn(folder)) return [folder];
  const resolved = realpathSync(folder);
  if (visited.has(resolved)) return [];
  visited.add(resolved);
  return readdirSync(folder)
    .filter((name) => isSearched(name) && isFolder(join(folder, name)))
    .sort()
    .flatMap((name) => scenariosUnder(join(folder, name), visited));
}
