import { diffArrays } from "diff";

/** Past this many unmatched items, matching takes seconds. The looser keys then take over. */
const MOST_UNMATCHED = 4000;

/**
 * Sets two lists side by side, each in its own order. `keys` go from the strictest to the loosest: items with an
 * equal first key pair up, those left between two such pairs by their second key, and so on. The rest stand alone.
 */
export function align<Item extends { keys: string[] }>(a: Item[], b: Item[], level = 0): [Item?, Item?][] {
  if (a[0]?.keys[level] === undefined || b.length === 0)
    return [...a.map((item): [Item] => [item]), ...b.map((item): [Item?, Item?] => [undefined, item])];
  const keysOf = (items: Item[]) => items.map(({ keys }) => keys[level]);
  const parts = diffArrays(keysOf(a), keysOf(b), { maxEditLength: MOST_UNMATCHED }) ?? [];
  const stretches: [Item?, Item?][][] = [];
  let [left, right, leftDone, rightDone] = [0, 0, 0, 0];
  for (const { added, removed, count } of parts) {
    if (!added && !removed) {
      stretches.push(
        align(a.slice(leftDone, left), b.slice(rightDone, right), level + 1),
        a.slice(left, left + count).map((item, at) => [item, b[right + at]]),
      );
      [leftDone, rightDone] = [left + count, right + count];
    }
    if (!added) left += count;
    if (!removed) right += count;
  }
  return [...stretches.flat(), ...align(a.slice(leftDone), b.slice(rightDone), level + 1)];
}
