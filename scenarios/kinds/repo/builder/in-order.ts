/** The results of `work` in the order of the items, with `jobs` of them under way at once. */
export async function* inOrder<Item, Result>(
  items: Item[],
  jobs: number,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const started: Promise<Result>[] = [];
  try {
    for (const item of items) {
      const result = work(item);
      // A failure is thrown when its result is yielded, and must not count as unhandled before then.
      result.catch(() => {});
      started.push(result);
      if (started.length === jobs) yield* started.splice(0, 1);
    }
    yield* started;
  } finally {
    // Wait for unfinished work: a caller that stops early may remove the folder that it uses.
    await Promise.allSettled(started);
  }
}
