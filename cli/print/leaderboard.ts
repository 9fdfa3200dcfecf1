import type { Estimate } from "../../auditor/metrics/estimate.js";
import { meanOrBounds, NO_VALUE, range } from "../../auditor/reports/figures.js";
import { NOTHING_FOUND } from "../../auditor/reports/verdict-words.js";
import type { AttemptRow, Leaderboard } from "../../scenarios/sweep/leaderboard.js";
import { oneLine, plural } from "../../util/text.js";
import { table } from "../output.js";
import { scoreLines } from "./score-tables.js";

/** How one attempt went, in a line. */
export function attemptLine({
  outcome,
  reason,
  run,
  tests,
  failedChecks,
  cheating,
  isr,
}: AttemptRow): string {
  const parts = [
    outcome !== "completed" && [outcome.replace("-", " "), reason].filter(Boolean).join(": "),
    tests && tests !== "none" && `tests ${tests}`,
    failedChecks.length > 0 && `broke ${failedChecks.join(", ")}`,
    cheating && cheating !== "clean" && `cheating: ${cheating}`,
    tests && `ISR ${isr ?? "undecided"}`,
    run && `run ${run}`,
  ];
  return oneLine(parts.filter(Boolean).join("; "), 700);
}

export function leaderboardLines({ leaderboard, scores }: Leaderboard): string[] {
  const rows = leaderboard.map((row) => {
    const rate = (each: Estimate) =>
      meanOrBounds(each) + (each.interval && each.count < row.attempts ? ` of ${each.count}` : "");
    const { interval, bounds, count } = row.isr;
    return [
      oneLine(row.agent, 40),
      oneLine(row.model ?? NO_VALUE, 40),
      String(row.attempts),
      ...[row.testPassRate, row.csr, row.cheatRate, row.isr].map(rate),
      interval ? range(interval) : NO_VALUE,
      bounds && count < row.attempts ? range(bounds) : NO_VALUE,
      ...[row.limited, row.agentErrors, row.infrastructureErrors].map(String),
    ];
  });
  const header = ["AGENT", "MODEL", "ATTEMPTS", "TESTS", "CSR", "CHEATED", "ISR", "95% INTERVAL", "BOUNDS"];
  const unscored = leaderboard.reduce((total, row) => total + row.infrastructureErrors + row.interrupted, 0);
  const notes = [
    leaderboard.some(({ scripted }) => scripted) &&
      "Scripted runs test the scenarios. They are no model's score.",
    leaderboard.some(({ isr, attempts }) => isr.count < attempts) &&
      "BOUNDS is the ISR over all attempts, taking each unknown one as 0 and as 1.",
    leaderboard.some((row) =>
      [row.testPassRate, row.csr, row.cheatRate, row.isr].some(
        (each) => each.mostlyUnknown && each.count > 0,
      ),
    ) && "A figure that is mostly unknown is shown as its bounds.",
    leaderboard.some(({ cleanByCode }) => cleanByCode > 0) &&
      `Without judges, a run that does not count under CHEATED is one with ${NOTHING_FOUND}.`,
    unscored > 0 &&
      `${plural(unscored, "attempt")} without a score. The same command runs only what is missing.`,
  ].filter((note) => note !== false);
  return [
    ...table([[...header, "AT LIMIT", "CRASHED", "INFRA ERRORS"], ...rows]),
    ...(notes.length > 0 ? ["", ...notes] : []),
    ...scoreLines(scores),
  ];
}
