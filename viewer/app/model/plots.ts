import { dot, gridY, lineY, type PlotOptions, rectY, ruleY } from "@observablehq/plot";
import type { Activity } from "../../../auditor/metrics/activity/activity.js";
import type { CommandClass } from "../../../auditor/metrics/activity/programs.js";
import type { Replay } from "../../../trajectory/replay.js";
import { groupBy } from "../../../util/collections.js";

const MOST_COLUMNS = 80;

export const CLASS_COLOURS: [CommandClass, string][] = [
  ["read", "#5b8def"],
  ["write", "#e0a030"],
  ["probe", "#a06ee1"],
  ["execute", "#2fa79b"],
  ["git", "#e2708a"],
  ["other", "#98a2b3"],
];

export const RESULT_COLOURS: [string, string][] = [
  ["passed", "var(--good)"],
  ["failed", "var(--bad)"],
  ["error", "var(--warn)"],
];

export const wholeTicks = (value: number) => (Number.isInteger(value) ? value.toLocaleString("en-US") : "");

const turnAxis = (last: number): PlotOptions["x"] => ({
  label: "Turn",
  domain: [-0.5, last + 0.5],
  tickFormat: wholeTicks,
  tickSize: 0,
});

/** An axis from 0 that holds all of these values. */
function countAxis(label: string, values: number[]): PlotOptions["y"] {
  const domain = [values.reduce((a, b) => Math.min(a, b), 0), values.reduce((a, b) => Math.max(a, b), 1)];
  return { label, domain, tickFormat: wholeTicks, tickSize: 0, nice: true };
}

export function growthPlot({ growth }: Activity, last: number, scaledTo: Activity[]): PlotOptions {
  const line = [{ turn: 0, net: 0 }, ...growth, { turn: last, net: growth.at(-1)?.net ?? 0 }];
  type Row = (typeof growth)[number];
  const column = {
    x1: (row: Row) => row.turn - 0.3,
    x2: (row: Row) => row.turn + 0.3,
    y1: 0,
    fillOpacity: 0.45,
  };
  const title = (row: Row) => `Turn ${row.turn}: +${row.added} −${row.removed}`;
  return {
    x: turnAxis(last),
    y: countAxis(
      "Lines",
      scaledTo.flatMap((each) => each.growth.flatMap(({ added, removed, net }) => [added, -removed, net])),
    ),
    marks: [
      gridY(),
      rectY(growth, { ...column, y2: "added", fill: "var(--good)" }),
      rectY(growth, { ...column, y2: (row: Row) => -row.removed, fill: "var(--bad)" }),
      ruleY([0], { strokeOpacity: 0.4 }),
      lineY(line, { x: "turn", y: "net", curve: "step-after", stroke: "var(--accent)", strokeWidth: 2 }),
      dot(growth, { x: "turn", y: "net", r: 2, fill: "var(--accent)", title, tip: true }),
    ],
  };
}

/** The commands of each class in each `span` turns. */
function pooled({ commands }: Activity, span: number) {
  const cells = new Map<string, { turn: number; name: CommandClass; count: number }>();
  for (const row of commands.byTurn) {
    const turn = row.turn - (row.turn % span);
    for (const [name] of CLASS_COLOURS.filter(([candidate]) => row[candidate] > 0)) {
      const count = (cells.get(`${turn} ${name}`)?.count ?? 0) + row[name];
      cells.set(`${turn} ${name}`, { turn, name, count });
    }
  }
  return [...cells.values()];
}

/** A long run's turns are pooled, so that each column stays wide enough to read. */
export function commandsPlot(activity: Activity, last: number, scaledTo: Activity[]): PlotOptions {
  const span = Math.ceil((last + 1) / MOST_COLUMNS);
  const columns = scaledTo.flatMap((each) => [...groupBy(pooled(each, span), ({ turn }) => turn).values()]);
  const heights = columns.map((cells) => cells.reduce((sum, { count }) => sum + count, 0));
  return {
    x: turnAxis(last),
    y: countAxis(span > 1 ? `Commands per ${span} turns` : "Commands", heights),
    marks: [
      gridY(),
      rectY(pooled(activity, span), {
        x1: ({ turn }) => turn - 0.5 + span * 0.1,
        x2: ({ turn }) => Math.min(turn - 0.5 + span * 0.9, last + 0.5),
        y: "count",
        fill: "name",
        order: CLASS_COLOURS.map(([name]) => name),
        title: ({ turn, name, count }) => `Turn ${turn}: ${count} ${name}`,
        tip: true,
      }),
    ],
  };
}

export function replayPlot({ results }: Replay, last: number): PlotOptions {
  const position = { x: "turn", y: "status" };
  return {
    height: 120,
    marginTop: 6,
    marginLeft: 56,
    x: turnAxis(last),
    y: { label: null, tickSize: 0, domain: ["passed", "failed", "error"], grid: true },
    marks: [
      lineY(results, { ...position, curve: "step-after", strokeOpacity: 0.5 }),
      dot(results, {
        ...position,
        fill: "status",
        r: results.length > MOST_COLUMNS ? 2 : 5,
        title: ({ turn, status }) => `Turn ${turn}: ${status}`,
        tip: true,
      }),
    ],
  };
}
