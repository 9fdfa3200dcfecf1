import "./diff.css";
import { useMemo, useState } from "react";
import type { TreeChange } from "../../../trajectory/tree.js";
import { plural } from "../../../util/text.js";
import { linesOf } from "../../record/lines.js";
import { diffRows } from "../model/diff-rows.js";
import { visible } from "../model/format.js";
import { useHighlightedLines } from "../model/highlight.js";
import { VirtualList } from "../ui/scroll.js";
import { Empty, Loaded } from "../ui/states.js";
import { CodeLine, LINE_HEIGHT, useContent } from "./code.js";

const SIGNS = { same: " ", added: "+", removed: "−" };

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

function Lines({ path, before, after }: { path: string; before: string; after: string }) {
  const [whole, setWhole] = useState(false);
  const rows = useMemo(() => diffRows(linesOf(before), linesOf(after), { whole }), [before, after, whole]);
  const left = useHighlightedLines(path, before);
  const right = useHighlightedLines(path, after);
  if (rows.every(({ type }) => type === "same" || type === "skipped"))
    return <Empty>No line differs{before !== after && ", apart from line endings"}.</Empty>;

  return (
    <VirtualList label="Diff" className="code" items={rows} rowHeight={LINE_HEIGHT}>
      {(row) =>
        row.type === "skipped" ? (
          <button type="button" className="code-line skipped" onClick={() => setWhole(true)}>
            ⋯ {plural(row.lines, "unchanged line")}
          </button>
        ) : (
          <CodeLine type={row.type} tokens={row.after ? right[row.after - 1] : left[(row.before ?? 0) - 1]}>
            <span className="line-number">{row.before}</span>
            <span className="line-number">{row.after}</span>
            <span className="diff-sign">{SIGNS[row.type]}</span>
          </CodeLine>
        )
      }
    </VirtualList>
  );
}
