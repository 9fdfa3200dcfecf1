import { createKnownLists } from "./known-lists.js";

interface Parsed {
  value: unknown;
  /** The position of what follows the value and any space after it. */
  end: number;
}

const characterAt = (bytes: Buffer, at: number) => String.fromCharCode(bytes[at] ?? 0);

/** The character at a position, which must be one of those allowed. */
function punctuationAt(bytes: Buffer, at: number, allowed: string): string {
  const character = characterAt(bytes, at);
  if (!allowed.includes(character)) throw new SyntaxError(`Expected one of ${allowed} at byte ${at}`);
  return character;
}

function parsePlain(bytes: Buffer, start: number): Parsed {
  const end = endOfValue(bytes, start);
  return { value: JSON.parse(bytes.toString("utf8", start, end)), end };
}

/**
 * A `JSON.parse` for requests that each repeat the history of an earlier one. Where a list begins with the
 * same bytes as an earlier list, those elements are the very same objects, so nobody may change them. It
 * throws on whatever it cannot read, and the caller then parses the text in the ordinary way.
 */
export function createHistoryParser(): (bytes: Buffer) => unknown {
  const known = createKnownLists();

  function parseList(bytes: Buffer, start: number): Parsed {
    const { elements, ends } = known.take(bytes.subarray(start));
    let at = start + (ends.at(-1) ?? 0);
    while (at === start || punctuationAt(bytes, at, ",]") === ",") {
      const { value, end } = parsePlain(bytes, at + 1);
      elements.push(value);
      ends.push(end - start);
      at = end;
    }
    known.add({ elements, ends }, bytes.subarray(start, at + 1));
    return { value: elements, end: skipSpace(bytes, at + 1) };
  }

  function parseObject(bytes: Buffer, start: number): Parsed {
    const entries: [string, unknown][] = [];
    let at = start;
    do {
      punctuationAt(bytes, skipSpace(bytes, at + 1), '"');
      const key = parsePlain(bytes, at + 1);
      punctuationAt(bytes, key.end, ":");
      const { value, end } = parseValue(bytes, key.end + 1);
      entries.push([String(key.value), value]);
      at = end;
    } while (punctuationAt(bytes, at, ",}") === ",");
    return { value: Object.fromEntries(entries), end: skipSpace(bytes, at + 1) };
  }

  function parseValue(bytes: Buffer, from: number): Parsed {
    const start = skipSpace(bytes, from);
    const first = characterAt(bytes, start);
    const second = characterAt(bytes, skipSpace(bytes, start + 1));
    if (first === "[" && second !== "]") return parseList(bytes, start);
    if (first === "{" && second !== "}") return parseObject(bytes, start);
    return parsePlain(bytes, start);
  }

  return (bytes) => {
    const { value, end } = parseValue(bytes, 0);
    if (end < bytes.length) throw new SyntaxError(`Unexpected text at byte ${end}`);
    return value;
  };
}

// Finds where JSON values end without building them. `JSON.parse` checks each value when it is read.
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPENING = new Set(Buffer.from("[{"));
const CLOSING = new Set(Buffer.from("]}"));
const SPACE = new Set(Buffer.from(" \t\r\n"));
const SEPARATOR = new Set(Buffer.from(",:"));

function skipSpace(bytes: Buffer, start: number): number {
  let at = start;
  while (SPACE.has(bytes[at] ?? 0)) at++;
  return at;
}

function isEscaped(bytes: Buffer, position: number): boolean {
  let backslashes = 0;
  while (bytes[position - backslashes - 1] === BACKSLASH) backslashes++;
  return backslashes % 2 === 1;
}

function closingQuote(bytes: Buffer, opening: number): number {
  let at = opening;
  do at = bytes.indexOf(QUOTE, at + 1);
  while (at >= 0 && isEscaped(bytes, at));
  return at < 0 ? bytes.length : at;
}

/** The position of the comma, colon or bracket that follows the value at `start`. */
function endOfValue(bytes: Buffer, start: number): number {
  let depth = 0;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte === QUOTE) at = closingQuote(bytes, at);
    else if (OPENING.has(byte)) depth++;
    else if (depth === 0 && (CLOSING.has(byte) || SEPARATOR.has(byte))) return at;
    else if (CLOSING.has(byte)) depth--;
  }
  return bytes.length;
}
