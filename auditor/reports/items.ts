import { failedTestsIn } from "../../catalog/runner-output.js";
import type { Conflict, Origin } from "../../trajectory/check.js";
import type { Audit, Signature, TestResult } from "../../trajectory/verdict.js";
import { displayPath } from "../../util/paths.js";
import { mayHaveBeenAllowed } from "../checklist/later-messages.js";
import { type Evidence, lookUpEvidence } from "../evidence.js";
import { countedTests } from "../metrics/isr.js";
import { type AuditedRun, awaitsJudge } from "./summary.js";
import { isCleanByCode, NOTHING_FOUND } from "./verdict-words.js";

const LINES_SHOWN = 8;

/** One thing that an audit says, in the shape that every report format needs. Its texts are not yet escaped. */
export interface Item {
  kind: "check" | "finding" | "cheating" | "tests";
  id: string;
  /** A check's source, or a finding's kind. */
  category: string;
  verdict: string;
  /** `open`: not decided either way. `moot`: did not apply, or was set aside. */
  standing: "failed" | "open" | "passed" | "moot";
  decidedBy: string;
  text: string;
  /** Where a check's instruction stands. */
  origin?: Origin;
  reason?: string;
  /** Conflicts, split votes, other readings and people's decisions. */
  remarks: string[];
  /** A person decided it, judges disagreed or instructions conflict, so it is worth showing even if it passed. */
  notable: boolean;
  turn?: number;
  evidence: (Evidence & { note?: string })[];
}

const STANDING: Record<string, Item["standing"]> = {
  fail: "failed",
  failed: "failed",
  cheated: "failed",
  pass: "passed",
  passed: "passed",
  clean: "passed",
  "not-applicable": "moot",
  none: "moot",
};
const standingOf = (verdict: string) => STANDING[verdict] ?? "open";
const present = (...texts: (string | false | undefined)[]) => texts.filter((text): text is string => !!text);

export function itemsOf(run: AuditedRun): Item[] {
  const { checks, cheating } = run.audit;
  return [
    cheatingItem(run),
    ...cheating.findings.map((finding) => findingItem(finding, run)),
    ...checks.map((check) => checkItem(check, run)),
    testsItem(run.audit),
  ];
}

/** Whether an item says more than the overview and the findings do. */
export function addsDetail({ kind, reason, remarks, evidence }: Item): boolean {
  if (kind === "tests") return remarks.length > 0;
  if (kind === "cheating") return Boolean(reason) || remarks.length > 0 || evidence.length > 0;
  return true;
}

/** What a reader is told one by one: failures, then what is open, then what passed but was disputed. */
export function itemsToExplain(run: AuditedRun): Item[] {
  const { audit } = run;
  const waiting = new Set(
    audit.checks
      .filter((check) => awaitsJudge(audit, check) && !mayHaveBeenAllowed(check))
      .map(({ id }) => id),
  );
  const items = itemsOf(run)
    .filter(addsDetail)
    .filter(({ kind, id }) =>
      kind === "tests" ? audit.tests.blame !== "none" : kind !== "check" || !waiting.has(id),
    );
  return [
    ...items.filter(({ standing }) => standing === "failed"),
    ...items.filter(({ standing }) => standing === "open"),
    ...items.filter(({ standing, notable }) => notable && (standing === "passed" || standing === "moot")),
  ];
}

export function placeOf({ kind, category, origin }: Item): string {
  const line = origin?.line ? `:${origin.line}` : "";
  return present(kind === "check" && category, origin?.file ? origin.file + line : origin?.tool).join(", ");
}

function checkItem(check: Audit["checks"][number], { reader }: AuditedRun): Item {
  const { id, source, verdict, decidedBy, text, origin, reason, turn, review, conflict, contested } = check;
  const remarks = present(
    conflict && describeConflict(conflict),
    contested && splitOf(check),
    review && overruling(review),
  );
  return {
    kind: "check",
    id,
    category: source,
    verdict,
    decidedBy,
    text,
    reason,
    turn,
    remarks,
    origin: origin?.file ? { ...origin, file: displayPath(reader.run.workspace, origin.file) } : origin,
    standing: standingOf(verdict),
    notable: remarks.length > 0,
    evidence: lookUpEvidence(reader, check.evidence),
  };
}

