import type { Store } from "../../store/store.js";
import { describeFork } from "../../trajectory/fork.js";
import { shownReader } from "../../trajectory/shown-reader.js";
import { type Paged, pageOf } from "../record/page.js";
import type { CatalogueEntry } from "../review/catalogue.js";
import { comparisonOf, relativesOf } from "./comparison.js";
import type { Position } from "./workspaces.js";

export interface Pair {
  a: string;
  b: string;
}

/** What the Compare page can ask. It keeps the last pair of runs until either changes. */
export function compareQueries(store: Store, catalogue: () => CatalogueEntry[]) {
  let last: { state: string; comparison: ReturnType<typeof comparisonOf> } | undefined;
  const readerOf = (run: string) => shownReader(store.reader(run));

  function compare({ a, b }: Pair) {
    const state = JSON.stringify([store.summary(a), store.summary(b)]);
    if (last?.state !== state) last = { state, comparison: comparisonOf(readerOf(a), readerOf(b)) };
    return last.comparison;
  }

  /** What a fork was made from, and where its replay strayed from that. */
  function lineageOf(run: string, other: string, otherName: string) {
    const { fork } = readerOf(run).run;
    if (!fork) return null;
    const isBesideParent = fork.parent === store.summary(other).id;
    const divergences = store.latest(run, "divergences")?.value ?? [];
    return {
      ...fork,
      isBesideParent,
      origin: describeFork(isBesideParent ? { ...fork, parent: otherName } : fork),
      strayed: divergences.filter(({ kind }) => kind !== "output"),
    };
  }

  return {
    relatives: ({ of }: { of: string }) =>
      relativesOf(
        store.summary(of),
        catalogue().map(({ run }) => run),
      ),
    alignment: (pair: Pair) => ({
      rows: compare(pair).turns(),
      forks: [lineageOf(pair.a, pair.b, "B"), lineageOf(pair.b, pair.a, "A")],
    }),
    differingFiles({ at, cursor, ...pair }: Pair & Paged & { at: Position }) {
      const changes = compare(pair).files(at);
      return { ...pageOf(changes, cursor), total: changes.length };
    },
    turnTexts: ({ at, ...pair }: Pair & { at: Position }) => compare(pair).texts(at),
  };
}
