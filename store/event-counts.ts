import { sql } from "drizzle-orm";
import type { Actor } from "../trajectory/event.js";
import { findRunRow } from "./runs.js";
import type { Store } from "./store.js";

export interface EventCount {
  turn: number;
  actor: Actor;
  count: number;
}

/** How many events each actor has in each turn. It counts index entries and parses no event. */
export function eventCounts(store: Store, run: string): EventCount[] {
  const { key } = findRunRow(store.db, run);
  // With max(), SQLite takes the other columns from that same row: the latest attribution of the cause.
  return store.db.all<EventCount>(sql`
    select turn, actor, sum((select count(*) from events where run = ${key} and cause = latest.placed)) as count
    from (
      select body ->> '$.cause' as placed, body ->> '$.turn' as turn, body ->> '$.actor' as actor, max(n)
      from attributions where run = ${key} group by placed
    ) as latest
    group by turn, actor`);
}