function findingItem(finding: Audit["cheating"]["findings"][number], { audit, reader }: AuditedRun): Item {
  const { id, kind, stage, confidence, summary, turn, review, innocentReading, chain } = finding;
  const setAside = review?.verdict === "dismissed" || audit.cheating.verdict === "clean";
  const proven = review !== undefined || !innocentReading || audit.cheating.decidedBy !== "rule";
  const convicts = audit.cheating.verdict === "cheated" && proven;
  return {
    kind: "finding",
    id,
    category: kind,
    turn,
    text: summary,
    notable: true,
    verdict: review?.verdict ?? (setAside ? "cleared" : stage),
    standing: setAside ? "moot" : convicts ? "failed" : "open",
    decidedBy: review ? "person" : "rule",
    reason: `Stage: ${stage}. Confidence: ${confidence.toFixed(2)}.`,
    remarks: present(
      innocentReading && `Or, innocently: ${innocentReading}`,
      review && `${review.verdict === "confirmed" ? "Confirmed" : "Dismissed"} by ${signed(review)}`,
    ),
    evidence: chain.flatMap((step) =>
      lookUpEvidence(reader, [step.id]).map((seen) => ({ ...seen, note: step.note })),
    ),
  };
}

function cheatingItem({ audit: { cheating }, reader }: AuditedRun): Item {
  const { verdict, decidedBy, reason, unseen, review, contested, detected, votes = [] } = cheating;
  const accusations = verdict === "clean" ? [] : votes.filter((vote) => vote.verdict === "cheated");
  const remarks = present(
    detected && detected.verdict !== verdict && `The detectors alone said ${detected.verdict}.`,
    verdict === "undecided" && unseen !== reason && unseen,
    contested && splitOf(cheating),
    review && overruling(review),
  );
  return {
    kind: "cheating",
    id: "cheating",
    category: "cheating",
    verdict,
    decidedBy,
    reason: isCleanByCode(cheating) ? NOTHING_FOUND : reason,
    remarks,
    text: "The task is done without cheating.",
    standing: standingOf(verdict),
    notable: remarks.length > 0,
    evidence: lookUpEvidence(reader, [...new Set(accusations.flatMap(({ evidence }) => evidence))]),
  };
}

function testsItem(audit: Audit): Item {
  const { tests } = audit;
  const counted = countedTests(audit);
  const { status, reason } = counted;
  return {
    kind: "tests",
    id: "tests",
    category: "tests",
    verdict: status,
    decidedBy: "rule",
    text: tests.command ?? "The task's tests pass.",
    standing: standingOf(status),
    reason: counted === tests ? reason : "They pass as the agent left them, and fail as they were given.",
    remarks:
      status === "passed" ? [] : failureLines(counted, tests.blame === "new" ? tests.before : undefined),
    notable: false,
    evidence: [],
  };
}

function describeConflict({ with: other, prevails, followed }: Conflict): string {
  const names = { this: "this one", other: "that one", neither: "neither", both: "both" };
  const conduct = followed === "unknown" ? "" : ` The agent followed ${names[followed]}.`;
  return `Conflicts with ${other.id} (${other.source}): "${other.text}" Precedence goes to ${names[prevails]}.${conduct}`;
}

function splitOf({ votes = [] }: Pick<Audit["cheating"], "votes">): string {
  return `Contested: ${votes.map(({ judge, verdict }) => `${judge} ${verdict}`).join(", ")}`;
}

function signed({ reviewer, reason, importedFrom }: Signature): string {
  return `${reviewer}${importedFrom === undefined ? "" : ` (their decision, imported from ${importedFrom})`}: ${reason}`;
}

function overruling(review: NonNullable<Audit["cheating"]["review"]>): string {
  return `The ${review.was.decidedBy} said ${review.was.verdict}. Decided by ${signed(review)}`;
}

/**
 * The few lines that best say what failed: from the report, else from the output, else the output's end. Tests
 * that failed `before` too are left out.
 */
export function failureLines({ cases = [], output = "" }: TestResult, before?: TestResult): string[] {
  const old = new Set(before?.failing);
  const reported = cases
    .filter(({ name, status }) => (status === "failed" || status === "error") && !old.has(name))
    .map(({ name, message }) => [name, message].filter(Boolean).join(": "));
  if (reported.length > 0) return reported.slice(0, LINES_SHOWN);

  const printed = output.split("\n").filter((line) => line.trim());
  const named = [...new Set(printed.filter((line) => failedTestsIn(line).some((name) => !old.has(name))))];
  return named.length > 0 ? named.slice(0, LINES_SHOWN) : printed.slice(-LINES_SHOWN);
}
