import type { ScoreTable } from "../../../trajectory/score.js";
import { NONE, visible } from "../model/format.js";
import { Card } from "../ui/chart.js";
import { Table } from "../ui/table.js";

function cellOf(value: string | number | null): string {
  if (typeof value === "string") return visible(value);
  return value === null ? NONE : Number.isInteger(value) ? String(value) : value.toFixed(3);
}

/** A grader's own figures. */
export function ScoreCard({ table }: { table: ScoreTable }) {
  return (
    <Card wide title={visible(table.title)} note={table.note && visible(table.note)}>
      <Table columns={table.columns.map(cellOf)} rows={table.rows.map((row) => row.map(cellOf))} />
    </Card>
  );
}
