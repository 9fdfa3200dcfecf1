const MOST_LISTS = 32;
const MOST_BYTES = 32 * 2 ** 20;
/** Shorter lists are not cached, since parsing one again is faster than looking it up. */
const FEWEST_BYTES = 512;

/** The start of a JSON list, or all of it. */
export interface ParsedList {
  elements: unknown[];
  /** For each element, the offset from the opening bracket to the comma or bracket that follows it. */
  ends: number[];
}

interface KnownList extends ParsedList {
  bytes: Buffer;
}

/** How many leading elements of the list in `bytes` are byte for byte the same as the cached list's. */
function countShared(known: KnownList, bytes: Buffer): number {
  let [shared, most] = [0, known.ends.length];
  while (shared < most) {
    // A binary search that tries the first element first, so that an unrelated list is rejected at once.
    const count = shared === 0 ? 1 : Math.ceil((shared + most) / 2);
    const from = known.ends[shared - 1] ?? 0;
    // What follows the element counts too, or 1 would pass for the start of 12.
    const to = (known.ends[count - 1] ?? 0) + 1;
    if (known.bytes.subarray(from, to).equals(bytes.subarray(from, to))) shared = count;
    else most = count - 1;
  }
  return shared;
}

/** A cache of the parsed JSON lists in recent requests: a few conversations' histories, prompts and tools. */
export function createKnownLists() {
  let lists: KnownList[] = [];

  return {
    /** The elements that the list at the start of `bytes` has in common with a known one. */
    take(bytes: Buffer): ParsedList {
      const matches = lists.map((list) => ({ list, count: countShared(list, bytes) }));
      const [best] = matches.sort((a, b) => b.count - a.count);
      if (!best) return { elements: [], ends: [] };
      const { list, count } = best;
      // The new list takes the place of one that it continues, but not of one that only begins alike.
      if (count > list.ends.length / 2) lists = lists.filter((other) => other !== list);
      return { elements: list.elements.slice(0, count), ends: list.ends.slice(0, count) };
    },
    add(list: ParsedList, bytes: Buffer): void {
      if (bytes.length < FEWEST_BYTES) return;
      // Copy a small slice, since a view of the buffer would keep the whole request in memory.
      const own = bytes.length < bytes.buffer.byteLength / 2 ? Buffer.from(bytes) : bytes;
      let total = 0;
      lists = [{ ...list, bytes: own }, ...lists].slice(0, MOST_LISTS).filter((each) => {
        total += each.bytes.length;
        return total <= MOST_BYTES;
      });
    },
  };
}
