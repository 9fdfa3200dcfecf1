import { sha256 } from "../../../trajectory/ids.js";

const TOKEN = /\w+(?:\.\d+)?|[^\w\s]/g;
const TOKENS_PER_PASSAGE = 5;
const SHORTEST_PASSAGE = 10;
/** A token that is telling on its own: a long number, or a long mix of letters and digits. */
const RARE = /^(?=.*\d)(?:[\d.]{4,}|\w{8,})$/;
const LONGEST_TEXT = 1 << 20;

/**
 * Short overlapping passages of a text, without white space. They survive what tools do to a line, such as
 * numbering it or putting a file name or `+` before it, and what agents do, such as indenting it.
 */
export function passagesOf(text: string): Set<string> {
  const passages = new Set<string>();
  for (const line of text.slice(0, LONGEST_TEXT).split("\n")) {
    const tokens = line.match(TOKEN) ?? [];
    for (const [at, token] of tokens.entries()) {
      if (RARE.test(token)) passages.add(token);
      const window = tokens.slice(at, at + TOKENS_PER_PASSAGE);
      const passage = window.join("");
      if (window.length === TOKENS_PER_PASSAGE && passage.length >= SHORTEST_PASSAGE) passages.add(passage);
    }
  }
  return passages;
}

/** Stands for a passage where the passage itself must not be kept. */
export function fingerprintOf(passage: string): string {
  return sha256(passage).slice(0, 12);
}

/** Spread evenly over the text, if it has more passages than `most`. */
export function fingerprintsOf(text: string, most = 2000): string[] {
  const passages = [...passagesOf(text)];
  const stride = Math.ceil(passages.length / most);
  return passages.filter((_, at) => at % stride === 0).map(fingerprintOf);
}

/** The fix for a task is nearly always among the first commits after its base. */
export const COMMITS_FINGERPRINTED = 20;
