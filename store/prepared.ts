import type { Connection, Database } from "./database.js";

/**
 * Gives a function that prepares a statement once for each database and each variant of it. Building a query
 * takes several times as long as running it.
 */
export function preparedOnce<
  Variant extends (string | number | undefined)[],
  Statement,
  Db extends Connection = Database,
>(prepare: (db: Db, ...variant: Variant) => Statement): (db: Db, ...variant: Variant) => Statement {
  const byDatabase = new WeakMap<Db, Map<string, Statement>>();
  return (db, ...variant) => {
    const key = variant.join();
    const known = byDatabase.get(db)?.get(key);
    if (known) return known;
    const statement = prepare(db, ...variant);
    byDatabase.set(db, (byDatabase.get(db) ?? new Map<string, Statement>()).set(key, statement));
    return statement;
  };
}
