import { groupBy } from "../../../util/collections.js";
import { type LineChanges, lineChanges, trimmed } from "../../new-lines.js";
import type { Fact } from "./fact.js";

interface Line {
  text: string;
  /** Of the edit that added it. */
  fact: Fact;
  mayBeGone?: boolean;
}

export const lacking = (fact: Fact, lacks: Fact["lacks"]): Fact => ({ ...fact, lacks, uncertain: true });

/** Follows the lines that the agent added to one file through its later edits. */
export function ownLines() {
  const lines = new Set<Line>();
  const byText = new Map<string, Line[]>();
  /** The lines that the agent took out and had not added. */
  const removedGiven: string[] = [];
  /** For each text, the lines that the agent indented to give it and had not added. */
  const indentedGiven = new Map<string, string[]>();

  function add(line: Line): void {
    listIn(byText, line.text).push(line);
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

  /** Without the final text, they are what the edits add up to. */
  function leftByEdits(): Fact[] {
    const removed = groupBy(removedGiven, trimmed);
    return [...lines].flatMap(({ text, fact, mayBeGone }) => {
      if (removed.get(text.trim())?.pop() !== undefined) return [];
      return { ...(mayBeGone ? lacking(fact, "final") : fact), text };
    });
  }

  return {
    edit({ added, removed, indented }: LineChanges, factOf: (text: string) => Fact): void {
      for (const text of removed) if (!take(text)) removedGiven.push(text);
      // In a turn that someone else shares, the new indentation may be theirs.
      for (const [from, to] of indented) if (!factOf(to).uncertain) indent(from, to);
      for (const text of added) add({ text, fact: factOf(text) });
    },
    /** Notes a change that the record does not show, which may have taken out any line that holds `part`. */
    doubt(part = ""): void {
      for (const line of lines) line.mayBeGone ||= line.text.includes(part);
    },
    /** Those that are still there, as the agent left them. `final` is undefined if the record lacks it. */
    left(original: string, final: string | undefined): Fact[] {
      if (final === undefined) return leftByEdits();
      const { added, indented } = lineChanges(reindented(original), final);
      const remaining = groupBy(added, trimmed);
      const written = new Set([...added, ...indented.map(([, to]) => to)]);
      return [...lines].flatMap(({ text, fact }) => {
        const [form] = remaining.get(text.trim()) ?? [];
        if (form === undefined) return [];
        // If the new copy is not as the agent left it, someone else may have indented it, or written it.
        return written.has(text) ? { ...fact, text } : { ...fact, text: form, uncertain: true };
      });
    },
  };
}

function listIn<Item>(lists: Map<string, Item[]>, key: string): Item[] {
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  return list;
}
