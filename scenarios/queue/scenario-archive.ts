import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { z } from "zod";
import { ProctorError } from "../../util/error.js";
import { placeFor, writeInside } from "../files.js";
import { digestOf, sharedLinksOf } from "../format/shared.js";

const entrySchema = z.union([
  z.object({ path: z.string(), base64: z.string(), mode: z.int() }),
  z.object({ path: z.string(), link: z.string() }),
  z.object({ path: z.string(), folder: z.literal(true) }),
]);

function entriesUnder(root: string, folder = ""): z.infer<typeof entrySchema>[] {
  const shared = folder === "" ? sharedLinksOf(root).map(({ name }) => name) : [];
  return readdirSync(join(root, folder)).flatMap((name) => {
    const [path, source] = [join(folder, name), join(root, folder, name)];
    const stats = lstatSync(source);
    if (stats.isDirectory() || shared.includes(name))
      return [{ path, folder: true }, ...entriesUnder(root, path)];
    if (stats.isSymbolicLink()) return { path, link: readlinkSync(source) };
    return { path, base64: readFileSync(source, "base64"), mode: stats.mode & 0o777 };
  });
}

export function packScenario(folder: string): Buffer<ArrayBuffer> {
  return Buffer.from(gzipSync(JSON.stringify(entriesUnder(folder))));
}

/** Writes nothing outside `folder`, and checks that the result is the scenario that was planned. */
export function unpackScenario(archive: Buffer, folder: string, digest: string): void {
  for (const entry of z.array(entrySchema).parse(JSON.parse(gunzipSync(archive).toString()))) {
    if ("link" in entry) symlinkSync(entry.link, placeFor(folder, entry.path));
    else if ("folder" in entry) mkdirSync(placeFor(folder, entry.path));
    else writeInside(folder, entry.path, Buffer.from(entry.base64, "base64"), entry.mode);
  }
  if (digestOf(folder) !== digest)
    throw new ProctorError("the scenario's files changed after the sweep began");
}
