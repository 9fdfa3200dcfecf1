import { ProctorError } from "../../util/error.js";

const MIB = 1 << 20;

export const LIMITS = {
  /** One JSON document, line or archive member. Node cannot hold a much longer string. */
  recordBytes: 500 * MIB,
  /** One file, after decompression. */
  fileBytes: 16 * 1024 * MIB,
  nesting: 200,
  /** How many times its own size deflated data may grow to, once it is past `freeExpansionBytes`. */
  expansion: 200,
  /** The same for Zstandard, whose longer window compresses repeated conversations far better. */
  zstandardExpansion: 5000,
  freeExpansionBytes: 32 * MIB,
  /** `freeExpansionBytes` for bundles, whose workspace files can compress far better than a log. */
  freeBundleBytes: 1024 * MIB,
};

export function inMebibytes(bytes: number): string {
  return `${Math.round(bytes / MIB).toLocaleString("en-US")} MiB`;
}

export function checkExpansion(
  name: string,
  packed: number,
  unpacked: number,
  { ratio = LIMITS.expansion, freeBytes = LIMITS.freeExpansionBytes } = {},
): void {
  if (unpacked > LIMITS.fileBytes) {
    throw new ProctorError(
      `${name}: it holds more than ${inMebibytes(LIMITS.fileBytes)}, the limit for one file`,
    );
  }
  if (unpacked > freeBytes && unpacked > packed * ratio) {
    throw new ProctorError(
      `${name}: it expands to more than ${ratio} times its size, the limit for an archive`,
    );
  }
}
