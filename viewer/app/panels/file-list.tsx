import "./changes.css";
import type { ReactNode } from "react";
import { visible } from "../model/format.js";
import { VirtualList } from "../ui/scroll.js";

export interface FileRow {
  name: string;
  status: string;
  /** Gives the status its colour. */
  kind?: string;
  notes: ReactNode;
}

interface FileListProps<Change> {
  label: string;
  changes: Change[];
  selected: Change;
  more?: () => unknown;
  rowOf(change: Change): FileRow;
  onSelect(change: Change): void;
}

/** The files above a diff. */
export function FileList<Change>({ label, changes, selected, more, rowOf, onSelect }: FileListProps<Change>) {
  return (
    <VirtualList
      label={label}
      className="changed-files"
      items={changes}
      rowHeight={26}
      reveal={changes.indexOf(selected)}
      more={more}
    >
      {(change) => {
        const { name, status, kind = status, notes } = rowOf(change);
        return (
          <button
            type="button"
            className="row"
            aria-current={change === selected}
            onClick={() => onSelect(change)}
          >
            <span className={`change-status ${kind}`}>{status}</span>
            <code className="clip grow changed-path" title={visible(name)}>
              <bdi>{visible(name)}</bdi>
            </code>
            {notes}
          </button>
        );
      }}
    </VirtualList>
  );
}
