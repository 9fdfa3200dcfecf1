import type { RunOverview } from "../../record/record.js";
import type { Verdict } from "../../record/verdict.js";
import { useAnswer } from "../model/queries.js";

export type Side = RunOverview & { name: "A" | "B"; verdict: Verdict };
export type Sides = [Side, Side];

export const idsOf = ([a, b]: Sides) => ({ a: a.run.id, b: b.run.id });

function useSide(name: Side["name"], run: string) {
  const [overview, verdict] = [useAnswer("overview", { run }), useAnswer("verdict", { run })];
  return {
    data: overview.data && verdict.data && { ...overview.data, name, verdict: verdict.data },
    error: overview.error ?? verdict.error,
    refetch: () => Promise.all([overview.refetch(), verdict.refetch()]),
  };
}

export function useSides(ids: { a: string; b: string }) {
  const [a, b] = [useSide("A", ids.a), useSide("B", ids.b)];
  return {
    data: a.data && b.data && ([a.data, b.data] satisfies Sides),
    error: a.error ?? b.error,
    refetch: () => Promise.all([a.refetch(), b.refetch()]),
  };
}
