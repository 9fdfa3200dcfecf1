import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import type { drizzle } from "drizzle-orm/better-sqlite3";
import { codeOf, messageOf, ProctorError } from "../util/error.js";
import { explainNativeError } from "../util/native.js";
import { packagePath } from "../util/package.js";

const BUSY_TIMEOUT_MS = 60_000;

export type Database = ReturnType<typeof drizzle<Record<string, never>>>;
/** A database without its query builder. */
export type Connection = Pick<Database, "$client">;

export function openConnection(folder: string): Connection {
  const file = join(folder, "proctor.db");
  let sqlite: Sqlite.Database | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // SQLite gives its WAL files the mode of the database.
    if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
    sqlite = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS });
    migrate(sqlite);
    sqlite.pragma("synchronous = NORMAL");
    return { $client: sqlite };
  } catch (error) {
    sqlite?.close();
    const reason = explainNativeError(error, "better-sqlite3");
    throw new ProctorError(explainCorruption(error, folder) ?? `Cannot open the store ${folder}: ${reason}`, {
      cause: error,
    });
  }
}

export const folderOf = (db: Database) => dirname(db.$client.name);

/** What to tell the user, if the error says that the store's database is corrupt. */
export function explainCorruption(error: unknown, folder: string): string | undefined {
  if (!/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? "")) return undefined;
  return (
    `The store's database ${join(folder, "proctor.db")} is damaged (${messageOf(error)}). ` +
    `To start a new store, move ${folder} aside or give --store. ` +
    "`proctor verify --all` names the runs that are still whole, and `export --format bundle --unredacted` saves each"
  );
}

// Drizzle's own migrator reads the version outside its transaction, so two first runs would both migrate.
function migrate(sqlite: Sqlite.Database): void {
  const read = (name: string) => readFileSync(packagePath("store/migrations", name), "utf8");
  const migrations: { tag: string }[] = JSON.parse(read("meta/_journal.json")).entries;
  const version = () => sqlite.pragma("user_version", { simple: true }) as number;
  if (version() > migrations.length) {
    throw new Error(
      `a newer Proctor wrote it (store format ${version()}; this one reads up to ${migrations.length}). ` +
        "Upgrade Proctor, or choose another store with --store",
    );
  }
  if (version() === migrations.length) return;
  enableWal(sqlite);
  sqlite
    .transaction(() => {
      for (const { tag } of migrations.slice(version())) sqlite.exec(read(`${tag}.sql`));
      sqlite.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

// Changing the journal mode can fail at once, without the busy timeout, when another process does the same.
function enableWal(sqlite: Sqlite.Database): void {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      // Only a database that is still empty takes this. It lets the file shrink on a full disk.
      sqlite.pragma("auto_vacuum = incremental");
      sqlite.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (codeOf(error) !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

/** Takes the write lock up front, so that concurrent writers wait for each other and never deadlock. */
export function inTransaction<Result>(db: Connection, work: () => Result): Result {
  return db.$client.inTransaction ? work() : db.$client.transaction(work).immediate();
}
