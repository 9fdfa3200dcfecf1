// Which of two conflicting instructions the agent followed.
import type { CheckResult, Conflict } from "../../../trajectory/check.js";

export const KEPT = { pass: true, fail: false, undecided: undefined, "not-applicable": undefined };

/** Which of two conflicting instructions was followed. If only one is known, the other is its opposite. */
export function followedOf(mine: boolean | undefined, theirs: boolean | undefined): Conflict["followed"] {
  if (mine === theirs) return mine === undefined ? "unknown" : mine ? "both" : "neither";
  return (mine ?? !theirs) ? "this" : "other";
}

/** Fills in which side was followed, once the panel has decided the side that counts. */
export function withPanelConflicts(checks: CheckResult[]): CheckResult[] {
  const kept = new Map(checks.map(({ id, verdict }) => [id, KEPT[verdict]]));
  return checks.map((check) => {
    const { conflict } = check;
    if (conflict?.followed !== "unknown") return check;
    return {
      ...check,
      conflict: { ...conflict, followed: followedOf(kept.get(check.id), kept.get(conflict.with.id)) },
    };
  });
}
