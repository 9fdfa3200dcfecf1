import type { Importer } from "../../importer.js";
import { readCases } from "./read.js";
import { PARQUET_MAGIC, shardsIn } from "./rows.js";

// Keys that identify an OIBench file. `test_case` is one, as its data may fill all of the start that is read.
const OWN_KEYS = /"prob_(en|zh)"\s*:|"test_case"\s*:\s*\[\s*\{\s*"(in|out)put"/;

/** OIBench's cases: JSON Lines, JSON, a Parquet file or a folder of Parquet files. */
export const oiBenchImporter: Importer = {
  name: "OIBench",
  recognises: (path, start) =>
    OWN_KEYS.test(start) || start.startsWith(PARQUET_MAGIC) || shardsIn(path).length > 0,
  read: readCases,
};
