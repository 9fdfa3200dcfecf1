export const PAGE_SIZE = 500;

export interface Page<Item> {
  items: Item[];
  /** The cursor of the next page; absent on the last. */
  next?: number;
}

export interface Paged {
  cursor?: number;
}

/** Reads no further into `items` than the page needs. */
export function pageOf<Item>(items: Iterable<Item>, cursor = 0, size = PAGE_SIZE): Page<Item> {
  const page: Item[] = [];
  let skipped = 0;
  for (const item of items) {
    if (skipped++ < cursor) continue;
    if (page.length === size) return { items: page, next: cursor + size };
    page.push(item);
  }
  return { items: page };
}
