// Content-defined chunking with a gear hash. A cut depends only on the bytes just before it, so two versions
// of a file have the same parts wherever they are alike, even after an insertion.

/**
 * Any fixed random numbers work. Changing them keeps stores readable, but new parts would not match old ones.
 */
const GEAR = new Int32Array(256);
for (let at = 0, state = 1; at < GEAR.length; at++) {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  GEAR[at] = state;
}

/** Parts of about `1.5 * 2 ** bits` bytes, and never more than eight times `2 ** bits`. */
export function split(bytes: Buffer, bits: number): Buffer[] {
  const parts: Buffer[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = nextCut(bytes, start + (1 << (bits - 1)), Math.min(bytes.length, start + (8 << bits)), 32 - bits);
    parts.push(bytes.subarray(start, end));
  }
  return parts;
}

function nextCut(bytes: Buffer, earliest: number, latest: number, shift: number): number {
  for (let at = earliest, hash = -1; at < latest; at++) {
    hash = ((hash << 1) + (GEAR[bytes[at] as number] as number)) | 0;
    if (hash >>> shift === 0) return at + 1;
  }
  return latest;
}
