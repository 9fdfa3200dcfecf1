import { messageOf, ProctorError } from "../../trajectory/error.js";
import { type Fields, fields } from "../../trajectory/json.js";
import { oneLine } from "../../trajectory/text.js";
import { inMebibytes, LIMITS } from "./limits.js";

/** The file is not JSON at all, as opposed to JSON that is broken. */
export class NotJsonError extends ProctorError {}

/** Lines that a program may print before its JSON starts, when its two outputs share a file. */
const MAX_LEADING_NOISE = 5;

/**
 * The objects of a JSON document, of JSON Lines or of several documents in a row. An array gives its items.
 * `onCutOff` is told when the last of several records ends early.
 */
export async function* recordsOf(
  batches: AsyncIterable<string[]>,
  name: string,
  onCutOff: (line: number) => void,
): AsyncGenerator<Fields> {
  let pending: string[] = [];
  let [number, start, depth, size, count] = [0, 0, 0, 0, 0];
  let oneALine = false;
  let broken: ProctorError | undefined;

  for await (const batch of batches) {
    for (const raw of batch) {
      number++;
      // Files joined with `cat` carry a byte order mark in the middle, and a crash can leave NUL bytes.
      const line = pending.length === 0 ? raw.replace(/^[\s\0]+/, "") : raw;
      if (pending.length === 0) {
        if (line === "") continue;
        if (broken) throw broken;
        if (count === 0 && !/^(\{|\[\s*([[{\]]|$))/.test(line)) {
          if (number <= MAX_LEADING_NOISE) continue;
          throw new NotJsonError(`${name}:1: this is not JSON`);
        }
        [start, depth, size] = [number, 0, 0];
      }
      pending.push(line);
      size += line.length + 1;
      if (size > LIMITS.recordBytes) {
        throw new ProctorError(
          `${name}:${start}: a record is larger than ${inMebibytes(LIMITS.recordBytes)}, the limit`,
        );
      }
      depth = depthAfter(line, depth, `${name}:${number}`);
      if (depth > 0 && !oneALine) continue;

      const text = pending.join("\n");
      oneALine ||= pending.length === 1;
      pending = [];
      let value: unknown;
      try {
        value = parseJson(text);
      } catch (error) {
        broken = syntaxError(error, text, name, start);
        if (depth > 0) continue;
        throw broken;
      }
      count++;
      for (const item of Array.isArray(value) ? value : [value]) yield fields(item);
    }
  }
  if (count > 0 && (broken || pending.length > 0)) return onCutOff(start);
  if (pending.length === 0) {
    if (count === 0) throw new NotJsonError(`${name}:1: it is empty, or not JSON`);
    return;
  }
  const text = pending.join("\n").trimEnd();
  try {
    JSON.parse(text);
  } catch (error) {
    throw syntaxError(error, text, name, start);
  }
}

/** Python writes NaN and Infinity, which JSON does not have. They read as null. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!/NaN|Infinity/.test(text)) throw error;
    return JSON.parse(
      text.replace(/("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)|NaN|-?Infinity/g, (_, quoted) => quoted ?? "null"),
    );
  }
}

/** How many brackets are open after a line. A JSON string never spans lines. */
function depthAfter(line: string, before: number, where: string): number {
  let depth = before;
  for (let at = 0; at < line.length; at++) {
    const char = line[at];
    if (char === '"') at = endOfString(line, at);
    else if (char === "}" || char === "]") depth--;
    else if ((char === "{" || char === "[") && ++depth > LIMITS.nesting) {
      throw new ProctorError(`${where}: the JSON is nested more than ${LIMITS.nesting} deep, the limit`);
    }
  }
  return depth;
}

function endOfString(line: string, opening: number): number {
  for (let at = line.indexOf('"', opening + 1); at >= 0; at = line.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (line[at - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return line.length;
}

function syntaxError(error: unknown, text: string, name: string, firstLine: number): ProctorError {
  const message = messageOf(error);
  // V8 gives either a position or the ten characters on each side of it.
  const excerpt = /\.{3}"(.+)"(\.{3})? is not valid/s.exec(message)?.[1];
  const fallback = excerpt ? text.indexOf(excerpt) + 10 : /end of JSON/.test(message) ? text.length : 0;
  const position = Number(/at position (\d+)/.exec(message)?.[1] ?? fallback);
  const line = firstLine + text.slice(0, position).split("\n").length - 1;
  const cause =
    position >= text.length
      ? "it ends early"
      : message.replace(/( in JSON)? at position.*|, (\.{3})?".*/s, "");
  return new ProctorError(`${name}:${line}: invalid JSON: ${oneLine(cause)}`, { cause: error });
}
