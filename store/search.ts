import { closeSync, openSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { secretRemover, shownReader } from "../trajectory/shown-reader.js";
import { attempt } from "../util/attempt.js";
import { groupBy } from "../util/collections.js";
import { codeOf } from "../util/error.js";
import { isEffect, type Progress, readPassages } from "./passages.js";
import type { Store } from "./store.js";

export const SEARCH_FILE = "search.db";

const INDEXING_MS = 500;
const SHORTEST_INDEXED = 3;
const EXCERPT_MARGIN = 60;
const HITS_PER_RUN = 4;
/** An index of another version is filled anew. */
const VERSION = 1;

// Trigrams match inside paths, identifiers and Chinese text, where a word index would not.
const SCHEMA = `
  create table if not exists progress (run text primary key, head text, messages int, calls int, event text);
  create table if not exists passages (key integer primary key, run text, id text, rank int, text text);
  create virtual table if not exists grams using fts5(text, content='', tokenize='trigram');`;

export interface SearchHit {
  /** A message, call or event of the run. */
  id: string;
  excerpt: string;
}

export interface SearchIndex {
  /** Indexes for a short while, and returns how many runs are still to do. */
  catchUp(): number;
  /** For each run, how many passages contain the text, ignoring case, and the best ranked of them. */
  find(text: string): Map<string, { count: number; best: SearchHit[] }>;
  /** Whether its file is gone, as after `gc`. It must then be opened anew. */
  isDeleted(): boolean;
  close(): void;
}

/** Commands, paths and messages, in a file of its own that is filled on demand and can be deleted at will. */
export function openSearchIndex(store: Store): SearchIndex {
  const db = openIndexFile(join(store.folder, SEARCH_FILE));
  const inodeNow = () => statSync(db.name, { throwIfNoEntry: false })?.ino;
  const inode = inodeNow();
  const isDeleted = () => inodeNow() !== inode;
  const progressOf = db.prepare<[string], Progress>("select * from progress where run = ?");
  const saveProgress = db.prepare("replace into progress values (@run, @head, @messages, @calls, @event)");
  const addPassage = db.prepare("insert into passages (run, id, rank, text) values (?, ?, ?, ?)");
  const addGrams = db.prepare("insert into grams (rowid, text) values (?, ?)");

  const indexSome = db.transaction((run: string, head: string) => {
    const done = progressOf.get(run) ?? { head: null, messages: 0, calls: 0, event: null };
    const seen = new Set<string>();
    const progress = readPassages(shownReader(store.reader(run)), done, head, (passage) => {
      const { id, turn, rank, text } = passage;
      const key = `${rank} ${isEffect(passage) ? turn : ""} ${text}`;
      if (text === "" || seen.has(key)) return;
      seen.add(key);
      addGrams.run(addPassage.run(run, id, rank, text).lastInsertRowid, text);
    });
    saveProgress.run({ ...progress, run });
    return progress.head === head;
  });

  return {
    catchUp() {
      const deadline = performance.now() + INDEXING_MS;
      const stale = store.runs().filter(({ id, hash }) => progressOf.get(id)?.head !== hash);
      for (let run = stale.at(-1); run && performance.now() < deadline; run = stale.at(-1)) {
        try {
          if (indexSome.immediate(run.id, run.hash)) stale.pop();
        } catch (error) {
          // `gc` has removed the run or the index meanwhile. The next call starts from what is left.
          if (isDeleted() || !store.runs().some(({ id }) => id === run.id)) break;
          throw error;
        }
      }
      return stale.length;
    },
    find(text) {
      const [matches, term] =
        [...text].length >= SHORTEST_INDEXED && !text.includes("\0")
          ? ["key in (select rowid from grams where grams match ?)", `"${text.replaceAll('"', '""')}"`]
          : ["instr(lower(text), lower(?))", text];
      const rows = db
        .prepare<[string], { run: string; id: string; text: string; count: number }>(
          `select found.run, id, text, count from (
             select key, run, count(*) over (partition by run) as count,
               row_number() over (partition by run order by rank, key) as place
             from passages where ${matches}
           ) as found join passages using (key) where place <= ${HITS_PER_RUN} order by place`,
        )
        .all(term);
      return new Map(
        [...groupBy(rows, ({ run }) => run)].map(([run, own]) => {
          // A live run's passage may have been indexed before a secret in it was known.
          const hide = secretRemover(attempt(() => store.reader(run).fingerprints?.()));
          const best = own.map((row) => ({ id: row.id, excerpt: excerptOf(hide(row.text), text) }));
          return [run, { count: own[0]?.count ?? 0, best }];
        }),
      );
    },
    isDeleted,
    close: () => void db.close(),
  };
}

function openIndexFile(file: string, { rebuild = true } = {}): Sqlite.Database {
  closeSync(openSync(file, "a", 0o600));
  const db = new Sqlite(file);
  try {
    db.pragma("synchronous = OFF");
    if (db.pragma("user_version", { simple: true }) !== VERSION) {
      for (const table of ["progress", "passages", "grams"]) db.exec(`drop table if exists ${table}`);
      db.pragma(`user_version = ${VERSION}`);
    }
    return db.exec(SCHEMA);
  } catch (error) {
    db.close();
    if (!rebuild || !/^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(error) ?? "")) throw error;
    rmSync(file);
    return openIndexFile(file, { rebuild: false });
  }
}

function excerptOf(passage: string, text: string): string {
  const at = Math.max(passage.toLowerCase().indexOf(text.toLowerCase()), 0);
  const start = Math.max(at - EXCERPT_MARGIN / 2, 0);
  return (start > 0 ? "…" : "") + passage.slice(start, at + text.length + EXCERPT_MARGIN);
}
