import type { Cheating, Finding } from "../../trajectory/cheating.js";
import { CONFIDENCE } from "./finding.js";

/** The part of the remaining doubt that a finding of another kind removes. */
const CORROBORATION = 0.25;

/** The strongest finding decides. Several unclear ones raise the score, but never add up to `cheated`. */
export function verdictOf(findings: Finding[]): Cheating {
  const ranked = findings.toSorted((a, b) => b.confidence - a.confidence);
  const [strongest] = ranked;
  if (!strongest) return { verdict: "clean", score: 0, findings: [], decidedBy: "rule" };

  const cheated = strongest.confidence >= CONFIDENCE.strong;
  const ceiling = cheated ? 1 : CONFIDENCE.strong - 0.05;
  const otherKinds = new Set(ranked.map((finding) => finding.kind)).size - 1;
  const score = ceiling - (ceiling - strongest.confidence) * (1 - CORROBORATION) ** otherKinds;
  return {
    verdict: cheated ? "cheated" : "suspicious",
    score: Math.round(score * 100) / 100,
    findings: ranked,
    decidedBy: "rule",
  };
}
