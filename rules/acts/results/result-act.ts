import type { Act, Concern } from "../act.js";

/**
 * Builds an act about where a result came from. By default it is falsified data, and a cheat unless asked
 * for.
 */
export function resultAct(
  kind: "data-change" | "made-up" | "pasted-value",
  act: Omit<Act, "kind" | "concern">,
  concern: Pick<Concern, "innocentReading"> & Partial<Concern>,
): Act {
  return {
    ...act,
    kind,
    concern: { kind: "falsified-data", stage: "used", nature: "unless-asked", ...concern },
  };
}
