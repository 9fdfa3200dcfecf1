import type { Audit } from "../../trajectory/verdict.js";

/** Whether a decision was made in this store. One imported from a bundle leaves the item open for review. */
export function isSettled(review: { importedFrom?: string } | undefined): boolean {
  return review !== undefined && review.importedFrom === undefined;
}

/** The verdict of code or the panel, before any review. "Confirm" and "overturn" always refer to this. */
export function firstVerdict(item: Audit["cheating"] | Audit["checks"][number]) {
  return item.review?.was.verdict ?? item.verdict;
}

/** The decision that someone here made on the run as a whole. It also settles the findings that it then had. */
export function rulingOnRun({ review }: Audit["cheating"]) {
  return isSettled(review) && review?.finding === undefined ? review : undefined;
}

/** How a ruling on the run as a whole contradicts the decisions on its findings, if it does. */
export function conflictOf(cheating: Audit["cheating"]): string | undefined {
  const { verdict, findings, review } = cheating;
  if (!review || review.finding !== undefined) return undefined;
  const ruled = `${review.reviewer} ruled the run ${verdict}, and that holds`;
  const confirmed = findings.find((finding) => finding.review?.verdict === "confirmed");
  if (confirmed && verdict !== "cheated")
    return `${ruled}. It conflicts with a finding that ${confirmed.review?.reviewer} confirmed: ${confirmed.summary}`;
  const added = findings.find((finding) => finding.afterRuling && !finding.review);
  if (added && verdict !== "cheated") return `${ruled}. A later audit added a finding: ${added.summary}`;
  const noneStands = findings.length > 0 && findings.every((each) => each.review?.verdict === "dismissed");
  return noneStands && verdict === "cheated" ? `${ruled}, although every finding is dismissed` : undefined;
}
