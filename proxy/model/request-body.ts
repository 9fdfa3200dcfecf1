import type { IncomingMessage } from "node:http";
import { type Fields, isRecord } from "../../util/json.js";
import { parseObjects } from "./body.js";
import { createDecompressor, MAX_BODY_BYTES, TOO_LARGE } from "./decompress.js";
import { createHistoryParser } from "./history-parser.js";

export function copyBody(incoming: IncomingMessage): Promise<Buffer[]> {
  const body = new Promise<Buffer[]>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    incoming.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
      else chunks.length = 0;
    });
    incoming.on("end", () => (size <= MAX_BODY_BYTES ? resolve(chunks) : reject(new Error(TOO_LARGE))));
    incoming.on("error", reject);
  });
  // Avoid an unhandled rejection, since nothing awaits the body of a request that is not recorded.
  body.catch(() => {});
  return body;
}

async function decompressed(chunks: Buffer[], encoding: string | undefined): Promise<Buffer> {
  const pieces: Uint8Array[] = [];
  const decompress = await createDecompressor(encoding, (bytes) => void pieces.push(bytes));
  for (const chunk of chunks) await decompress(chunk);
  return Buffer.concat(pieces);
}

export type RequestParser = (chunks: Buffer[], encoding: string | undefined) => Promise<Fields>;

/** Reads the JSON of whole request bodies. The work grows with what is new in each, not with its history. */
export function createRequestParser(): RequestParser {
  const parseHistory = createHistoryParser();
  return async (chunks, encoding) => {
    const bytes = await decompressed(chunks, encoding);
    try {
      const body = parseHistory(bytes);
      if (isRecord(body)) return body;
    } catch {
      // Fall back to the ordinary parser, which gives a proper error.
    }
    return parseObjects(new TextDecoder().decode(bytes))[0] ?? {};
  };
}
