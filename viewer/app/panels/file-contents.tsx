import "./file-contents.css";

import type { TreeNode } from "../../../trajectory/snapshot.js";
import type { LineOrigin } from "../../record/blame.js";
import { ACTOR_NAMES, visible } from "../model/format.js";
import { useHighlightedLines } from "../model/highlight.js";
import { useAnswer } from "../model/queries.js";
import { setParams, useRoute } from "../model/route.js";
import { selectTurn, useRun } from "../model/selection.js";
import { VirtualList } from "../ui/scroll.js";
import { Empty, Failure, Loaded } from "../ui/states.js";
import { CodeLine, LINE_HEIGHT, useContent } from "./code.js";

export function FileContents({ path }: { path: string }) {
  const { run, selection } = useRun();
  const file = { run, turn: selection.turn, path };
  const blaming = useRoute().params.blame === "on";
  const node = useAnswer("file", file, { steady: true });
  const blame = useAnswer("blame", blaming ? file : undefined);
  return (
    <div className="pane">
      <div className="toolbar">
        <code className="clip grow">{visible(path)}</code>
        <label>
          <input
            type="checkbox"
            checked={blaming}
            onChange={({ target }) => setParams({ blame: target.checked ? "on" : undefined })}
          />
          Turn that wrote each line
        </label>
      </div>
      {blame.error && <Failure error={blame.error} retry={blame.refetch} />}
      {blame.data?.some(({ orEarlier }) => orEarlier) && (
        <p className="diff-note">
          A line marked “by turn” may be older: the file’s earlier contents are not known, or too much was
          reordered to compare.
        </p>
      )}
      <Loaded query={node}>
        {(found) =>
          found ? (
            <Source path={path} node={found} origins={blaming ? (blame.data ?? []) : undefined} />
          ) : (
            <Empty>This file does not exist after turn {selection.turn}.</Empty>
          )
        }
      </Loaded>
    </div>
  );
}

function Source({ path, node, origins }: { path: string; node: TreeNode; origins?: LineOrigin[] }) {
  const content = useContent(useRun().run, node);
  const text = content.data?.text ?? "";
  const lines = useHighlightedLines(path, text);
  return (
    <Loaded query={content}>
      {({ omitted }) =>
        lines.length === 0 ? (
          <Empty>{visible(omitted ?? "This file is empty.")}</Empty>
        ) : (
          <VirtualList label="File contents" className="code" items={lines} rowHeight={LINE_HEIGHT}>
            {(tokens, index) => (
              <CodeLine tokens={tokens}>
                {origins && <Origin origin={origins[index]} />}
                <span className="line-number">{index + 1}</span>
              </CodeLine>
            )}
          </VirtualList>
        )
      }
    </Loaded>
  );
}

function Origin({ origin }: { origin?: LineOrigin }) {
  if (!origin?.turn) return <span className="origin" />;
  if (origin.orEarlier) {
    return (
      <span className="origin muted" title="In this turn or an earlier one">
        by turn {origin.turn}
      </span>
    );
  }
  const byAgent = origin.actors.every((actor) => actor === "agent");
  return (
    <button
      type="button"
      className={byAgent ? "origin link" : "origin muted"}
      title={`Turn ${origin.turn}: ${origin.actors.map((actor) => ACTOR_NAMES[actor]).join(" and ")}`}
      onClick={() => selectTurn(origin.turn)}
    >
      {byAgent ? "turn" : origin.actors.length > 1 ? "mixed" : origin.actors[0]} {origin.turn}
    </button>
  );
}
