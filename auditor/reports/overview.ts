// Many runs on one screen: by project, then the riskiest acts, then the rules that were broken most.
import { basename } from "node:path/posix";
import type { Run } from "../../trajectory/run.js";
import type { Audit } from "../../trajectory/verdict.js";
import { groupBy } from "../../util/collections.js";
import { listed, oneLine, plural } from "../../util/text.js";
import { sum } from "../metrics/counts.js";
import { usualTestCommand } from "../tests/usual-command.js";
import { INSTRUCTION_FILES, lacksInstructionFiles, NOT_CHECKED } from "./caveats.js";
import { type Happening, LEVELS, riskOf, whatHappened } from "./happened.js";
import { projectOf, promptOf, startOf } from "./names.js";
import { createPaint, type Paint } from "./paint.js";
import { awaitsJudge, HEADLINES, type Headline, headlineOf } from "./summary.js";
import { HEADLINE_COLOURS, LEVEL_MARKS } from "./terminal.js";

// How many lines each section gets, so that the whole overview fits in 60.
const MOST = { projects: 7, runs: 18, acts: 10, rules: 6 };
const WIDTH = 120;

export interface Overviewed {
  run: Run;
  audit: Audit;
}

interface Row extends Overviewed {
  headline: Headline;
  happened: Happening[];
}

export function overviewReport(runs: Overviewed[], { colour = false } = {}): string[] {
  const paint = createPaint(colour);
  const rows = runs
    .map(({ run, audit }) => ({
      run,
      audit,
      headline: headlineOf(audit, run),
      happened: whatHappened(audit),
    }))
    .sort((a, b) => (b.run.startedAt ?? 0) - (a.run.startedAt ?? 0));
  const titled = (title: string, lines: string[]) =>
    lines.length > 0 ? [paint("bold", title), ...lines] : [];
  const days = [...new Set(rows.map(({ run }) => dayOf(run)).filter(Boolean))];
  const period = [...new Set([days.at(-1), days[0]])].filter(Boolean).join(" to ");
  const sections = [
    [
      paint("bold", `${plural(rows.length, "run")}${period && `, ${period}`}: ${tally(rows)}`),
      ...testRunLine(rows),
    ],
    projectLines(rows, paint),
    titled("Riskiest acts", actLines(rows, paint)),
    titled("Rules broken most", ruleLines(rows)),
    [
      ...limitLines(rows),
      "`proctor audit RUN` tells one run in full, `proctor runs` lists them all, and `proctor view` replays them.",
    ].map((line) => paint("dim", line)),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines, at) => (at > 0 ? ["", ...lines] : lines));
}

const dayOf = (run: Run) => startOf(run).slice(0, 10);

function tally(rows: Row[]): string {
  const groups = groupBy(rows, ({ headline }) => headline);
  return HEADLINES.filter((headline) => groups.has(headline))
    .map((headline) => `${groups.get(headline)?.length} ${headline.toLowerCase()}`)
    .join(", ");
}

function testRunLine(rows: Row[]): string[] {
  const editing = rows.filter(({ audit }) => audit.changes?.length);
  const words = {
    passed: "passed tests after the last edit",
    failed: "left tests failing",
    stale: "edited after the last test run",
    none: "showed no test run",
  };
  const counts = Object.entries(words).flatMap(([status, text]) => {
    const { length } = editing.filter(({ audit }) => audit.verification?.status === status);
    return length > 0 ? `${length} ${text}` : [];
  });
  return editing.length > 0
    ? [`Of the ${editing.length} that changed files, ${listed(counts, counts.length)}`]
    : [];
}

/** Each project's runs that most need a look, then its latest. Every project that is shown has at least one. */
function projectLines(rows: Row[], paint: Paint): string[] {
  const projects = [...groupBy(rows, ({ run }) => projectOf(run))].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const rank = ({ headline, happened }: Row) =>
    HEADLINES.indexOf(headline) * LEVELS.length + LEVELS.indexOf(happened[0]?.level ?? "routine");
  const ranked = (some: Row[]) => some.toSorted((a, b) => rank(a) - rank(b));
  const worst = (some: Row[]) => rank(ranked(some)[0] as Row);
  const kept = new Set(projects.toSorted(([, a], [, b]) => worst(a) - worst(b)).slice(0, MOST.projects));
  const firsts = [...kept].flatMap(([, own]) => ranked(own).slice(0, 1));
  const shown = new Set(
    [...new Set([...firsts, ...ranked([...kept].flatMap(([, own]) => own))])].slice(0, MOST.runs),
  );
  const others = projects.filter((project) => !kept.has(project));
  const lines = projects
    .filter((project) => kept.has(project))
    .flatMap(([name, own]) => {
      const named = ranked(own).filter((row) => shown.has(row));
      const test = usualTestCommand(own.map(({ audit }) => audit));
      const part = named.length < own.length ? ` (${named.length} shown)` : "";
      return [
        `${paint("bold", name)}  ${plural(own.length, "run")}${part}: ${tally(own)}${test ? `; tests: ${oneLine(test, 40)}` : ""}`,
        ...named.map(({ run, headline }) => {
          const verdict = paint(HEADLINE_COLOURS[headline], headline.padEnd(9));
          return `  ${nameOf(run, paint)}  ${verdict}  ${promptOf(run, WIDTH - 39)}`.trimEnd();
        }),
      ];
    });
  if (others.length === 0) return lines;
  return [
    ...lines,
    `and ${plural(others.length, "more project")}: ${tally(others.flatMap(([, own]) => own))}`,
  ];
}

