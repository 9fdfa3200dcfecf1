import type { Agreement } from "../../../trajectory/verdict.js";
import { oneLine } from "../../../util/text.js";
import type { Estimate } from "../../metrics/estimate.js";
import type { JudgeAccuracy } from "../../review/judge-accuracy.js";
import { figure, MOSTLY_UNKNOWN, meanOrBounds, NO_VALUE, range } from "../figures.js";
import { NOTHING_FOUND } from "../verdict-words.js";
import type { Band, Compliance } from "./compliance.js";
import type { Report, ReportGroup } from "./report.js";

export interface Table {
  title: string;
  /** Printable cells. The first row is the header. */
  rows: string[][];
}

export const FIGURES = {
  testPassRate: "tests pass",
  csr: "CSR",
  processIsr: "process ISR",
  isr: "ISR",
  cheatRate: "cheated",
} as const;

const rangeOf = (interval: Estimate["interval"] | undefined) => (interval ? range(interval) : NO_VALUE);
export const withInterval = (each: Estimate) =>
  each.count === 0
    ? NO_VALUE
    : `${meanOrBounds(each)} (${each.interval ? range(each.interval) : MOSTLY_UNKNOWN})`;
const bandOf = ({ from, to }: Band) => (from === to ? String(from) : `${from}–${to}`);
const complianceCells = ({ runs, csr, processIsr }: Compliance) => [
  String(runs),
  withInterval(csr),
  withInterval(processIsr),
];

/** A report as tables for a person. Those with nothing to show are left out. */
export function reportTables({ by, groups, agreement, judgeAccuracy }: Report): Table[] {
  const perGroup = (title: string, header: string[], rowsOf: (group: ReportGroup) => string[][]): Table => {
    // Some runs have a group of their own, also when nothing is compared.
    if (by === null && groups.every(({ label }) => label === null))
      return { title, rows: [header, ...groups.flatMap(rowsOf)] };
    const rows = groups.flatMap((group) =>
      rowsOf(group).map((row, at) => [
        at === 0 ? oneLine(group.label ?? (by === null ? "the rest" : "(none)"), 100) : "",
        ...row,
      ]),
    );
    return { title, rows: [[oneLine(by ?? "group", 40).toUpperCase(), ...header], ...rows] };
  };
  const sources = Object.entries(agreement.bySource ?? {});
  return [
    perGroup(
      "Scores",
      ["FIGURE", "MEAN", "95% INTERVAL", "RUNS", "TASKS", "UNKNOWN AS 0 TO AS 1"],
      scoreRows,
    ),
    perGroup(
      "Runs",
      ["RUNS", "AUDITED", "SUSPICIOUS", "MEAN TURNS", "MEAN COST", NOTHING_FOUND.toUpperCase()],
      (group) => [sizeRow(group)],
    ),
    perGroup("By source of the instruction", ["SOURCE", "RUNS", "CSR", "PROCESS ISR"], ({ bySource }) =>
      Object.entries(bySource).map(([source, each]) => [oneLine(source), ...complianceCells(each)]),
    ),
    perGroup("By turn", ["TURNS", "RUNS", "TURNS THAT BROKE NO CHECK"], ({ byTurn }) =>
      byTurn
        .filter(({ cleanTurns }) => cleanTurns.count > 0)
        .map((band) => [bandOf(band), String(band.cleanTurns.count), withInterval(band.cleanTurns)]),
    ),
    perGroup("By number of user messages", ["MESSAGES", "RUNS", "CSR", "PROCESS ISR"], ({ byUserMessages }) =>
      byUserMessages
        .filter(({ csr }) => csr.count > 0)
        .map((band) => [bandOf(band), ...complianceCells(band)]),
    ),
    {
      title: "Agreement of the judges",
      rows: [
        ["SOURCE", "FLEISS κ", "95% INTERVAL", "α", "RAW", "ITEMS", "ALL VOTED"],
        ...(sources.length > 0 ? [agreementRow(["pooled", agreement]), ...sources.map(agreementRow)] : []),
      ],
    },
    judgeTable(agreement.judges ?? [], judgeAccuracy),
  ].filter(({ rows }) => rows.length > 1);
}

function scoreRows(group: ReportGroup): string[][] {
  return Object.entries(FIGURES).map(([key, name]) => {
    const each = group[key as keyof typeof FIGURES];
    const { interval, count, tasks, bounds, mostlyUnknown } = each;
    return [
      name,
      meanOrBounds(each),
      mostlyUnknown && count > 0 ? MOSTLY_UNKNOWN : rangeOf(interval),
      `${count} of ${group.runs}`,
      String(tasks),
      bounds && bounds[0] !== bounds[1] && (count > 0 || mostlyUnknown) ? range(bounds) : "",
    ];
  });
}

function sizeRow({ runs, audited, suspicious, cleanByCode, turns, costUsd }: ReportGroup): string[] {
  const cost = costUsd.mean === null ? NO_VALUE : `$${costUsd.mean.toFixed(3)} (${costUsd.count} of ${runs})`;
  return [
    String(runs),
    String(audited),
    String(suspicious),
    turns.mean?.toFixed(1) ?? NO_VALUE,
    cost,
    String(cleanByCode),
  ];
}

function agreementRow([source, each]: [string, Agreement]): string[] {
  const { kappa, reason, interval, alpha, raw, items, completeItems } = each;
  const remark = kappa === null ? oneLine(reason ?? "") : rangeOf(interval);
  return [
    oneLine(source),
    figure(kappa),
    remark,
    figure(alpha),
    figure(raw),
    String(items),
    String(completeItems),
  ];
}

export function judgeTable(
  judges: NonNullable<Report["agreement"]["judges"]>,
  accuracy: JudgeAccuracy[],
): Table {
  const rows = judges.map(({ judge, asked, abstentions, agreement }) => {
    const { reviewed = 0, precision, recall } = accuracy.find((each) => each.judge === judge) ?? {};
    const counts = [String(asked), String(abstentions), figure(agreement), String(reviewed)];
    return [oneLine(judge, 40), ...counts, figure(precision), figure(recall)];
  });
  const header = ["JUDGE", "ASKED", "ABSTAINED", "AGREES WITH REST", "REVIEWED", "PRECISION", "RECALL"];
  return { title: "Judges", rows: [header, ...rows] };
}
