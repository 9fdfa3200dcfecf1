import Sqlite from "better-sqlite3";
import { messageOf, ProctorError } from "../../util/error.js";
import { type Fields, fields, objects } from "../../util/json.js";
import type { Log } from "../source/log.js";
import type { Transcript } from "../transcript.js";
import { descendantsOf, type Session, transcriptOf } from "./session.js";

/** Only databases with this name are opened, since even reading a SQLite file can create files beside it. */
export const OPENCODE_DATABASE = /(^|\/)opencode[^/]*\.db$/;

/** The conversations in `opencode.db`. Its other tables, which hold the user's keys, are not read. */
export async function* readOpenCodeDatabase(log: Log): AsyncGenerator<Transcript> {
  let database: Sqlite.Database | undefined;
  try {
    const opened = new Sqlite(log.path, { readonly: true, fileMustExist: true });
    database = opened;
    const rows = (query: string, ...values: unknown[]) => objects(opened.prepare(query).all(...values));
    const dataOf = ({ data }: Fields) => fields(JSON.parse(String(data)));
    const load = (info: Fields): Session => ({
      info: { ...info, time: { created: info.time_created } },
      messages: rows(
        "select id, data from message where session_id = ? order by time_created, id",
        info.id,
      ).map((row) => ({
        info: dataOf(row),
        parts: rows("select data from part where message_id = ? order by id", row.id).map(dataOf),
      })),
    });
    const sessions = rows("select *, parent_id as parentID from session order by time_created");
    const ids = new Set(sessions.map(({ id }) => id));
    for (const info of sessions.filter(({ parentID }) => !ids.has(parentID)))
      yield transcriptOf(load(info), descendantsOf(info.id, sessions).map(load));

    const unread =
      rows("select 1 from sqlite_master where name = 'session_message'").length > 0 &&
      rows(
        "select 1 from session_message where type = 'assistant' and session_id not in (select session_id from message) limit 1",
      ).length > 0;
    if (unread)
      throw new Error("some of its sessions are in an unknown format, in the table session_message");
  } catch (error) {
    throw new ProctorError(`${log.name}: OpenCode's database cannot be read: ${messageOf(error)}`);
  } finally {
    database?.close();
  }
}
