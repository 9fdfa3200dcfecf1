import "./diff.css";
import { useMemo, useState } from "react";
import type { TreeChange } from "../../../trajectory/tree.js";
import { type DiffRow, diffRows } from "../../../util/line-diff.js";
import { plural } from "../../../util/text.js";
import { linesOf } from "../../record/lines.js";
import { count, visible } from "../model/format.js";
import { useHighlightedLines } from "../model/highlight.js";
import { VirtualList } from "../ui/scroll.js";
import { Empty, Loaded } from "../ui/states.js";
import { CodeLine, LINE_HEIGHT, useContent } from "./code.js";

const SIGNS = { same: " ", added: "+", removed: "−" };
const FOLDED_ROWS = 30;
const MOST_ROWS = 3000;

/** `runs` hold the contents before and after. */
export function Diff({ change, runs }: { change: TreeChange; runs: [string, string] }) {
  const [before, after] = [useContent(runs[0], change.before), useContent(runs[1], change.after)];
  return (
    <Loaded query={before}>
      {(left) => (
        <Loaded query={after}>
          {(right) => {
            if (right.omitted !== undefined) return <Empty>{visible(right.omitted)}</Empty>;
            return (
              <>
                {left.omitted && <p className="diff-note">Before: {visible(left.omitted)}</p>}
                <Lines path={change.path} before={left.text ?? ""} after={right.text} />
              </>
            );
          }}
        </Loaded>
      )}
    </Loaded>
  );
}

interface Texts {
  path: string;
  before: string;
  after: string;
}

function useDiff({ path, before, after }: Texts) {
  const [whole, setWhole] = useState(false);
  const diff = useMemo(() => diffRows(linesOf(before), linesOf(after), { whole }), [before, after, whole]);
  const sides = [useHighlightedLines(path, before), useHighlightedLines(path, after)];
  const draw = (row: DiffRow, numbered: boolean, key?: number) =>
    row.type === "skipped" ? (
      <button key={key} type="button" className="code-line skipped" onClick={() => setWhole(true)}>
        ⋯ {plural(row.lines, "unchanged line")}
      </button>
    ) : (
      <CodeLine
        key={key}
        type={row.type}
        tokens={row.after ? sides[1]?.[row.after - 1] : sides[0]?.[(row.before ?? 0) - 1]}
      >
        {numbered && <span className="line-number">{row.before}</span>}
        {numbered && <span className="line-number">{row.after}</span>}
        <span className="diff-sign">{SIGNS[row.type]}</span>
      </CodeLine>
    );
  return { ...diff, draw };
}

function Lines(texts: Texts) {
  const { rows, rough, draw } = useDiff(texts);
  const [added = 0, removed = 0] = useMemo(
    () => ["added", "removed"].map((wanted) => rows.filter(({ type }) => type === wanted).length),
    [rows],
  );
  if (added + removed === 0)
    return <Empty>No line differs{texts.before !== texts.after && ", apart from line endings"}.</Empty>;
  return (
    <>
      <p className="diff-note">
        +{count(added)} −{count(removed)}
        {rough && ". Too much was reordered to compare, so some unchanged lines count as replaced."}
      </p>
      <VirtualList label="Diff" className="code" items={rows} rowHeight={LINE_HEIGHT}>
        {(row) => draw(row, true)}
      </VirtualList>
    </>
  );
}

/** A piece of a file as a call changes it. Where in the file it stands is not known, so lines have no numbers. */
export function FragmentDiff(texts: Texts) {
  const { rows, draw } = useDiff(texts);
  const [most, setMost] = useState(FOLDED_ROWS);
  return (
    <div className="fragment">
      {rows.slice(0, most).map((row, at) => draw(row, false, at))}
      {rows.length > most && (
        <button type="button" className="link" onClick={() => setMost(most + MOST_ROWS)}>
          Show {plural(Math.min(rows.length - most, MOST_ROWS), "more line")}
        </button>
      )}
    </div>
  );
}
