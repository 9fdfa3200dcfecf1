import { createParser } from "eventsource-parser";
import { type Fields, fields, parseIfJson } from "../../util/json.js";
import { createDecompressor } from "./decompress.js";

const EVENT_STREAM = /^(data|event|id|retry)?:/;

export interface BodyReader {
  push(chunk: Buffer): Promise<void>;
  /** Parses the rest of the body if it arrived `whole`, and throws if any event could not be read. */
  end(whole: boolean): void;
}

export function parseObjects(text: string): Fields[] {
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
        if (/^\s*[[{]/.test(data)) parseObjects(data).forEach(read);
      } catch (error) {
        unreadable ??= error;
      }
    },
  });
  let kind: "events" | "json" | undefined;
  let text = "";

  const decompress = await createDecompressor(encoding, (bytes) => {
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
      else if (whole) parseObjects(text).forEach(read);
      if (unreadable) throw unreadable;
    },
  };
}
