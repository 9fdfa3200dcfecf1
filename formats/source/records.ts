import { ProctorError } from "../../util/error.js";
import { type Fields, fields } from "../../util/json.js";
import { depthAfter, parseRecords, syntaxError } from "./json-text.js";
import { inMebibytes, LIMITS } from "./limits.js";

/** The file is not JSON at all, as opposed to JSON that is broken. */
export class NotJsonError extends ProctorError {}

/** How many non-JSON lines may come first, as when stderr and stdout went to one file. */
const MAX_LEADING_NOISE = 5;
/** An object, or a list of objects or lists, but no line of a log such as `[INFO] ready`. */
const STARTS_JSON = /^(\{|\[\s*([[{\]]|$))/;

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
        if (count === 0 && !STARTS_JSON.test(line)) {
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
      let values: unknown[];
      try {
        values = parseRecords(text);
      } catch (error) {
        broken = syntaxError(error, text, name, start);
        if (depth > 0) continue;
        throw broken;
      }
      count++;
      for (const item of values.flat()) yield fields(item);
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
