import { ProctorError } from "../../util/error.js";
import type { ImportOptions } from "../kinds/importer.js";
import { IMPORTERS } from "../kinds/importers.js";
import { startOf } from "../kinds/records.js";
import { writeScenarios } from "./write.js";

/** Converts a benchmark's file or folder into scenarios under `to`, and returns their folders. */
export async function importScenarios(path: string, to: string, options: ImportOptions) {
  const start = startOf(path);
  const importer = IMPORTERS.find((candidate) => candidate.recognises(path, start));
  if (!importer) {
    const names = IMPORTERS.map(({ name }) => name).join(", ");
    throw new ProctorError(`${path} is in none of the formats that can be imported: ${names}`);
  }
  return {
    format: importer.name,
    ...(await writeScenarios(to, importer.read(path, options), options.onWarning)),
  };
}
