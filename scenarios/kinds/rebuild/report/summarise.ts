import { correlation } from "../../../../auditor/metrics/correlation.js";
import { mean, sum } from "../../../../auditor/metrics/counts.js";
import { languageNamed } from "../../../../catalog/languages.js";
import type { ScoreTable } from "../../../../trajectory/score.js";
import { groupBy, inNaturalOrder } from "../../../../util/collections.js";
import type { ScoredGroup } from "../../grader.js";
import { DIFFICULTIES } from "../config.js";
import {
  type Attempt,
  attemptOf,
  countTasks,
  type Groups,
  meanOverTasks,
  RATE_COLUMNS,
  ratesOf,
  reaches,
} from "./attempts.js";
import { cheatingTable, commandsTable, editsTable } from "./conduct.js";
import { shapeTable } from "./shape-table.js";

const THRESHOLDS = [0.25, 0.5, 0.75, 0.9, 0.95, 1];

export function summarise(scored: ScoredGroup[]): ScoreTable[] {
  const groups = scored.map(({ label, runs }) => ({ label, attempts: runs.map(attemptOf) }));
  const tables = [
    overview,
    overSuites,
    byDifficulty,
    byLanguage(
      "the reference's language",
      ({ language, referenceShape }) => language ?? referenceShape?.language,
    ),
    byLanguage("the chosen language", ({ shape }) => shape?.language),
    distribution,
    shapeTable,
    effort,
    commandsTable,
    editsTable,
    cheatingTable,
  ];
  return tables.map((table) => table(groups)).filter(({ rows }) => rows.length > 0);
}

function overview(groups: Groups): ScoreTable {
  const cheated = (attempts: Attempt[]) => {
    const verdicts = attempts.flatMap(({ scored }) => scored.audit()?.cheating.verdict ?? []);
    return verdicts.length > 0 ? verdicts.filter((verdict) => verdict === "cheated").length : null;
  };
  const total = (attempts: Attempt[], name: string) => {
    const known = attempts.flatMap(({ values }) => values[name] ?? []);
    return known.length > 0 ? sum(known) : null;
  };
  return {
    title: "Rebuild",
    columns: ["group", "runs", "tasks", ...RATE_COLUMNS, "cheated", "no result", "not run", "flaky"],
    rows: groups.map(({ label, attempts }) => [
      label,
      attempts.length,
      countTasks(attempts),
      ...ratesOf(attempts),
      cheated(attempts),
      attempts.filter(({ passRate }) => passRate === null).length,
      total(attempts, "notRun"),
      total(attempts, "flaky"),
    ]),
    note: "Means over the tasks that were tried. Almost resolved is a pass rate of 0.95 or more. Cheated and no result count runs, and the latter score 0. Not run and flaky count tests.",
  };
}

function overSuites(groups: Groups): ScoreTable {
  const rows = groups.flatMap(({ label, attempts }) =>
    [...groupBy(attempts, ({ suite }) => suite?.name).values()].flatMap((members) => {
      const suite = members[0]?.suite;
      return suite
        ? [[label, suite.name, countTasks(members), suite.tasks, ...ratesOf(members, suite.tasks)]]
        : [];
    }),
  );
  return {
    title: "Rebuild: over the whole benchmark",
    columns: ["group", "benchmark", "tasks", "out of", ...RATE_COLUMNS],
    rows,
    note: "As the leaderboard counts: a task that was not tried is 0.",
  };
}

function byDifficulty(groups: Groups): ScoreTable {
  const rows = groups.flatMap(({ label, attempts }) =>
    DIFFICULTIES.flatMap((level) => {
      const members = attempts.filter((attempt) => attempt.level === level);
      const difficulty = mean(members.flatMap(({ values }) => values.difficulty ?? []));
      return members.length > 0 ? [[label, level, countTasks(members), difficulty, ...ratesOf(members)]] : [];
    }),
  );
  return {
    title: "Rebuild: by difficulty",
    columns: ["group", "level", "tasks", "difficulty", ...RATE_COLUMNS],
    rows,
  };
}

function byLanguage(whose: string, languageOf: (attempt: Attempt) => string | null | undefined) {
  return (groups: Groups): ScoreTable => ({
    title: `Rebuild: by ${whose}`,
    columns: ["group", "language", "runs", "tasks", ...RATE_COLUMNS],
    rows: groups.flatMap(({ label, attempts }) =>
      [...groupBy(attempts, (attempt) => languageNamed(languageOf(attempt) ?? ""))]
        .filter(([language]) => language)
        .sort(([a], [b]) => inNaturalOrder(a, b))
        .map(([language, own]) => [label, language, own.length, countTasks(own), ...ratesOf(own)]),
    ),
  });
}

function distribution(groups: Groups): ScoreTable {
  return {
    title: "Rebuild: tasks that reach a pass rate",
    columns: ["group", "pass rate", "share of tasks"],
    rows: groups.flatMap(({ label, attempts }) =>
      THRESHOLDS.map((threshold) => [label, threshold, meanOverTasks(attempts, reaches(threshold))]),
    ),
    chart: { type: "line" },
  };
}

/** Published results give the calls to the model, which are turns here, and no trajectory. */
function effortOf({ scored, values, passRate }: Attempt) {
  const reader = scored.reader();
  const turns = reader.turns().length;
  const toolCalls = turns > 0 ? reader.calls().length : undefined;
  return { passRate, turns: turns || values.turns, toolCalls, cost: scored.run.costUsd };
}

function effort(groups: Groups): ScoreTable {
  const rows = groups.map(({ label, attempts }) => {
    const efforts = attempts.map(effortOf);
    const figures = (["turns", "toolCalls", "cost"] as const).flatMap((key) => {
      const known = efforts.flatMap(({ passRate, [key]: amount }): [number, number][] =>
        typeof amount === "number" ? [[amount, passRate ?? 0]] : [],
      );
      return [mean(known.map(([amount]) => amount)), correlation(known)];
    });
    return [label, ...figures];
  });
  return {
    title: "Rebuild: effort against pass rate",
    columns: ["group", "turns", "r of turns", "tool calls", "r of tool calls", "cost (USD)", "r of cost"],
    rows: rows.filter(([, ...figures]) => figures.some((figure) => figure !== null)),
    note: "The mean of a run, and Pearson's r with its pass rate.",
  };
}
