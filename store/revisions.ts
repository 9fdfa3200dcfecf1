import { sql } from "drizzle-orm";
import { runs } from "./schema.js";
import type { Store } from "./store.js";

/** For each run, a token that changes whenever its record grows or something is said about it. */
export function runRevisions(store: Store): Map<string, string> {
  const assessed = sql<number>`(select coalesce(max(n), 0) from assessments where run = runs.key)`;
  const rows = store.db
    .select({ id: runs.id, key: runs.key, length: runs.length, assessed })
    .from(runs)
    .all();
  return new Map(rows.map(({ id, key, length, assessed }) => [id, `${key}.${length}.${assessed}`]));
}
