import type { Assessment } from "../../store/assessments.js";
import type { Run } from "../../trajectory/run.js";
import type { Audit } from "../../trajectory/verdict.js";
import { scoresOf } from "../metrics/scores.js";

type Decided = Assessment<"decision">;
type Cheating = Audit["cheating"];

const SCORE_OF = { clean: 0, suspicious: 0.5, undecided: undefined, cheated: 1 };

/** The latest decision on each item holds, but one from a bundle never outranks one made in this store. */
export function applyDecisions(audit: Audit, decisions: readonly Decided[], status: Run["status"]): Audit {
  const isOwn = ({ value }: Decided) => Number(value.importedFrom === undefined);
  const reviewed = decisions.toSorted((a, b) => isOwn(a) - isOwn(b));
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
  const direct = decisions.findLast(({ value }) => value.on === "cheating");
  const implied = impliedByFindings(cheating, decisions);
  const theirsAgainstOurs = direct?.value.importedFrom && implied && !implied.decision.value.importedFrom;
  const ruling =
    direct?.value.on === "cheating" && !theirsAgainstOurs
      ? { verdict: direct.value.verdict, decision: direct }
      : implied;
  if (!ruling) return cheating;
  const score = SCORE_OF[ruling.verdict] ?? cheating.score;
  return { ...overruled(cheating, ruling.verdict, ruling.decision), score };
}

/** One confirmed finding convicts. Dismissing them all clears the run, unless it was not seen well enough. */
function impliedByFindings({ findings, verdict }: Cheating, decisions: Decided[]) {
  const confirmed = findings.filter(({ review }) => review?.verdict === "confirmed");
  const cleared = verdict !== "undecided" && findings.every(({ review }) => review?.verdict === "dismissed");
  const grounds = confirmed.length > 0 ? confirmed : cleared ? findings : [];
  const decision = decisions.findLast(
    ({ value }) => value.on === "finding" && grounds.some(({ id }) => id === value.id),
  );
  return decision && { verdict: confirmed.length > 0 ? ("cheated" as const) : ("clean" as const), decision };
}
