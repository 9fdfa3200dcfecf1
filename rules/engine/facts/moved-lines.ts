import { changesBetween, textOf } from "../../../trajectory/files.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { groupBy } from "../../../util/collections.js";
import { memoised } from "../../../util/memo.js";
import { relativeTo } from "../../../util/paths.js";
import { trimmed } from "../../new-lines.js";
import { changesOfCall } from "./call-lines.js";
import { type Fact, lacking } from "./fact.js";
import { shownDiff } from "./shown-diffs.js";

/** How many lines must go together to show a move. Fewer are often written afresh, as a stub is. */
const PASSAGE = 3;
/** A larger file is taken for data, and is not searched. */
const MOST_BYTES = 5_000_000;

/** A changed file, or a changed piece of one. */
interface Change {
  path: string;
  before: string;
  after: string;
  whole?: boolean;
}

/** What became of one line in one file: for each copy, the passages that hold it. */
interface Trace {
  before: string[][];
  after: string[][];
}

const gainOf = ({ before, after }: Trace) => after.length - before.length;

/**
 * Drops the added lines that only came from another file, by whatever means, and puts in doubt those that
 * may have. `counts` tells whether a rule would object to a line in a file: from any other, it is new.
 */
export function withoutMoved(reader: RunReader, lines: Fact[], counts: (line: Fact) => boolean): Fact[] {
  if (lines.length === 0) return [];
  const textOfLine = ({ text = "" }: Fact) => text.trim();
  const byText = groupBy(lines, textOfLine);
  const traces = tracesOf(new Set(byText.keys()), changesIn(reader));

  /** For a line of which no more copies were made than lost, whether a file got it only by a move. */
  const movesOf = memoised((text: string) => {
    const [line] = byText.get(text) ?? [];
    const files = new Map(
      [...(traces.get(text) ?? [])].filter(([path]) => line && counts({ ...line, path })),
    );
    const lost = [...files.values()].filter((trace) => gainOf(trace) < 0);
    const gain = [...files.values()].reduce((sum, trace) => sum + gainOf(trace), 0);
    if (lost.length === 0 || gain > 0) return undefined;
    const given = new Set(lost.flatMap(({ before }) => before.flat()));
    return memoised((path: string) => {
      const { before = [], after = [] } = files.get(path) ?? {};
      const own = new Set(before.flat());
      const arrived = after.filter((passages) => !passages.some((passage) => own.has(passage)));
      return (
        arrived.length > 0 && arrived.every((passages) => passages.some((passage) => given.has(passage)))
      );
    });
  });

  return lines.flatMap((line) => {
    const isMovedTo = movesOf(textOfLine(line));
    if (!isMovedTo) return line;
    return isMovedTo(line.path ?? "") ? [] : lacking(line, "origin");
  });
}

/** For each wanted line, the files that hold or held it. */
function tracesOf(wanted: Set<string>, changes: Iterable<Change>): Map<string, Map<string, Trace>> {
  const traces = new Map([...wanted].map((text) => [text, new Map<string, Trace>()]));
  for (const change of changes) {
    for (const side of ["before", "after"] as const) {
      // A bracket says nothing of where a line is from.
      const lines = change[side]
        .split("\n")
        .map(trimmed)
        .filter((line) => wanted.has(line) || /[\p{L}\p{N}]/u.test(line));
      for (const [at, line] of lines.entries()) {
        const files = traces.get(line);
        if (!files) continue;
        const trace = files.get(change.path) ?? { before: [], after: [] };
        trace[side].push(change.whole || lines.length >= PASSAGE ? [...passagesAround(lines, at)] : []);
        files.set(change.path, trace);
      }
    }
  }
  return traces;
}

/** A file that is too short for a passage is one as a whole. */
function* passagesAround(lines: string[], at: number): Generator<string> {
  const last = Math.max(0, Math.min(at, lines.length - PASSAGE));
  for (let start = Math.max(0, at - PASSAGE + 1); start <= last; start++)
    yield lines.slice(start, start + PASSAGE).join("\n");
}

/** The text files that differ at the end. For one that the record does not hold, the pieces that the log shows. */
export function* changesIn(reader: RunReader, isWanted = (_path: string) => true): Generator<Change> {
  const { workspace } = reader.run;
  const unseen = new Set<string | undefined>();
  for (const { path, before, after } of changesBetween(reader)) {
    if (!isWanted(`${workspace}/${path}`)) continue;
    if (before?.type === "unknown" || after?.type === "unknown") unseen.add(path);
    else if (![before, after].some((node) => node?.type === "file" && node.size > MOST_BYTES)) {
      const [given = "", final = ""] = [before, after].map((node) => textOf(reader, node));
      yield { path: `${workspace}/${path}`, before: given, after: final, whole: true };
    }
  }
  if (unseen.size === 0) return;
  const writes = [...reader.events({ kinds: ["write"] })].filter(
    ({ path, outcome }) => outcome !== "failed" && unseen.has(relativeTo(workspace, path)),
  );
  for (const [path, own] of groupBy(writes, ({ path }) => path)) {
    const byCall = [...new Set(own.map(({ toolCall }) => toolCall))].map((id) =>
      changesOfCall(reader.call(id ?? ""), workspace, path),
    );
    const diff = byCall.some(({ length }) => length === 0) ? shownDiff(reader, path) : undefined;
    for (const { oldText, newText } of diff ?? byCall.flat()) yield { path, before: oldText, after: newText };
  }
}
