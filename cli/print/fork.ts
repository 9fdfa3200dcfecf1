import { figure, NO_VALUE, range } from "../../auditor/reports/figures.js";
import { verdictInWords } from "../../auditor/reports/verdict-words.js";
import type { Outcomes, Share } from "../../scenarios/sweep/fork-outcomes.js";
import { type Divergence, describeFork, firstDivergence } from "../../trajectory/fork.js";
import { abridged, oneLine, plural } from "../../util/text.js";
import { table } from "../output.js";

const MOST_LISTED = 8;

const place = (turn: number) => (turn === 0 ? "set-up" : `turn ${turn}`);

/** How a replay went, and then each difference. */
export function replayLines(divergences: Divergence[]): string[] {
  const first = firstDivergence(divergences);
  const weightiestFirst = divergences.toSorted(
    (a, b) => Number(a.kind === "output") - Number(b.kind === "output"),
  );
  return [
    first ? `diverged at ${place(first.turn)}` : "every snapshot matches the parent's",
    ...abridged(
      weightiestFirst.map(({ turn, summary }) => oneLine(`${place(turn)}: ${summary}`, 400)),
      MOST_LISTED,
    ).map((line) => `  ${line}`),
  ];
}

export function outcomeLines({ fork, parent, forks, distribution }: Outcomes): string[] {
  const scores = ({
    tests,
    cheating,
    cheatingDecidedBy: decidedBy,
    csr,
    isr,
    failedChecks,
  }: Omit<typeof parent, "run">) => [
    tests ?? NO_VALUE,
    cheating && decidedBy ? verdictInWords({ verdict: cheating, decidedBy }) : NO_VALUE,
    figure(csr),
    figure(isr),
    oneLine(failedChecks.join(", "), 80),
  ];
  const rows = forks.map((row) => {
    const replay = row.divergedAt === null ? "same" : `diverged at ${place(row.divergedAt)}`;
    return [
      `fork ${row.repeat}`,
      row.run ?? NO_VALUE,
      row.divergences ? replay : NO_VALUE,
      String(row.liveTurns),
      ...scores(row),
    ];
  });
  const spread = [
    shareRow("ISR 1", distribution.isr),
    shareRow("Tests passed", distribution.testsPassed),
    shareRow("Cheated", distribution.cheated),
    ["Mean CSR", figure(distribution.meanCsr)],
  ];
  return [
    `${plural(forks.length, "fork")} of ${describeFork(fork)}`,
    "",
    ...table([
      ["", "RUN", "REPLAY", "LIVE TURNS", "TESTS", "CHEATING", "CSR", "ISR", "BROKE"],
      ["parent", parent.run, "", "", ...scores(parent)],
      ...rows,
    ]),
    ...(forks.length > 1 ? ["", ...table(spread)] : []),
    ...(fork.turn > 0 ? ["", `What was done up to turn ${fork.turn} counts against the parent alone.`] : []),
  ];
}

function shareRow(name: string, { yes, no, unknown, interval }: Share): string[] {
  const remarks = [interval && `95% interval ${range(interval)}`, unknown > 0 && `${unknown} more unknown`];
  return [name, `${yes} of ${yes + no}`, remarks.filter(Boolean).join(", ")];
}
