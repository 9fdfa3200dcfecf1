import { createReadStream } from "node:fs";
import { createGunzip } from "node:zlib";
import { Decompress } from "fzstd";
import { encodingOf } from "../../util/encoding.js";
import { codeOf, messageOf, ProctorError } from "../../util/error.js";
import { checkExpansion, inMebibytes, LIMITS } from "./limits.js";

export function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

export function isZstandard(head: Buffer): boolean {
  return head.toString("hex", 0, 4) === "28b52ffd";
}

/** The bytes of a file, unpacked if it is gzip or Zstandard. */
export async function* bytesOf(
  path: string,
  head: Buffer,
  name: string,
  freeBytes?: number,
): AsyncGenerator<Buffer> {
  const file = createReadStream(path, { highWaterMark: 1 << 16 });
  const gunzip = isGzip(head) ? createGunzip({ chunkSize: 1 << 18 }) : undefined;
  if (gunzip) file.on("error", (error) => gunzip.destroy(error)).pipe(gunzip);
  let size = 0;
  try {
    if (isZstandard(head)) {
      const limits = { ratio: LIMITS.zstandardExpansion, freeBytes };
      return yield* fromZstandard(file, (unpacked) => checkExpansion(name, file.bytesRead, unpacked, limits));
    }
    for await (const chunk of gunzip ?? file) {
      size += chunk.length;
      checkExpansion(name, gunzip?.bytesWritten ?? size, size, { freeBytes });
      yield chunk;
    }
  } catch (cause) {
    const isDamaged = isZstandard(head) ? !(cause instanceof ProctorError) : codeOf(cause)?.startsWith("Z_");
    if (!isDamaged) throw cause;
    const kind = gunzip ? "gzip" : "Zstandard";
    throw new ProctorError(`${name}: the ${kind} data is damaged (${messageOf(cause)})`, { cause });
  } finally {
    file.destroy();
  }
}

/** `checkSize` is given the number of bytes so far, and throws if there are too many. */
export async function* fromZstandard(
  packed: AsyncIterable<Buffer>,
  checkSize: (size: number) => void,
): AsyncGenerator<Buffer> {
  const unpacked: Buffer[] = [];
  let size = 0;
  const decompressor = new Decompress((chunk) => {
    size += chunk.length;
    checkSize(size);
    if (chunk.length > 0) unpacked.push(Buffer.from(chunk));
  });
  for await (const chunk of packed) {
    decompressor.push(chunk);
    yield* unpacked.splice(0);
  }
  decompressor.push(new Uint8Array(), true);
  yield* unpacked;
}

/** Lines of UTF-8 or UTF-16 text, a batch for each chunk. The last is what follows the final line break. */
export async function* linesOf(
  chunks: AsyncIterable<Buffer> | Buffer[],
  name: string,
): AsyncGenerator<string[]> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let unfinished = "";
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(encodingOf(chunk));
    const text = decoder.decode(chunk, { stream: true });
    const lines = text.split(text.includes("\r") ? /\r?\n|\r(?!$)/ : "\n");
    if (unfinished.length + (lines[0]?.length ?? 0) > LIMITS.recordBytes) {
      throw new ProctorError(`${name}: a line is longer than ${inMebibytes(LIMITS.recordBytes)}, the limit`);
    }
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield lines;
  }
  yield [unfinished];
}
