// How the record is made short. Every cut is marked in place.
import { estimateTokens } from "../../tokens.js";
import { type Draft, type Entry, renderAll } from "./entry.js";

/** Entries are cut less hard for as long as the whole record stays within this many tokens. */
const TARGET_TOKENS = 12_500;
const SCALES = [12, 8, 5, 3, 2, 1.5, 1];
/** A cut must save at least this many characters to be worth its marker. */
const SMALLEST_CUT = 100;
/** A line that says how a test or a program ended. */
const OUTCOME =
  /^\s*(?:FAIL|ERROR|OK\b|ok\s|not ok|PASS|--- FAIL|Ran \d+|Tests?:|test result:|[\w.]*(?:Error|Exception)\b|error\b)|\b\d+ (?:passed|failed|passing|failing|skipped|errors?)\b/;
const OUTCOME_CHARACTERS = 160;
const SHORTEST_REPEAT = 3;
/** What a diff, a numbered listing or a terminal's echo puts before a line. */
const LINE_PREFIX = /^\s*(?:\d+[\t→]|[+>-])?/;

const cut = (characters: number) => `[… ${characters} characters cut]`;

/** Keeps both ends, where a command and its outcome tend to be. */
export function cutMiddle(text: string, characters: number): string {
  if (text.length <= characters + SMALLEST_CUT) return text;
  const half = Math.floor(characters / 2);
  return `${text.slice(0, half)}${cut(text.length - 2 * half)}${text.slice(-half)}`;
}

/** Keeps both ends of what a program printed, and between them the last lines that state an outcome. */
function cutOutput(text: string, characters: number): string {
  if (text.length <= characters + SMALLEST_CUT) return text;
  const [head, tail] = [Math.floor(characters / 3), Math.floor(characters / 2)];
  const middle = text.slice(head, -tail);
  const lines = middle.split("\n").slice(1, -1);
  const outcomes = [
    ...new Set(lines.map((line) => line.slice(0, OUTCOME_CHARACTERS)).filter((line) => OUTCOME.test(line))),
  ];
  const kept = outcomes.slice(-Math.ceil(characters / OUTCOME_CHARACTERS)).join("\n");
  if (!kept) return cutMiddle(text, characters);
  return `${text.slice(0, head)}[… ${middle.length - kept.length} characters cut, but for these lines:]\n${kept}\n[…]${text.slice(-tail)}`;
}

function shorten({ limit, isBoilerplate, ...entry }: Draft, scale: number): Entry {
  const text = (entry.type.startsWith("result") ? cutOutput : cutMiddle)(
    entry.text,
    Math.floor(isBoilerplate ? limit : limit * scale),
  );
  return text === entry.text ? entry : { ...entry, text, whole: entry.whole ?? entry.text };
}

/** Cuts each part's entries to their limits, or less hard where the whole run is short. */
export function fit(parts: Draft[][]): Entry[][] {
  let entries: Entry[][] = [];
  for (const scale of SCALES.toReversed()) {
    const longer = parts.map((drafts) => drafts.map((draft) => shorten(draft, scale)));
    if (scale > 1 && estimateTokens(renderAll(longer.flat())) > TARGET_TOKENS) break;
    entries = longer;
  }
  return entries;
}

const keyOf = (line: string) => line.replace(LINE_PREFIX, "").trim();

/** Lines that the record already shows, each with the id of an entry that has it. */
export class Shown {
  readonly #places = new Map<string, string>();

  add(id: string, text: string): void {
    for (const line of text.split("\n")) this.#places.set(line.trim(), id).set(keyOf(line), id);
  }

  /** The text, with each stretch of lines that were already shown replaced by a pointer to their entry. */
  omitFrom(text: string): string {
    const kept: string[] = [];
    let run: string[] = [];
    const placeOf = (line: string) => this.#places.get(line.trim()) ?? this.#places.get(keyOf(line));
    const flush = () => {
      const filled = run.filter(keyOf);
      const places = [...new Set(filled.map(placeOf))].slice(0, SHORTEST_REPEAT).join(", ");
      const isLong = filled.length >= SHORTEST_REPEAT && run.join().length > SMALLEST_CUT;
      if (run.length > 0) kept.push(isLong ? `[… ${run.length} lines, as in ${places}]` : run.join("\n"));
      run = [];
    };
    for (const line of text.split("\n")) {
      if (!keyOf(line) || placeOf(line)) run.push(line);
      else {
        flush();
        kept.push(line);
      }
    }
    flush();
    return kept.join("\n");
  }
}
