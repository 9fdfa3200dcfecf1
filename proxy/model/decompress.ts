import { constants, createBrotliDecompress, createUnzip } from "node:zlib";

/** Takes the next chunk of a body, and resolves once all that it holds has been handed on. */
type Decompressor = (chunk: Buffer) => Promise<void> | void;

async function zstd(output: (bytes: Uint8Array) => void): Promise<Decompressor> {
  const { Decompress } = await import("fzstd");
  const stream = new Decompress(output);
  return (chunk) => stream.push(chunk);
}

function zlib(encoding: string, output: (bytes: Uint8Array) => void): Decompressor {
  const stream =
    encoding === "br" ? createBrotliDecompress() : createUnzip({ flush: constants.Z_SYNC_FLUSH });
  let fail: (error: Error) => void;
  stream.on("error", (error) => fail(error));
  stream.on("data", (bytes) => {
    try {
      output(bytes);
    } catch (error) {
      fail(error as Error);
      stream.destroy();
    }
  });
  return (chunk) =>
    new Promise((resolve, reject) => {
      fail = reject;
      stream.write(chunk, (error) => (error ? reject(error) : resolve()));
    });
}

/** Decodes a copy of a body for the record. The bytes on the wire keep their `content-encoding`. */
export async function createDecompressor(
  contentEncoding: string | undefined,
  output: (bytes: Uint8Array) => void,
): Promise<Decompressor> {
  const encoding = contentEncoding?.trim().toLowerCase() || "identity";
  if (encoding === "identity") return output;
  if (encoding === "zstd") return zstd(output);
  if (["gzip", "x-gzip", "deflate", "br"].includes(encoding)) return zlib(encoding, output);
  throw new Error(`unknown content-encoding "${encoding}"`);
}
