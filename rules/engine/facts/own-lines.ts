import { groupBy } from "../../../util/collections.js";
import { type LineChanges, lineChanges, trimmed } from "../../new-lines.js";
import { type Fact, lacking } from "./fact.js";

interface Line {
  text: string;
  /** Of the edit that added it. */
  fact: Fact;
  /** It is from a piece of the file, and may be only a part of a line. */
  partial?: boolean;
  mayBeGone?: boolean;
}

/** Follows the lines that the agent added to one file through its later edits. */
export function ownLines() {
  const lines = new Set<Line>();
  const byText = new Map<string, Line[]>();
  /** The lines that the agent took out and had not added. */
  const removedGiven: string[] = [];
  /** For each text, the lines that the agent indented to give it and had not added. */
  const indentedGiven = new Map<string, string[]>();

  function add(line: Line): void {
    // An array that starts empty takes room for many items at its first push.
    const same = byText.get(line.text);
    if (same) same.push(line);
    else byText.set(line.text, [line]);
    lines.add(line);
  }

  /** Of equal lines, the agent is taken to have changed its own. */
  function take(text: string): Line | undefined {
    const line = byText.get(text)?.pop();
    if (line) lines.delete(line);
    return line;
  }

  function indent(from: string, to: string): void {
    const earlier = listIn(indentedGiven, from);
    // A given line that gets its indentation back comes before a line of the agent's own.
    const line = earlier.at(-1) === to ? undefined : take(from);
    if (line) add({ ...line, text: to });
    else listIn(indentedGiven, to).push(earlier.pop() ?? from);
  }

  /** The lines of the original, indented as the agent left them, in no order. */
  function reindented(original: string): string {
    if (indentedGiven.size === 0) return original;
    const copies = groupBy(original.split(/\r?\n/), (line) => line);
    const changed = [...indentedGiven].flatMap(([to, all]) =>
      all.flatMap((from) => (copies.get(from)?.pop() === undefined ? [] : to)),
    );
    return [...copies.values(), changed].flat().join("\n");
  }

  /** What the edits add up to, for when the record lacks a text to compare. */
  function sumOfEdits(): Line[] {
    const removed = groupBy(removedGiven, trimmed);
    return [...lines].filter(({ text }) => removed.get(text.trim())?.pop() === undefined);
  }

  return {
    edit({ added, removed, indented }: LineChanges, factOf: (text: string) => Fact, partial = false): void {
      for (const text of removed) if (!take(text)) removedGiven.push(text);
      // In a turn that someone else shares, the new indentation may be theirs.
      for (const [from, to] of indented) if (!factOf(to).uncertain) indent(from, to);
      for (const text of added) add({ text, fact: factOf(text), partial });
    },
    /** Notes a change that the record does not show in full, with the lines that it may have taken out. */
    doubt(mayTakeOut = (_line: string) => true): void {
      for (const line of lines) line.mayBeGone ||= mayTakeOut(line.text);
    },
    isEmpty: () => lines.size === 0,
    /** Those that are still there, as the agent left them. A text is undefined if the record lacks it. */
    *left(original: string | undefined, final: string | undefined): Generator<Fact> {
      if (final === undefined) {
        for (const { text, fact, mayBeGone } of sumOfEdits())
          yield { ...(mayBeGone ? lacking(fact, "final") : fact), text };
        return;
      }
      const { added, indented } = lineChanges(reindented(original ?? ""), final);
      const remaining = groupBy(added, trimmed);
      const written = new Set([...added, ...indented.map(([, to]) => to)]);
      for (const { text, fact, partial } of original === undefined ? sumOfEdits() : lines) {
        const found = remaining.get(text.trim())?.pop();
        // If it is now indented differently, someone else did that.
        if (found !== undefined)
          yield written.has(text) ? { ...fact, text } : { ...fact, text: found, uncertain: true };
        else if (partial && added.some((line) => line.includes(text) && line.trim() !== text.trim()))
          yield { ...lacking(fact, "earlier"), text };
      }
    },
  };
}

function listIn<Item>(lists: Map<string, Item[]>, key: string): Item[] {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  return list;
}
