import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../../../util/collections.js";
import { messageOf, ProctorError } from "../../../../util/error.js";
import { oneLine } from "../../../../util/text.js";
import { toName } from "../../../format/fields.js";
import type { ScenarioDraft } from "../../../format/schema.js";
import type { Importer, ImportOptions } from "../../importer.js";
import { throwIfRejected } from "../../records.js";
import { HUMAN_RESULTS, HUMAN_SOURCES, readSubmissions, type Submission } from "../humans.js";
import { draftOf, parseCase } from "./case.js";
import { PARQUET_MAGIC, rowsOf, shardsIn } from "./rows.js";

// Keys that identify an OIBench file. `test_case` is one, as its data may fill all of the start that is read.
const OWN_KEYS = /"prob_(en|zh)"\s*:|"test_case"\s*:\s*\[\s*\{\s*"(in|out)put"/;

/** OIBench's cases: JSON Lines, JSON, a Parquet file or a folder of Parquet files. */
export const oiBenchImporter: Importer = {
  name: "OIBench",
  recognises: (path, start) =>
    OWN_KEYS.test(start) || start.startsWith(PARQUET_MAGIC) || shardsIn(path).length > 0,
  read: readCases,
};

async function* readCases(path: string, { sources, onWarning }: ImportOptions) {
  const humanResults = humanResultsIn(sources);
  const rejected: string[] = [];
  let index = 0;
  for await (const { where, read } of rowsOf(path)) {
    // Upstream's result files know a problem by its position, counted from 0.
    const position = String(index++);
    let draft: ScenarioDraft;
    try {
      const found = parseCase(read());
      // Use the position if the id has no ASCII word character, since folder names keep only those.
      draft = draftOf(found.id && /\w/.test(found.id) ? found.id : position, found);
      if (!found.canonical_solution)
        onWarning(`${where}: no canonical_solution, so it is left out of the curves`);
    } catch (error) {
      rejected.push(`${where}: ${oneLine(messageOf(error), 200)}`);
      continue;
    }
    yield withHumans(draft, humanResults.get(draft.name), sources);
    humanResults.delete(draft.name);
  }
  for (const problem of humanResults.keys())
    onWarning(`humans.csv names a problem that is not here: ${problem}`);
  throwIfRejected(rejected, "case");
}

function humanResultsIn(sources: string | undefined): Map<string | undefined, Submission[]> {
  if (sources === undefined) return new Map();
  if (!statSync(sources, { throwIfNoEntry: false })?.isDirectory())
    throw new ProctorError(`--sources must be a folder with humans.csv, or with a folder for each problem`);
  const file = join(sources, "humans.csv");
  const byProblem = groupBy(existsSync(file) ? readSubmissions(file) : [], ({ problem }) => problem);
  if (byProblem.has(undefined)) throw new ProctorError(`${file} needs a column named problem`);
  return byProblem;
}

function withHumans(
  draft: ScenarioDraft,
  results: Submission[] | undefined,
  sources?: string,
): ScenarioDraft {
  const rows = results?.map(
    ({ contestant, passed, seconds }) => `"${contestant.replaceAll('"', '""')}",${passed},${seconds}\n`,
  );
  return {
    ...draft,
    copy: sources === undefined ? {} : { [HUMAN_SOURCES]: join(sources, toName(draft.name)) },
    files: {
      ...draft.files,
      ...(rows && { [HUMAN_RESULTS]: `contestant,passed,seconds\n${rows.join("")}` }),
    },
  };
}
