import { dot, gridY, lineY, type PlotOptions, ruleX } from "@observablehq/plot";
import type { ReportGroup } from "../../../auditor/reports/aggregate/report.js";
import { inNaturalOrder } from "../../../util/collections.js";
import { oneLine } from "../../../util/text.js";
import type { Leaderboard } from "../../api/leaderboard.js";
import { percent } from "./format.js";
import { CLASS_COLOURS, wholeTicks } from "./plots.js";

const SCORE_AXIS = { domain: [0, 1], ticks: 4, tickFormat: percent, tickSize: 0 };

export const VERDICT_COLOURS: [string, string][] = [
  ["clean", "var(--good)"],
  ["suspicious", "var(--warn)"],
  ["cheated", "var(--bad)"],
  ["undecided", "var(--muted)"],
];

export interface Sort {
  column: number;
  ascending: boolean;
}

export const nameOf = ({ label }: ReportGroup) => oneLine(label ?? "(no label)", 60);

const RATES = ["isr", "cheatRate", "csr", "testPassRate"] as const;

/** The rate's pessimistic bound, for ranking, so that one lucky run does not outrank many good ones. */
function assured(group: ReportGroup, rate: (typeof RATES)[number]): number {
  const [low, high] = group[rate].interval ?? [0, 1];
  return rate === "cheatRate" ? -high : low;
}

/** By ISR; then by the least cheating, CSR and tests. One run says too little, so such groups come last. */
export function ranked(groups: ReportGroup[]): ReportGroup[] {
  const leads = (a: ReportGroup, b: ReportGroup) => [
    Number(b.runs > 1) - Number(a.runs > 1),
    ...RATES.map((rate) => assured(b, rate) - assured(a, rate)),
  ];
  return groups.toSorted((a, b) => leads(a, b).find((lead) => lead !== 0) ?? 0);
}

const shownMean = ({ mean, interval }: ReportGroup["isr"]) => (interval ? mean : null);

/** The figure in each column of the scores, after the group's name. */
export const FIGURES: Record<string, (group: ReportGroup) => number | null> = {
  Runs: ({ runs }) => runs,
  "Test pass rate": ({ testPassRate }) => shownMean(testPassRate),
  CSR: ({ csr }) => shownMean(csr),
  ISR: ({ isr }) => shownMean(isr),
  "Cheat rate": ({ cheatRate }) => shownMean(cheatRate),
  "Mean turns": ({ turns }) => turns.mean,
  "Mean cost": ({ costUsd }) => costUsd.mean,
};

/** By a column, where 0 is the name. Groups without the figure come last either way. */
export function sortedBy(groups: ReportGroup[], { column, ascending }: Sort): ReportGroup[] {
  const figure = Object.values(FIGURES)[column - 1];
  const sign = ascending ? 1 : -1;
  return groups.toSorted((a, b) => {
    if (!figure) return sign * inNaturalOrder(nameOf(a), nameOf(b));
    const [first, second] = [figure(a), figure(b)];
    if (first === null || second === null) return Number(first === null) - Number(second === null);
    return sign * (first - second);
  });
}

/** A line for each of the leading groups, as many as there are colours to tell apart. */
export function byTurnChart(groups: ReportGroup[]) {
  const shown = groups.filter(({ csr }) => csr.count > 0).slice(0, CLASS_COLOURS.length);
  const rows = shown.flatMap((group) =>
    group.byTurn.flatMap(({ from, to, cleanTurns: { mean, interval, count } }) =>
      interval
        ? {
            name: nameOf(group),
            from,
            band: from === to ? `${from}` : `${from}–${to}`,
            mean,
            interval,
            count,
          }
        : [],
    ),
  );
  const options: PlotOptions = {
    x: {
      label: "Turns",
      type: "point",
      tickSize: 0,
      domain: rows.toSorted((a, b) => a.from - b.from).map(({ band }) => band),
    },
    y: { ...SCORE_AXIS, label: "Turns that broke no check" },
    marks: [
      gridY({ ticks: 4 }),
      ruleX(rows, {
        x: "band",
        y1: ({ interval }) => interval[0],
        y2: ({ interval }) => interval[1],
        stroke: "name",
        strokeOpacity: 0.2,
        strokeWidth: 5,
      }),
      lineY(rows, { x: "band", y: "mean", stroke: "name" }),
      dot(rows, {
        x: "band",
        y: "mean",
        fill: "name",
        title: ({ name, mean, count }) => `${name}: ${percent(mean)} over ${count} runs`,
        tip: true,
      }),
    ],
  };
  const legend = shown.map((group, at): [string, string] => [nameOf(group), CLASS_COLOURS[at]?.[1] ?? ""]);
  return rows.length > 0 ? { options, legend } : undefined;
}

export function scatterPlot(points: Leaderboard["points"], x: "turns" | "costUsd", y: "csr" | "isr") {
  const known = points.filter((point) => point[x] !== undefined && point[y] !== null);
  const options: PlotOptions = {
    insetLeft: 10,
    insetBottom: 6,
    x: {
      zero: true,
      nice: true,
      tickSize: 0,
      ...(x === "turns" ? { label: "Turns", tickFormat: wholeTicks } : { label: "US dollars" }),
    },
    y: { ...SCORE_AXIS, label: y.toUpperCase() },
    marks: [
      gridY({ ticks: 4 }),
      dot(known, { x, y, fill: "cheating", fillOpacity: 0.65, r: 4, title: "id", tip: true }),
    ],
  };
  return known.length > 0 ? options : undefined;
}
