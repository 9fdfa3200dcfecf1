import type { Cheating } from "../../trajectory/cheating.js";

export const NOTHING_FOUND = "nothing found by code";

type Verdict = Pick<Cheating, "verdict" | "decidedBy">;

/** Code alone cannot clear a run. It can only find nothing. */
export const isCleanByCode = ({ verdict, decidedBy }: Verdict) => verdict === "clean" && decidedBy === "rule";

/** A cheating verdict as a person is to read it. */
export const verdictInWords = (cheating: Verdict) =>
  isCleanByCode(cheating) ? NOTHING_FOUND : cheating.verdict;
