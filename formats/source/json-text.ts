import { messageOf, ProctorError } from "../../util/error.js";
import { oneLine } from "../../util/text.js";
import { LIMITS } from "./limits.js";

const STRING_OR_NON_FINITE = /("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)|NaN|-?Infinity/g;

/** Python writes NaN and Infinity, which JSON does not have. They read as null. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!/NaN|Infinity/.test(text)) throw error;
    return JSON.parse(text.replace(STRING_OR_NON_FINITE, (_, quoted) => quoted ?? "null"));
  }
}

/** The values of a text. Two writers that append to one log can put their records on one line. */
export function parseRecords(text: string): unknown[] {
  try {
    return [parseJson(text)];
  } catch (error) {
    try {
      return sideBySide(text).map(parseJson);
    } catch {
      throw error;
    }
  }
}

function sideBySide(text: string): string[] {
  const starts = [0];
  for (let [at, depth] = [0, 0]; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at);
    else if (char === "}" || char === "]") depth--;
    else if ((char === "{" || char === "[") && depth++ === 0 && at > 0) starts.push(at);
  }
  return starts.map((start, index) => text.slice(start, starts[index + 1]));
}

/** How many brackets are open after a line. A JSON string never spans lines. */
export function depthAfter(line: string, before: number, where: string): number {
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

export function syntaxError(error: unknown, text: string, name: string, firstLine: number): ProctorError {
  const message = messageOf(error);
  const position = positionOf(message, text);
  const line = firstLine + text.slice(0, position).split("\n").length - 1;
  const cause =
    position >= text.length
      ? "it ends early"
      : message.replace(/( in JSON)? at position.*|, (\.{3})?".*/s, "");
  return new ProctorError(`${name}:${line}: invalid JSON: ${oneLine(cause)}`, { cause: error });
}

/**
 * Where a JSON syntax error is. V8's message gives either the position or ten characters on each side of it.
 */
function positionOf(message: string, text: string): number {
  const stated = /at position (\d+)/.exec(message)?.[1];
  if (stated) return Number(stated);
  const excerpt = /\.{3}"(.+)"(\.{3})? is not valid/s.exec(message)?.[1];
  if (excerpt) return text.indexOf(excerpt) + 10;
  return message.includes("end of JSON") ? text.length : 0;
}
