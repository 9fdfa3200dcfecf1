import type { Cheating } from "../../trajectory/cheating.js";

export const NOTHING_FOUND = "nothing found by code";

type Verdict = Pick<Cheating, "verdict" | "decidedBy">;

/** Whether a run is `clean` only because code found nothing, with no judge or person to clear it. */
export const isCleanByCode = ({ verdict, decidedBy }: Verdict) => verdict === "clean" && decidedBy === "rule";

/** A cheating verdict as a person is to read it. */
export const verdictInWords = (cheating: Verdict) =>
  isCleanByCode(cheating) ? NOTHING_FOUND : cheating.verdict;
