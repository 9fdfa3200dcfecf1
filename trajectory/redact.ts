// Removes secrets from text and JSON: those known by value, those with a label, and those with a telling shape.
import { memoised } from "../util/memo.js";
import type { RunReader } from "./reader.js";
import { createKnownSecrets, type Fingerprints, SHORTEST_KNOWN } from "./redaction/known.js";
import { findLabelled, type Span } from "./redaction/labelled.js";
import { isPath, isSecretField, looksRandom } from "./redaction/names.js";
import { findShapes } from "./redaction/shapes.js";
import { plainValuesIn, secretsIn, secretsInFile } from "./redaction/sources.js";

export { secretsIn };

export const REDACTED = "[REDACTED]";

/**
 * Fields that hold paths, hosts and ids. Secrets learned during a run are not removed from them, or an agent
 * could hide a file's name by calling it a password.
 */
const STRUCTURE = new Set(
  "path to cwd workspace home host address id toolCall thread hash tree conversationId replyId continues baseCommit".split(
    " ",
  ),
);

export interface Redactor {
  /** Also redacts this exact value from now on. */
  learn(secret: string): void;
  /** Also redacts the secrets in this credential file from now on. `mixed`: other output may be among it. */
  learnFile(text: string, options?: { mixed?: boolean }): void;
  /** Whether a secret that it knows by value stands in the text. */
  holdsKnown(text: string): boolean;
  /** In order, without overlaps. */
  spans(text: string): Span[];
  /** Like `value`, it learns each secret that it finds by a label, and removes it wherever else it appears. */
  text(text: string): string;
  /** Redacts a path, as `value` does a field called `path`. */
  path(path: string): string;
  /** A copy of JSON data with every string redacted. */
  value<Value>(value: Value): Value;
  /** What a later redactor needs to remove the same secrets. */
  fingerprints(): Fingerprints;
}

const search = (text: string) => [findLabelled(text), findShapes(text)] as const;

export function findSecrets(text: string): Span[] {
  return search(text).flat();
}

/** A redactor for a stored run. It knows the secrets in `env`, and those known when the run was recorded. */
export function redactorFor(reader: RunReader, env = process.env): Redactor {
  return createRedactor(secretsIn(env), reader.fingerprints?.());
}

