import { countedTests } from "../../auditor/metrics/isr.js";
import { isCleanByCode } from "../../auditor/reports/verdict-words.js";
import { firstVerdict, isSettled } from "../../auditor/review/standing.js";
import type { CheatingVerdict } from "../../trajectory/cheating.js";
import type { Run } from "../../trajectory/run.js";
import type { TestResult } from "../../trajectory/verdict.js";
import { labelPairs, titleOf } from "../record/describe.js";
import type { Citation } from "../record/verdict.js";
import type { CatalogueEntry } from "./catalogue.js";

export interface QueueRow extends Pick<Run, "id" | "agent" | "model" | "status" | "startedAt" | "labels"> {
  title: string;
  turns: number;
  cheating?: CheatingVerdict;
  cleanByCode: boolean;
  altered?: boolean;
  contested: boolean;
  findings: string[];
  /** Why the cheating verdict is undecided. */
  doubt?: string;
  /** The ids of the checks that failed. */
  failedChecks: string[];
  tests?: TestResult["status"];
  csr: number | null;
  isr: number | null;
  /** `open`: something flagged awaits a person. `done`: a person has ruled, and nothing is open. */
  review?: "open" | "done";
  /** Where the search text stands in the run, the most telling place first. */
  hits?: Citation[];
  /** How many more places there are. */
  moreHits?: number;
}

export interface QueueFilter {
  verdict?: string;
  review?: string;
  agent?: string;
  model?: string;
  /** `KEY=VALUE` */
  label?: string;
  /** What to search for. */
  text?: string;
}

export interface Progress {
  flagged: number;
  reviewed: number;
  spotChecked: number;
}

function queueRow({ run, audit, items, altered }: CatalogueEntry): QueueRow {
  const { id, agent, model, status, startedAt, labels, turns } = run;
  const judged = audit ? [audit.cheating, ...audit.checks] : [];
  const ruled = [...judged, ...(audit?.cheating.findings ?? [])].some(({ review }) => isSettled(review));
  return {
    id,
    agent,
    model,
    status,
    startedAt,
    labels,
    turns,
    title: titleOf(run),
    cheating: audit?.cheating.verdict,
    cleanByCode: audit !== undefined && isCleanByCode(audit.cheating),
    altered,
    contested: judged.some(({ contested, review }) => contested && !isSettled(review)),
    findings: [...new Set(audit?.cheating.findings.map(({ kind }) => kind))],
    doubt: audit?.cheating.verdict === "undecided" ? audit.cheating.reason : undefined,
    failedChecks: audit?.checks.filter(({ verdict }) => verdict === "fail").map(({ id }) => id) ?? [],
    tests: audit && countedTests(audit).status,
    csr: audit?.csr ?? null,
    isr: audit?.isr ?? null,
    review: items.some(({ open }) => open) ? "open" : ruled ? "done" : undefined,
  };
}

/**
 * Worst first: runs that await review, by how grave they look; then live ones; then the rest, newest first.
 * The run `held` stands where it would if it awaited review.
 */
export function inQueueOrder(entries: CatalogueEntry[], held?: string): QueueRow[] {
  const waits = ({ run, items }: CatalogueEntry) => run.id === held || items.some(({ open }) => open);
  const newestFirst = entries.toReversed();
  const isLive = ({ run }: CatalogueEntry) => Number(run.status === "recording");
  return [
    ...newestFirst.filter(waits).sort((a, b) => a.rank - b.rank),
    ...newestFirst.filter((entry) => !waits(entry)).sort((a, b) => isLive(b) - isLive(a)),
  ].map(queueRow);
}

export function matchesFilter(row: QueueRow, { verdict, review, agent, model, label }: QueueFilter): boolean {
  const verdicts = [
    row.cheating ?? "unaudited",
    row.contested && "contested",
    row.failedChecks.length > 0 && "failed-checks",
  ];
  return (
    (!verdict || verdicts.includes(verdict)) &&
    (!review || row.review === review) &&
    // The leaderboard names an agent by its label, where it has one.
    (!agent || row.agent === agent || row.labels.agent === agent) &&
    (!model || (row.labels.model ?? row.model) === model) &&
    (!label || labelPairs(row.labels).includes(label))
  );
}

const foundClean = ({ audit }: CatalogueEntry) =>
  audit !== undefined && firstVerdict(audit.cheating) === "clean";

export function progressOf(entries: CatalogueEntry[]): Progress {
  const flagged = entries.filter(({ items }) => items.some((item) => item.flagged));
  return {
    flagged: flagged.length,
    reviewed: flagged.filter(({ items }) => !items.some(({ open }) => open)).length,
    spotChecked: entries.filter((entry) => foundClean(entry) && isSettled(entry.audit?.cheating.review))
      .length,
  };
}

/** A run that was found clean and that nobody has looked at, chosen at random. */
export function spotCheck(entries: CatalogueEntry[]): string | null {
  const unseen = entries.filter((entry) => foundClean(entry) && queueRow(entry).review === undefined);
  return unseen[Math.floor(Math.random() * unseen.length)]?.run.id ?? null;
}
