import { blame } from "./blame.js";
import { type EventQuery, eventPage } from "./events.js";
import { fileChangesBetween, nodeAt, pendingChanges, transientChanges, treeRows } from "./files.js";
import { type Paged, pageOf } from "./page.js";
import type { RunRecord } from "./record.js";

const TERMINAL_PAGE = 20_000;

interface FileAt {
  turn: number;
  path: string;
}

/** Everything that the app can ask about one run. */
export function runQueries(record: RunRecord) {
  return {
    overview: () => record.overview(),
    verdict: () => record.verdict(),
    activity: () => record.activity(),
    turn: ({ turn }: { turn: number }) => record.turn(turn),
    events: (query: EventQuery) => eventPage(record, query),
    event: ({ id }: { id: string }) => record.event(id) ?? null,
    changes({ from, to, cursor }: { from: number; to: number } & Paged) {
      const unsaved = from === to - 1 ? [...pendingChanges(record, to), ...transientChanges(record, to)] : [];
      const page = pageOf([...fileChangesBetween(record, from, to), ...unsaved], cursor);
      // Send both sides of the first diff along, since it is shown at once and this saves a round trip.
      const sides = [page.items[0]?.before, page.items[0]?.after].filter((node) => node?.type === "file");
      return { ...page, contents: sides.map(({ hash }) => ({ hash, content: record.content(hash) })) };
    },
    tree: ({ turn, open, cursor }: { turn: number; open: string[] } & Paged) =>
      pageOf(treeRows(record, turn, open), cursor),
    file: ({ turn, path }: FileAt) => nodeAt(record, turn, path) ?? null,
    content: ({ hash }: { hash: string }) => record.content(hash),
    blame: ({ turn, path }: FileAt) => blame(record, turn, path),
    terminal: ({ cursor }: Paged) => pageOf(record.terminal(), cursor, TERMINAL_PAGE),
  };
}

export type RunQueries = ReturnType<typeof runQueries>;
