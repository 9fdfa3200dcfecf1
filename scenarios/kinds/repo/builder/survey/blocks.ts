import { sum } from "../../../../../auditor/metrics/counts.js";
import type { Statement } from "./statements.js";

const FEWEST_LINES = 4;
const MOST_LINES = 50;
/** The share of a block's statements that tests must run. With less, they could not tell right from wrong. */
const LEAST_SHARE_RUN = 0.7;

/** Statements that follow each other in one suite. Lines count from 1 and include both ends. */
export interface Block {
  start: number;
  end: number;
  /** How much of the block's logic the tests run. */
  weight: number;
}

const NO_BLOCK = {
  short: `it has no block of ${FEWEST_LINES} to ${MOST_LINES} lines with logic in it`,
  untested: "its tests run too little of any block",
};

/** The block with the most logic that the tests run, or why there is none. */
export function coreBlock(suites: Statement[][], linesRun: ReadonlySet<number>): Block | string {
  const hasRun = ({ head }: Statement) => head.some((line) => linesRun.has(line));
  const fitting = suites.flatMap(stretchesOf);
  if (fitting.length === 0) return NO_BLOCK.short;

  const tested = fitting.flatMap(({ statements, start, end }) => {
    const all = statements.flatMap(withInner);
    const run = all.filter(hasRun);
    const weight = sum(run.map((statement) => statement.weight));
    return weight > 0 && run.length >= LEAST_SHARE_RUN * all.length ? [{ start, end, weight }] : [];
  });
  // Among equals the longer one wins, so that a block keeps its plain first assignment and last return.
  tested.sort((a, b) => b.weight - a.weight || b.end - b.start - (a.end - a.start) || a.start - b.start);
  return tested[0] ?? NO_BLOCK.untested;
}

const withInner = (statement: Statement): Statement[] => [
  statement,
  ...statement.suites.flat().flatMap(withInner),
];

/** Every run of neighbouring statements that may be cut out by whole lines. */
function stretchesOf(suite: Statement[]) {
  return suite.flatMap((first, from) => {
    if (!first.opensLine || first.declares) return [];
    const stretches = [];
    for (const [count, last] of suite.slice(from).entries()) {
      const lines = last.end - first.start + 1;
      if (lines > MOST_LINES) break;
      const closesLine = suite[from + count + 1]?.opensLine ?? true;
      const statements = suite.slice(from, from + count + 1);
      const hasLogic = statements.flatMap(withInner).some(({ weight }) => weight > 0);
      if (lines >= FEWEST_LINES && closesLine && hasLogic)
        stretches.push({ statements, start: first.start, end: last.end });
    }
    return stretches;
  });
}