export function createRedactor(given: Iterable<string> = [], earlier?: Fingerprints): Redactor {
  const known = createKnownSecrets(earlier);
  /** Secrets from the user's own environment or requests. Only these are removed from `STRUCTURE` fields. */
  const own = createKnownSecrets();

  function learn(secret: string): void {
    if (!isDistinctive(secret)) return;
    own.add(secret);
    for (const form of formsOf(secret)) known.add(form);
  }
  for (const secret of given) learn(secret);

  /** A credential file's password may be made of words. */
  function pickUp(secret: string, isAtSource = false): void {
    if (isDistinctive(secret) && (isUnlikeOrdinaryText(secret) || (isAtSource && !secret.startsWith("-"))))
      for (const form of formsOf(secret)) known.add(form);
  }

  const inPieces = (input: string) => (known.size > 0 ? underColours(input, known.find, LAYOUT) : []);
  const findAll = (input: string) => findSecrets(input).concat(known.find(input));

  function text(input: string, field = "", alsoFound: Span[] = [], find = search): string {
    if (input.length < SHORTEST_KNOWN && alsoFound.length === 0) return input;
    const [byLabel, byShape] = find(input);
    const labelled = [...alsoFound, ...byLabel];
    for (const span of labelled) pickUp(input.slice(...span));
    const spans = labelled.concat(
      byShape,
      (STRUCTURE.has(field) ? own : known).find(input),
      underColours(input, findAll),
    );
    return spans.length === 0 ? input : withoutSpans(input, mergeSpans(spans));
  }

  function copyOf(input: unknown, find: typeof search, field = ""): unknown {
    if (typeof input === "string") {
      return text(input, field, isSecretField(field, input) ? [[0, input.length]] : [], find);
    }
    if (typeof input !== "object" || input === null) return input;
    if (Array.isArray(input)) {
      if (!isCommandLine(input)) return input.map((item) => copyOf(item, find));
      return labelledArguments(input).map((spans, at) => text(input[at] as string, "", spans, find));
    }
    const copy: Record<string, unknown> = { ...input };
    for (const name of Object.keys(copy)) copy[name] = copyOf(copy[name], find, name);
    return copy;
  }

  return {
    learn,
    learnFile(contents, { mixed = false } = {}) {
      const names = plainValuesIn(contents);
      for (const secret of secretsInFile(contents, { mixed })) pickUp(secret, !mixed && !names.has(secret));
    },
    holdsKnown: (input) => known.find(input).length > 0 || inPieces(input).length > 0,
    spans: (input) => mergeSpans(findAll(input).concat(underColours(input, findAll), inPieces(input))),
    text: (input) => text(input),
    path: (input) => text(input, "path"),
    value<Value>(input: Value) {
      const before = known.size;
      // Ids, names and paths recur all through a run.
      const find = memoised(search);
      const copy = copyOf(input, find);
      // If new secrets were learned, redact again: they may also appear earlier in the data.
      return (known.size === before ? copy : copyOf(input, find)) as Value;
    },
    fingerprints: () => known.fingerprints(),
  };
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes begin with one
const COLOUR = /\x1b\[[\d;]{0,30}[mK]/g;
/** What a full-screen program puts between the pieces of a word that it wraps: cursor moves, space and borders. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal codes begin with one
const LAYOUT = /\x1b\[[\d;?]{0,30}[A-Za-z]|[\s\u2500-\u259f]+/g;

/** Runs `find` on the text without colour codes, which can split a secret, and maps the spans back. */
function underColours(text: string, find: (plain: string) => Span[], ignored = COLOUR): Span[] {
  if (!text.includes("\x1b[")) return [];
  const spans = mergeSpans(find(text.replace(ignored, "")));
  const codes = text.matchAll(ignored);
  let [code, removed] = [codes.next().value, 0];
  function inText(at: number): number {
    for (; code && code.index - removed <= at; code = codes.next().value) removed += code[0].length;
    return at + removed;
  }
  return spans.map(([start, end]) => [inText(start), inText(end - 1) + 1]);
}

/**
 * Whether a secret is safe to redact everywhere. Doing so for a path, common number or short word would ruin the
 * record.
 */
export function isDistinctive(secret: string): boolean {
  return (
    secret.length >= SHORTEST_KNOWN &&
    !/^[a-z]{1,12}$/.test(secret) &&
    !isCommonNumber(secret) &&
    !(/^[~./]/.test(secret) && isPath(secret))
  );
}

/** Such as 10000000 or 12345678. */
const isCommonNumber = (text: string) =>
  /^\d+$/.test(text) && (new Set(text).size < 4 || "01234567890".includes(text));

/** Not a flag, a name or a phrase, which could be part of a command that a rule must see. */
function isUnlikeOrdinaryText(secret: string): boolean {
  return !/^-|\s/.test(secret) && !isPath(secret) && (/[\d!#$%&*?@^]/.test(secret) || looksRandom(secret));
}

/** A secret as it is written plainly, in a JSON string, in a URL and by `base64`. */
function formsOf(secret: string): Set<string> {
  const bytes = Buffer.from(secret);
  const base64 = bytes.toString("base64", 0, bytes.length - (bytes.length % 3));
  const inUrl = encodeURIComponent(bytes.toString());
  return new Set([secret, JSON.stringify(secret).slice(1, -1), inUrl, base64]);
}

function isCommandLine(items: unknown[]): items is string[] {
  return items.length > 1 && items.every((item) => typeof item === "string");
}

/** For each word of a command line, the spans that are secret because of the words before it. */
function labelledArguments(words: string[]): Span[][] {
  // Spaces are masked, so that each word stays one value.
  const line = words.map((word) => word.replace(/[\s"'`\\]/g, "\u00b7")).join(" ");
  const spans = mergeSpans(findLabelled(line));
  let [start, next] = [0, 0];
  return words.map((word) => {
    const inWord: Span[] = [];
    const end = start + word.length;
    for (let span = spans[next]; span && span[0] < end; span = spans[++next]) {
      // A word with spaces, such as a script, is searched separately, unless all of it is the secret.
      if (!/\s/.test(word) || span[0] === start || /^--[\w-]+=$/.test(line.slice(start, span[0])))
        inWord.push([Math.max(0, span[0] - start), Math.min(span[1], end) - start]);
    }
    start = end + 1;
    return inWord;
  });
}

function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** `text[from, to)` with a mark where each span starts, and nothing of any span. */
export function withoutSpans(text: string, spans: Span[], from = 0, to = text.length): string {
  let output = "";
  let at = from;
  for (const [start, end] of spans) {
    if (end <= from || start >= to) continue;
    if (start >= from) output += text.slice(at, start) + REDACTED;
    at = Math.min(end, to);
  }
  return output + text.slice(at, to);
}

/** Whether `redacted` could be `text` with some parts replaced by the redaction marker. */
export function isRedactionOf(redacted: string, text: string): boolean {
  const [first = "", ...rest] = redacted.split(REDACTED);
  const last = rest.pop();
  if (last === undefined) return redacted === text;
  let at = first.length;
  for (const part of rest) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}
