import { sha256 } from "../../../trajectory/ids.js";

const TOKEN = /\w+(?:\.\d+)?|[^\w\s]/g;
const TOKENS_PER_PASSAGE = 5;
const SHORTEST_PASSAGE = 10;
/** A token distinctive enough to be a passage alone: a long number, or a long mix of letters and digits. */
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

/** A short hash of a passage, stored when the passage itself must stay secret. */
export function fingerprintOf(passage: string): string {
  return sha256(passage).slice(0, 12);
}

/** The fingerprints of a text: at most `most`, sampled evenly. */
export function fingerprintsOf(text: string, most = 2000): string[] {
  const passages = [...passagesOf(text)];
  const stride = Math.ceil(passages.length / most);
  return passages.filter((_, at) => at % stride === 0).map(fingerprintOf);
}

/** How many later commits are fingerprinted. A task's fix is nearly always among the first after its base. */
export const COMMITS_FINGERPRINTED = 20;
