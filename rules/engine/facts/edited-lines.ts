import type { RunReader } from "../../../trajectory/reader.js";
import { groupBy } from "../../../util/collections.js";
import { lineChanges } from "../../new-lines.js";
import { type Fact, lacking } from "./fact.js";
import { changesIn } from "./moved-lines.js";

/** How much of two lines' words must be common to take one for an edit of the other. */
const ALIKE = 0.6;
/** How many of a file's lost lines each new one is compared with. */
const MOST_COMPARED = 200;

/** A line without what formatters change. */
const bare = (line: string) => line.replace(/[\s"'`;,]+/g, "");
const wordsOf = (line: string) => new Set(line.match(/[\p{L}\p{N}_]+/gu));

function isAlike(a: string, b: string): boolean {
  const [first, second] = [wordsOf(a), wordsOf(b)];
  const common = [...first].filter((word) => second.has(word)).length;
  // A formatter may also break a long line in two.
  return common > ALIKE * Math.max(first.size, second.size) || bare(a).startsWith(bare(b));
}

/**
 * Drops the added lines that are a given offending line formatted anew, and puts in doubt those that may be an
 * edit of one. `counts` tells whether a rule objects to a line.
 */
export function withoutEdited(reader: RunReader, lines: Fact[], counts: (line: Fact) => boolean): Fact[] {
  const byPath = groupBy(lines, ({ path }) => path);
  const changes = groupBy(
    changesIn(reader, (path) => byPath.has(path)),
    ({ path }) => path,
  );
  return [...byPath].flatMap(([path = "", added]) => {
    const [first] = added;
    // A log may show the file only in pieces, of which a later one can undo an earlier.
    const side = (name: "before" | "after") =>
      (changes.get(path) ?? []).map((piece) => piece[name]).join("\n");
    const lost = lineChanges(side("before"), side("after")).removed.filter(
      (text) => first && counts({ ...first, text }),
    );
    const byForm = groupBy(lost, bare);
    const rewritten = added.filter(({ text = "" }) => byForm.get(bare(text))?.pop() === undefined);
    const left = [...byForm.values()].flat().slice(0, MOST_COMPARED);
    return rewritten.map((line) => {
      const at = left.findIndex((text) => isAlike(text, line.text ?? ""));
      if (at < 0) return line;
      const old = wordsOf(left.splice(at, 1)[0] ?? "");
      // As when a real key takes a placeholder's place, the new words may offend by themselves.
      const words = [...wordsOf(line.text ?? "")].filter((word) => !old.has(word));
      return words.some((text) => counts({ ...line, text })) ? line : lacking(line, "novelty");
    });
  });
}
