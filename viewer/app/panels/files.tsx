import "./files.css";
import { useState } from "react";
import { foldersAbove } from "../../../util/paths.js";
import type { TreeRow } from "../../record/files.js";
import { visible } from "../model/format.js";
import { usePages } from "../model/queries.js";
import { setParams } from "../model/route.js";
import { useRun } from "../model/selection.js";
import { VirtualList } from "../ui/scroll.js";
import { Empty, Loaded } from "../ui/states.js";
import { FileContents } from "./file-contents.js";

/** The workspace as it was after the selected turn. */
export function Files() {
  const { run, selection } = useRun();
  const { turn, path = "" } = selection;
  const [toggled, setToggled] = useState(new Map<string, boolean>());
  const candidates = new Set([...foldersAbove(path), ...toggled.keys()]);
  const open = [...candidates].filter((folder) => toggled.get(folder) ?? true);
  const query = usePages("tree", { run, turn, open });

  function pick(row: TreeRow) {
    if (row.node.type === "directory") setToggled(new Map(toggled).set(row.path, !open.includes(row.path)));
    else setParams({ path: row.path });
  }

  return (
    <div className="files">
      <div className="pane">
        <Loaded query={query}>
          {({ items }) => (
            <VirtualList
              label="File tree"
              items={items}
              rowHeight={24}
              reveal={items.findIndex((row) => row.path === path)}
              more={query.more}
            >
              {(row) => (
                <button
                  type="button"
                  className="row tree-row"
                  style={{ paddingLeft: 6 + row.depth * 12 }}
                  aria-current={row.path === path}
                  aria-expanded={row.node.type === "directory" ? open.includes(row.path) : undefined}
                  onClick={() => pick(row)}
                >
                  <span className="clip grow">{visible(row.path.slice(row.path.lastIndexOf("/") + 1))}</span>
                  {row.changed && <i className="changed-mark" title="Changed in this turn" />}
                </button>
              )}
            </VirtualList>
          )}
        </Loaded>
      </div>
      {path ? (
        <FileContents key={path} path={path} />
      ) : (
        <Empty>
          {query.data?.items.length === 0
            ? "No files at this turn."
            : "Choose a file to see it at this turn."}
        </Empty>
      )}
    </div>
  );
}