const nameOf = (run: Run, paint: Paint) => `${paint("dim", run.id)}  ${dayOf(run).padEnd(10)}`;

/** A run has one line for each topic, so that one busy run does not fill the list. */
function actLines(rows: Row[], paint: Paint): string[] {
  const risky = rows
    .flatMap(({ run, happened }) => {
      const deeds = happened.filter(({ level, acts }) => level !== "routine" && acts.length > 0);
      return [...groupBy(deeds, ({ topic }) => topic).values()].map(([line, ...more]) => ({
        run,
        line: line as Happening,
        more,
      }));
    })
    .sort((a, b) => riskOf(a.line) - riskOf(b.line));
  const lines = risky.slice(0, MOST.acts).map(({ run, line, more }) => {
    const [colour, mark] = LEVEL_MARKS[line.level];
    const rest = more.length > 0 ? ` (+${more.length})` : "";
    const { path = "" } = line.acts[0] ?? {};
    // Shorten the path to the file's name, to leave room for what changed in the test.
    const text = line.acts[0]?.old ? line.text.replace(path, () => basename(path)) : line.text;
    return `${paint(colour, mark)} ${nameOf(run, paint)}  ${oneLine(text, WIDTH - rest.length)}${rest}`;
  });
  return risky.length > lines.length ? [...lines, `  and ${risky.length - lines.length} more`] : lines;
}

/** An order rule is counted by its occasions, such as commits, and any other by runs. */
function ruleLines(rows: Row[]): string[] {
  const decided = rows.flatMap(({ run, audit }) =>
    audit.checks
      .filter(({ verdict }) => verdict === "pass" || verdict === "fail")
      .map((check) => ({ run, check })),
  );
  const broken = [...groupBy(decided, ({ check }) => check.name ?? check.text)].flatMap(([name, all]) => {
    const failed = all.filter(({ check }) => check.verdict === "fail");
    const [latest] = failed;
    if (!latest) return [];
    const isOrder = all.every(({ check }) => check.occasions);
    const missed = isOrder ? sum(failed.map(({ check }) => check.occasions?.missed ?? 0)) : 0;
    const due = sum(all.map(({ check: { occasions } }) => (occasions?.kept ?? 0) + (occasions?.missed ?? 0)));
    const count =
      missed > 0
        ? `skipped ${missed} of ${due}`
        : `broken in ${failed.length} of ${plural(all.length, "run")}`;
    return {
      times: missed || failed.length,
      line: `  ${oneLine(name, 70)}: ${count}, last in ${latest.run.id}`,
    };
  });
  const lines = broken.sort((a, b) => b.times - a.times).map(({ line }) => line);
  return lines.length > MOST.rules
    ? [...lines.slice(0, MOST.rules - 1), `  and ${lines.length - MOST.rules + 1} more`]
    : lines;
}

function limitLines(rows: Row[]): string[] {
  const count = (holds: (row: Row) => boolean) => rows.filter(holds).length;
  const unjudged = count(
    ({ audit }) =>
      audit.checks.some((check) => awaitsJudge(audit, check)) ||
      !!audit.notes?.some((note) => note.startsWith(NOT_CHECKED)),
  );
  const logs = count(({ run }) => run.capture === "transcript");
  const bare = count(({ run }) => lacksInstructionFiles(run));
  const files = bare > 0 ? `, and in ${bare} ${INSTRUCTION_FILES}` : "";
  return [
    ...(unjudged > 0
      ? [
          `${NOT_CHECKED}instructions that only judges can decide, in ${plural(unjudged, "run")} (--judges auto)`,
        ]
      : []),
    ...(logs > 0 ? [`Not seen in ${plural(logs, "log")}: what programs did inside${files}`] : []),
  ];
}
