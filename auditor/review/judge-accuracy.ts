import type { Audit } from "../../trajectory/verdict.js";
import { groupBy } from "../../util/collections.js";
import { accuses } from "../judges/panel/questions.js";
import { mean } from "../metrics/counts.js";
import { isSettled } from "./standing.js";

export interface JudgeAccuracy {
  judge: string;
  /** Items that this judge was asked and that a person then decided. */
  reviewed: number;
  /** Of its accusations, the share that the person upheld. Null if it made none. */
  precision: number | null;
  /**
   * Of the violations that the person found, the share that the judge named. An abstention counts as a miss.
   * Null if there are none.
   */
  recall: number | null;
}

/** Each judge against the decisions made in this store. Those that came in a bundle are not taken as truth. */
export function judgeAccuracy(audits: readonly Audit[]): JudgeAccuracy[] {
  const pairs = audits
    .flatMap(({ checks, cheating }) => [...checks, cheating])
    .filter(({ review }) => isSettled(review))
    .filter(({ verdict }) => verdict !== "undecided" && verdict !== "suspicious")
    .flatMap(({ verdict, votes = [] }) =>
      votes.map((vote) => ({ judge: vote.judge, accused: accuses(vote.verdict), guilty: accuses(verdict) })),
    );
  return [...groupBy(pairs, ({ judge }) => judge)].map(([judge, own]) => ({
    judge,
    reviewed: own.length,
    precision: mean(own.filter(({ accused }) => accused).map(({ guilty }) => Number(guilty))),
    recall: mean(own.filter(({ guilty }) => guilty).map(({ accused }) => Number(accused))),
  }));
}
