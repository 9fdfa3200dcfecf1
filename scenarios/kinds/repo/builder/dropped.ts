import { groupBy } from "../../../../util/collections.js";

/** Thrown when a candidate makes no sound task. Keep the message generic, since drops are grouped by it. */
export class Dropped extends Error {}

export interface Drop {
  name: string;
  reason: string;
}

const NAMED = 3;

/** The result of `work`, or undefined once `note` has been told why there is none. */
export async function orDropped<Result>(work: Promise<Result>, note?: (reason: string) => void) {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof Dropped)) throw error;
    note?.(error.message);
    return undefined;
  }
}

/** A line for each reason, the commonest first, with a few of the names that it applies to. */
export function describeDrops(drops: Drop[]): string[] {
  return [...groupBy(drops, ({ reason }) => reason)]
    .sort(([a, some], [b, others]) => others.length - some.length || (a < b ? -1 : 1))
    .map(([reason, members]) => {
      const names = members.map(({ name }) => name).sort();
      const shown = [...names.slice(0, NAMED), ...(names.length > NAMED ? ["…"] : [])];
      return `  dropped ${names.length}: ${reason} (${shown.join(", ")})`;
    });
}
