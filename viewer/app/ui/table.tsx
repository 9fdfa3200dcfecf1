import "./table.css";
import type { ReactNode } from "react";
import { Term } from "./term.js";

interface TableProps {
  columns: string[];
  rows: ReactNode[][];
  /** The column that the rows are sorted by. */
  sort?: { column: number; ascending: boolean };
  /** Makes the headings buttons. */
  onSort?(column: number): void;
}

/** A small table. The first cell of each row names it. */
export function Table({ columns, rows, sort, onSort }: TableProps) {
  const order = sort?.ascending ? "ascending" : "descending";
  return (
    <table className="table">
      <thead>
        <tr>
          {columns.map((column, at) => (
            <th key={at} scope="col" aria-sort={at === sort?.column ? order : undefined}>
              <Term onClick={onSort && (() => onSort(at))}>{column}</Term>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([name, ...cells], row) => (
          <tr key={row}>
            <th scope="row">
              <Term>{name}</Term>
            </th>
            {cells.map((cell, at) => (
              <td key={at}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
