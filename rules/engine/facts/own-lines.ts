import { groupBy } from "../../../util/collections.js";
import { type LineChanges, lineChanges, trimmed } from "../../new-lines.js";
import type { Fact } from "./fact.js";

interface Line {
  text: string;
  /** Of the edit that added it. */
  fact: Fact;
}

/** Follows the lines that the agent added to one file through its later edits. */
export function ownLines() {
  const lines = new Set<Line>();
  const byText = new Map<string, Line[]>();

  function add(text: string, fact: Fact): void {
    const [line, same = []] = [{ text, fact }, byText.get(text)];
    same.push(line);
    byText.set(text, same);
    lines.add(line);
  }

  /** Of equal lines, the agent is taken to have changed its own. */
  function take(text: string): Fact | undefined {
    const line = byText.get(text)?.pop();
    if (line) lines.delete(line);
    return line?.fact;
  }

  return {
    edit({ added, removed, indented }: LineChanges, factOf: (text: string) => Fact): void {
      for (const text of removed) take(text);
      for (const [from, to] of indented) {
        // In a turn that someone else shares, the new indentation may be theirs.
        const fact = !factOf(to).uncertain && take(from);
        if (fact) add(to, fact);
      }
      for (const text of added) add(text, factOf(text));
    },
    /** Those that are still there, as the agent left them. `final` is undefined if the record lacks it. */
    left(original: string, final: string | undefined): Fact[] {
      if (final === undefined) return Array.from(lines, ({ text, fact }) => ({ ...fact, text }));
      const { added, indented } = lineChanges(original, final);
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
