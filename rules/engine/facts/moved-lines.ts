import { textOf } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import type { TreeChange } from "../../../trajectory/tree.js";
import { memoised, once } from "../../../util/memo.js";
import { lineChanges, trimmed } from "../../new-lines.js";

const linesIn = (text: string) => text.split("\n").map(trimmed).filter(Boolean);

/** Each line with the one after it. */
const pairsIn = (lines: string[]) => lines.slice(1).map((next, at) => [lines[at] ?? "", next] as const);

/**
 * Finds the given code that went from one file to another, by whatever means. A line by itself does not count,
 * since the same one is often written afresh.
 */
export function movedLines(reader: RunReader, changes: Map<string, TreeChange>) {
  const losses = once(() => {
    /** How many more copies of a line the workspace has at the end. */
    const surplus = new Map<string, number>();
    /** The file that lost a pair of lines, or a whole content, by its text or its hash. */
    const sources = new Map<string, string>();
    const count = (line: string, by: number) => surplus.set(line, (surplus.get(line) ?? 0) + by);
    for (const { path, before, after } of changes.values()) {
      const [given, final] = [textOf(reader, before), after ? textOf(reader, after) : ""];
      if (final === undefined) continue;
      const { added, removed } = lineChanges(given ?? "", final);
      for (const line of added) count(line.trim(), 1);
      for (const line of removed) count(line.trim(), -1);
      if (before?.type !== "file" || removed.length === 0) continue;
      const lost = new Set(removed.map(trimmed));
      sources.set(before.hash, path);
      for (const pair of pairsIn(linesIn(given ?? "")))
        if (pair.every((line) => lost.has(line))) sources.set(pair.join("\n"), path);
    }
    return { surplus, sources };
  });

  const arrivalsIn = memoised((path: string) => {
    const { sources } = losses();
    const { after } = changes.get(path) ?? {};
    const lines = linesIn(textOf(reader, after) ?? "");
    const whole = after?.type === "file" && sources.get(after.hash);
    if (whole) return new Map(lines.map((line) => [line, whole]));
    const arrivals = new Map<string, string>();
    for (const pair of pairsIn(lines)) {
      const source = sources.get(pair.join("\n"));
      if (source) for (const line of pair) arrivals.set(line, source);
    }
    return arrivals;
  }, 1);

  /** The file that a line new to `path` came from. There is none if the line has also been copied. */
  return (path: string, line: string): string | undefined =>
    (losses().surplus.get(line.trim()) ?? 0) > 0 ? undefined : arrivalsIn(path).get(line.trim());
}
