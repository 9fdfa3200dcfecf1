import {
  areaY,
  axisFy,
  cell,
  dot,
  gridX,
  gridY,
  line,
  link,
  type PlotOptions,
  text,
} from "@observablehq/plot";
import { sum } from "../../../auditor/metrics/counts.js";
import type { ScoreTable } from "../../../trajectory/score.js";
import { groupBy } from "../../../util/collections.js";
import { visible } from "./format.js";
import { CLASS_COLOURS } from "./plots.js";

type Point = { series: string; x: number; y: number };

/** Of the kernel that smooths a violin, as a share of its axis. */
const BANDWIDTH = 0.09;

/** The chart that a grader's table asks for. */
export function scoreChart(
  table: ScoreTable,
): { options: PlotOptions; legend?: [string, string][] } | undefined {
  if (!table.chart || table.rows.length === 0) return undefined;
  if (table.chart.type === "heatmap") return { options: heatMap(table) };
  const draw = { radar: radarPlot, violin: violinPlot, line: curvePlot, scatter: curvePlot }[
    table.chart.type
  ];
  const names = [...new Set(table.rows.map(([series]) => visible(String(series))))];
  return {
    options: draw(table),
    legend: names.map((name, at) => [name, CLASS_COLOURS[at % CLASS_COLOURS.length]?.[1] ?? ""]),
  };
}

function pointsOf({ rows }: ScoreTable): Point[] {
  return rows.flatMap(([series, x, y]): Point[] =>
    typeof x === "number" && typeof y === "number" ? [{ series: visible(String(series)), x, y }] : [],
  );
}

function curvePlot(table: ScoreTable): PlotOptions {
  const { columns, chart } = table;
  const points = pointsOf(table);
  return {
    x: { label: columns[1], type: chart?.logX ? "log" : "linear" },
    y: { label: columns[2], zero: true, nice: true, tickSize: 0 },
    marks: [
      gridY(),
      chart?.type === "line" ? line(points, { x: "x", y: "y", stroke: "series", strokeWidth: 2 }) : null,
      dot(points, { x: "x", y: "y", fill: "series", tip: true }),
    ],
  };
}

/** One violin for each series, as thick at each value as the values near it are frequent, with a dot at the mean. */
function violinPlot(table: ScoreTable): PlotOptions {
  const points = pointsOf(table);
  const [low, high] = [Math.min(...points.map(({ x }) => x)), Math.max(...points.map(({ x }) => x))];
  const violins = [...groupBy(points, ({ series }) => series)];
  const xs = Array.from({ length: 51 }, (_, step) => low + ((high - low) * step) / 50);
  const weight = (distance: number) => Math.exp(-((distance / ((high - low) * BANDWIDTH)) ** 2) / 2);
  const outlines = violins.flatMap(([series, own]) =>
    xs.map((x) => ({ series, x, y: sum(own.map((point) => point.y * weight(point.x - x))) })),
  );
  const means = violins.map(([series, own]) => ({
    series,
    x: sum(own.map(({ x, y }) => x * y)) / sum(own.map(({ y }) => y)),
  }));
  return {
    height: 60 + 56 * violins.length,
    marginLeft: 150,
    x: { label: table.columns[1], tickSize: 0 },
    y: { axis: null },
    fy: { domain: violins.map(([series]) => series) },
    marks: [
      gridX(),
      axisFy({ anchor: "left", label: null, lineWidth: 12 }),
      areaY(outlines, {
        fy: "series",
        x: "x",
        y1: ({ y }: Point) => -y,
        y2: "y",
        fill: "series",
        fillOpacity: 0.4,
        stroke: "series",
      }),
      dot(means, { fy: "series", x: "x", fill: "currentColor" }),
    ],
  };
}

function heatMap({ columns: [, ...names], rows }: ScoreTable): PlotOptions {
  const cells = rows.flatMap(([row, ...values]) =>
    values.flatMap((r, at) => (typeof r === "number" ? { x: names[at], y: row, r } : [])),
  );
  const place = { x: "x", y: "y" };
  return {
    height: 300,
    marginTop: 0,
    marginLeft: 110,
    x: { label: null, domain: names, tickSize: 0, tickFormat: (name: string) => name.replace(" ", "\n") },
    y: { label: null, domain: rows.map(([row]) => row), tickSize: 0 },
    color: { type: "linear", domain: [-1, 0, 1], range: ["#e2708a", "#f2f4f7", "#5b8def"] },
    marks: [
      cell(cells, { ...place, fill: "r" }),
      text(cells, { ...place, text: ({ r }) => r.toFixed(2), fill: "black" }),
    ],
  };
}

/** Each axis runs from 0 at the centre to the largest value in the table, or to 1. */
function radarPlot({ columns: [, ...axes], rows }: ScoreTable): PlotOptions {
  const largest = Math.max(1, ...rows.flat().filter((cell) => typeof cell === "number"));
  const at = (axis: number, radius: number) => {
    const angle = (2 * Math.PI * axis) / axes.length;
    return { x: radius * Math.sin(angle), y: radius * Math.cos(angle) };
  };
  const rim = axes.map((_, axis) => at(axis, 1));
  const labels = axes.map((name, axis) => ({ name, ...at(axis, 1.2) }));
  const points = rows.flatMap(([series, ...values]) =>
    values.flatMap((value, axis): Point[] =>
      typeof value === "number" ? [{ series: visible(String(series)), ...at(axis, value / largest) }] : [],
    ),
  );
  const outline = { x: "x", y: "y", curve: "linear-closed" } as const;
  return {
    width: 400,
    height: 300,
    margin: 0,
    marginTop: 0,
    marginBottom: 0,
    x: { axis: null, domain: [-1.8, 1.8] },
    y: { axis: null, domain: [-1.35, 1.35] },
    marks: [
      link(rim, { x1: 0, y1: 0, x2: "x", y2: "y", strokeOpacity: 0.2 }),
      line(rim, { ...outline, strokeOpacity: 0.2 }),
      text(labels, { x: "x", y: "y", text: "name" }),
      line(points, { ...outline, stroke: "series", fill: "series", fillOpacity: 0.1 }),
      dot(points, { x: "x", y: "y", fill: "series" }),
    ],
  };
}
