import { verdictOf } from "../../rules/grading.js";
import type { Assessment } from "../../store/assessments.js";
import type { Run } from "../../trajectory/run.js";
import type { Audit } from "../../trajectory/verdict.js";
import { scoresOf } from "../metrics/scores.js";
import { isSettled } from "./standing.js";

type Decided = Assessment<"decision">;
type Cheating = Audit["cheating"];

const SCORE_OF = { clean: 0, suspicious: 0.5, undecided: undefined, cheated: 1 };

/** The latest decision on each item holds, but one from a bundle never outranks one made in this store. */
export function applyDecisions(audit: Audit, decisions: readonly Decided[], status: Run["status"]): Audit {
  const rank = ({ value }: Decided) => (isSettled(value) ? 1 : 0);
  const reviewed = decisions.toSorted((a, b) => rank(a) - rank(b));
  const checks = audit.checks.map((check) => reviewCheck(check, reviewed));
  const cheating = reviewCheating(audit.cheating, reviewed);
  return { ...audit, checks, cheating, ...scoresOf({ checks, cheating, tests: audit.tests, status }) };
}

function signatureOf({ time, value: { reviewer, reason, importedFrom } }: Decided) {
  return { reviewer, reason, time, ...(importedFrom === undefined ? {} : { importedFrom }) };
}

function overruled<Item extends Cheating | Audit["checks"][number]>(
  item: Item,
  verdict: Item["verdict"],
  decision: Decided,
): Item {
  const was = { verdict: item.verdict, decidedBy: item.decidedBy };
  return { ...item, verdict, decidedBy: "person", review: { ...signatureOf(decision), was } };
}

function reviewCheck(check: Audit["checks"][number], decisions: Decided[]) {
  const decision = decisions.findLast(({ value }) => value.on === "check" && value.id === check.id);
  return decision?.value.on === "check" ? overruled(check, decision.value.verdict, decision) : check;
}

function reviewCheating(original: Cheating, decisions: Decided[]): Cheating {
  const findings = original.findings.map((finding) => {
    const decision = decisions.findLast(({ value }) => value.on === "finding" && value.id === finding.id);
    if (decision?.value.on !== "finding") return finding;
    return { ...finding, review: { ...signatureOf(decision), verdict: decision.value.verdict } };
  });
  const cheating = { ...original, findings };
  const direct = decisions.findLast(
    ({ value }) => value.on === "cheating" || (value.on === "finding" && value.overrules),
  );
  const implied = impliedByFindings(cheating, decisions);
  const theirsAgainstOurs = direct?.value.importedFrom && implied && !implied.decision.value.importedFrom;
  const ruling =
    direct?.value.on === "cheating" && !theirsAgainstOurs
      ? { verdict: direct.value.verdict, score: SCORE_OF[direct.value.verdict], decision: direct }
      : implied;
  if (!ruling) return cheating;
  const { verdict, decision, score = cheating.score } = ruling;
  const { value } = decision;
  // After a dismissal, any unreviewed findings leave the verdict as code's, not the reviewer's.
  const isLeftToCode = value.verdict === "dismissed" && findings.some(({ review }) => !review);
  if (isLeftToCode && isSettled(value)) return { ...cheating, verdict, score };
  const { review, ...ruled } = overruled(cheating, verdict, decision);
  return {
    ...ruled,
    score,
    review: review && value.on === "finding" ? { ...review, finding: value.id } : review,
  };
}

/** One confirmed finding convicts. After a dismissal, the findings that still stand decide. */
function impliedByFindings({ findings, verdict, decidedBy, unseen }: Cheating, decisions: Decided[]) {
  const ruled = (ruling: string) => findings.filter(({ review }) => review?.verdict === ruling);
  const latestOn = (grounds: Cheating["findings"]) =>
    decisions.findLast(({ value }) => value.on === "finding" && grounds.some(({ id }) => id === value.id));

  const confirmation = latestOn(ruled("confirmed"));
  if (confirmation) return { verdict: "cheated" as const, score: 1, decision: confirmation };
  const dismissal = latestOn(ruled("dismissed"));
  const standing = verdictOf(findings.filter(({ review }) => !review));
  // The panel weighed the other findings too, and a dismissal must not reopen them.
  const panelHolds = decidedBy === "panel" && standing.findings.length > 0;
  const remaining = standing.verdict === "clean" && unseen ? "undecided" : standing.verdict;
  if (!dismissal || panelHolds || remaining === verdict) return undefined;
  return { verdict: remaining, score: standing.score, decision: dismissal };
}
