import { closeSync, openSync, readSync, statSync } from "node:fs";
import { decodeText } from "../../trajectory/documents.js";
import { messageOf, ProctorError } from "../../trajectory/error.js";
import { writeScenarios } from "../format/write.js";
import type { ImportOptions } from "./importer.js";
import { IMPORTERS } from "./list.js";

const START_BYTES = 256 << 10;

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

function startOf(path: string): string {
  try {
    if (statSync(path).isDirectory()) return "";
    const [file, buffer] = [openSync(path, "r"), Buffer.alloc(START_BYTES)];
    const length = readSync(file, buffer);
    closeSync(file);
    return decodeText(buffer.subarray(0, length));
  } catch (cause) {
    throw new ProctorError(`Cannot read ${path}: ${messageOf(cause)}`, { cause });
  }
}
