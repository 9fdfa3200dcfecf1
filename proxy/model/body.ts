import { createParser } from "eventsource-parser";
import { type Fields, fields, parseIfJson } from "../../trajectory/json.js";
import { createDecompressor } from "./decompress.js";

/** A body beyond this size is still forwarded, and leaves a gap in the record. */
export const MAX_BODY_BYTES = 64 * 1024 * 1024;
export const TOO_LARGE = `it is larger than ${MAX_BODY_BYTES / 2 ** 20} MiB`;

const EVENT_STREAM = /^(data|event|id|retry)?:/;

export interface BodyReader {
  push(chunk: Buffer): Promise<void>;
  /** Reads what is left of a `whole` body, and throws if an event could not be read. */
  end(whole: boolean): void;
}

function parse(text: string): Fields[] {
  if (text.trim() === "[DONE]") return [{ done: true }];
  if (text.trim() === "") return [];
  const data = parseIfJson(text);
  if (typeof data !== "object") throw new Error(`it is not JSON: ${text.slice(0, 200)}`);
  return [data].flat().map(fields);
}

/**
 * Hands on each JSON object of a body. Server-sent events are told from plain JSON by how they begin,
 * because some back ends send them without a content type.
 */
export async function createBodyReader(
  encoding: string | undefined,
  read: (data: Fields) => void,
): Promise<BodyReader> {
  const decoder = new TextDecoder();
  let unreadable: unknown;
  const events = createParser({
    onEvent({ data }) {
      // One bad event must not hide those after it. Text that is not meant as JSON is a keep-alive.
      try {
        if (/^\s*[[{]/.test(data)) parse(data).forEach(read);
      } catch (error) {
        unreadable ??= error;
      }
    },
  });
  let kind: "events" | "json" | undefined;
  let text = "";
  let size = 0;

  const decompress = await createDecompressor(encoding, (bytes) => {
    size += bytes.length;
    if (size > MAX_BODY_BYTES) throw new Error(TOO_LARGE);
    text += decoder.decode(bytes, { stream: true });
    if (!kind) text = text.trimStart();
    if (!kind && text.length >= "event:".length) kind = EVENT_STREAM.test(text) ? "events" : "json";
    if (kind !== "events") return;
    events.feed(text);
    text = "";
  });

  return {
    push: async (chunk) => decompress(chunk),
    end(whole) {
      if (whole && kind === "events") events.feed("\n\n");
      else if (whole) parse(text).forEach(read);
      if (unreadable) throw unreadable;
    },
  };
}

/** The JSON of a whole request body. */
export async function readJson(bytes: Buffer, encoding: string | undefined): Promise<Fields> {
  if (!encoding) return parse(bytes.toString())[0] ?? {};
  let body: Fields = {};
  const reader = await createBodyReader(encoding, (data) => {
    body = data;
  });
  await reader.push(bytes);
  reader.end(true);
  return body;
}
