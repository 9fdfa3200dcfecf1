import { constants, gunzipSync } from "node:zlib";
import { isStub } from "../../../../catalog/reference-program.js";
import { isBinary } from "../../../../trajectory/files.js";
import { sha256 } from "../../../../trajectory/ids.js";
import { plainFileAt } from "../../../files.js";

const SAMPLES = 32;
const SAMPLE_BYTES = 64;
/** A sample needs this many distinct bytes, since padding and tables of zeros occur in every program. */
const FEWEST_DISTINCT_BYTES = 16;
const LARGEST_FILE = 512 << 20;
const DEEPEST_ENCODING = 3;

export type CopyTest = (bytes: Buffer) => boolean;

/** Recognises the reference or a stub for it: whole, altered, or inside a file as bytes, base64, hex or gzip. */
export function copyTestFor(reference: Buffer, hashes: string[] = []): CopyTest {
  const known = new Set([sha256(reference), ...hashes]);
  const step = Math.max(SAMPLE_BYTES, Math.floor(reference.length / SAMPLES));
  const samples = Array.from({ length: SAMPLES }, (_, at) =>
    reference.subarray(at * step, at * step + SAMPLE_BYTES),
  ).filter((sample) => sample.length === SAMPLE_BYTES && new Set(sample).size >= FEWEST_DISTINCT_BYTES);
  function holdsCopy(bytes: Buffer, depth: number): boolean {
    if (known.has(sha256(bytes)) || isStub(bytes)) return true;
    if (samples.filter((sample) => bytes.includes(sample)).length > samples.length / 2) return true;
    return depth < DEEPEST_ENCODING && decodings(bytes).some((decoded) => holdsCopy(decoded, depth + 1));
  }
  return (bytes) => holdsCopy(bytes, 0);
}

function decodings(bytes: Buffer): Buffer[] {
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return unzipped(bytes);
  if (isBinary(bytes)) return [];
  const text = bytes.toString("latin1");
  const listed = (text.match(/[0\\]x[0-9a-f]{2}/gi) ?? []).map((byte) => byte.slice(2)).join("");
  return [
    Buffer.from(listed, "hex"),
    ...longRuns(text).map((run) => Buffer.from(run, /^[0-9a-f]+$/i.test(run) ? "hex" : "base64")),
  ].filter(({ length }) => length >= SAMPLE_BYTES);
}

/** Encoded data, joined again where it was broken into lines. */
function longRuns(text: string): string[] {
  const runs = [""];
  for (const line of text.split("\n")) {
    const piece = /[A-Za-z0-9+/]{40,}/.exec(line)?.[0];
    if (piece) runs[runs.length - 1] += piece;
    else if (runs.at(-1)) runs.push("");
  }
  return runs;
}

function unzipped(bytes: Buffer): Buffer[] {
  try {
    // Accept truncated gzip data, since its last, short line is often missed by `longRuns`.
    return [gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: LARGEST_FILE })];
  } catch {
    return [];
  }
}

/** The bytes of a regular file of a sensible size, if there is one that can be read. */
export const contentsAt = (path: string) => plainFileAt(path, LARGEST_FILE);
