/** Items by key, in the order that each key first appears. Node 20 has no `Map.groupBy`. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Compares numbers within texts by their value: `a2` comes before `a10`. */
export const inNaturalOrder = (a: string, b: string) => a.localeCompare(b, "en", { numeric: true });
