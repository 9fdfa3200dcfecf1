import { inNaturalOrder } from "../../util/collections.js";
import { fields, objects } from "../../util/json.js";
import { type Format, UnknownFormatError } from "../format.js";
import type { Log } from "../source/log.js";
import type { Transcript } from "../transcript.js";
import { transcriptOfSample } from "./sample.js";

export const inspect: Format = {
  name: "inspect",
  recognises: (record) =>
    "task" in fields(record.eval) || ("eval" in record && Array.isArray(record.samples)),
  async *read(records) {
    for await (const log of records) {
      for (const sample of objects(log.samples)) yield transcriptOfSample(log, sample);
    }
  },
};

/** An `.eval` file, one sample at a time. One that is still being written has no header yet. */
export async function* readInspectArchive(log: Log): AsyncGenerator<Transcript> {
  const { openArchive } = await import("../source/zip.js");
  const archive = await openArchive(log.path, log.name);
  try {
    const header = (await archive.read("header.json")) ?? (await archive.read("_journal/start.json"));
    const samples = archive.names.filter((name) => /^samples\/.+\.json$/.test(name));
    if (!header && samples.length === 0) {
      throw new UnknownFormatError(
        `${log.name}: it is in an unknown format: this ZIP archive is not an Inspect log`,
      );
    }
    for (const name of samples.sort(inNaturalOrder)) {
      yield transcriptOfSample(header ?? {}, (await archive.read(name)) ?? {});
    }
  } finally {
    archive.close();
  }
}
