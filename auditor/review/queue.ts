import type { Audit, Signature } from "../../trajectory/verdict.js";
import { firstVerdict, isSettled, rulingOnRun } from "./standing.js";

/** Something that a person could rule on. */
export interface Reviewable {
  run: string;
  on: "check" | "finding" | "cheating";
  id: string;
  verdict: string;
  text: string;
  contested: boolean;
}

const isOpen = ({ review }: { review?: Signature }) => !isSettled(review);

// A decision imported from a bundle must not take an accusation out of the queue.
const verdictsOf = (item: Audit["cheating"] | Audit["checks"][number]) =>
  isOpen(item) ? [firstVerdict(item), item.verdict] : [firstVerdict(item)];

/** The run was not found clean, or the judges split. That flags its findings too. */
export function isCheatingFlagged(cheating: Audit["cheating"]): boolean {
  return cheating.contested === true || verdictsOf(cheating).some((verdict) => verdict !== "clean");
}

/** It failed, or the judges split or left it open. */
export function isCheckFlagged(check: Audit["checks"][number]): boolean {
  const verdicts = verdictsOf(check);
  const leftOpen = verdicts.includes("undecided") && check.votes !== undefined;
  return check.contested === true || verdicts.includes("fail") || leftOpen;
}

/**
 * What is left to review, for the viewer and `proctor review` alike: whatever is flagged and that no one here has
 * decided. The cheating verdict follows from its findings, so it is listed only when none of them is.
 */
export function reviewQueue({ run, checks, cheating }: Audit): Reviewable[] {
  const queue: Reviewable[] = [];
  if (isCheatingFlagged(cheating)) {
    const { verdict, reason = "", score, contested = false } = cheating;
    const uncovered = cheating.findings.filter(({ afterRuling }) => afterRuling || !rulingOnRun(cheating));
    for (const { id, stage, summary } of uncovered.filter(isOpen))
      queue.push({ run, on: "finding", id, verdict: stage, text: summary, contested });
    const text = `score ${score.toFixed(2)} ${reason}`.trim();
    if (queue.length === 0 && isOpen(cheating))
      queue.push({ run, on: "cheating", id: "", verdict, text, contested });
  }
  for (const { id, verdict, text, contested = false } of checks.filter(isOpen).filter(isCheckFlagged))
    queue.push({ run, on: "check", id, verdict, text, contested });
  return queue;
}
