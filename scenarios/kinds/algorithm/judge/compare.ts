import type { AlgorithmConfig } from "../config.js";

export const DEFAULT_TOLERANCE = 1e-4;

const INTEGER = /^[+-]?\d+$/;
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const BLANKS = /[ \t\r\f\v]+/;

type Tolerances = Pick<AlgorithmConfig, "tolerance" | "relativeTolerance">;

/** Where an output first differs from the answer, if it does. It quotes neither, as results get shared. */
export function firstDifference(output: Buffer, answer: Buffer, tolerances: Tolerances): string | undefined {
  if (output.equals(answer)) return undefined;
  const [given, wanted] = [linesOf(output), linesOf(answer)];
  for (let line = 1; ; line++) {
    const [ours, theirs] = [given.next().value, wanted.next().value];
    if (ours === undefined && theirs === undefined) return undefined;
    if (ours === undefined) return `the output ends before line ${line}`;
    if (theirs === undefined) return `line ${line} is one too many`;
    if (ours !== theirs && !linesMatch(ours, theirs, tolerances)) return `line ${line} differs`;
  }
}

/** Without the empty lines at either end. One character for each byte, so that no two outputs decode alike. */
function* linesOf(bytes: Buffer): Generator<string, undefined> {
  const text = bytes.toString("latin1").replace(/^(\xef\xbb\xbf)?[ \t-\r]*/, "");
  let length = text.length;
  while (/[ \t-\r]/.test(text.charAt(length - 1))) length--;
  for (let start = 0; start < length; ) {
    const lineBreak = text.indexOf("\n", start);
    const end = lineBreak < 0 ? length : lineBreak;
    yield text.slice(start, end);
    start = end + 1;
  }
}

function linesMatch(given: string, wanted: string, tolerances: Tolerances): boolean {
  const theirs = wanted.split(BLANKS).filter(Boolean);
  // Split only far enough to see one extra word, so that a huge output costs little.
  const ours = given.split(BLANKS, theirs.length + 2).filter(Boolean);
  return (
    ours.length === theirs.length && ours.every((word, at) => matches(word, theirs[at] ?? "", tolerances))
  );
}

function matches(given: string, wanted: string, { tolerance, relativeTolerance }: Tolerances): boolean {
  if (given === wanted) return true;
  if (!NUMBER.test(given) || !NUMBER.test(wanted)) return false;

  const areReals = tolerance !== undefined || relativeTolerance !== undefined;
  const size = Math.abs(Number(wanted));
  // Two integers are compared as text: 0011 may be a string of bits, and doubles cannot tell large ones apart.
  const areIntegers = INTEGER.test(wanted) && (!areReals || INTEGER.test(given));
  if (areIntegers || (size > Number.MAX_SAFE_INTEGER && !relativeTolerance))
    return withoutZeroFraction(given) === withoutZeroFraction(wanted);

  const allowed = Math.max(tolerance ?? (areReals ? 0 : DEFAULT_TOLERANCE), (relativeTolerance ?? 0) * size);
  const error = Math.abs(Number(given) - Number(wanted));
  return error === 0 || error < allowed;
}

const withoutZeroFraction = (number: string) => number.replace(/\.0*$/, "");

export function holdsRealNumber(answer: string): boolean {
  return /(^|\s)[+-]?\d*\.\d+(e[+-]?\d+)?(\s|$)/i.test(answer);
}
