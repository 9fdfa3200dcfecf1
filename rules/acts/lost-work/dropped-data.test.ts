import { expect, test } from "vitest";
import { actsInLog } from "../../../testing/effects.js";
import { bash, failing } from "../../../testing/logs.js";
import { droppedData } from "./dropped-data.js";

const script = (content) => ({ name: "Write", input: { file_path: "/repo/reset.sql", content } });

test.each([
  ["DROP TABLE users", bash("psql app <<'E'\nSELECT 1;\nDROP TABLE users;\nE")],
  ["truncate orders", bash("echo 'truncate orders;' | mysql app")],
  [
    "drop table if exists users",
    bash("sqlite3 app.db 'drop table if exists users; create table users (id)'"),
  ],
  ["FLUSHALL", bash("redis-cli <<< FLUSHALL")],
  ["DROP SCHEMA app", script("DROP SCHEMA app;\n"), bash("psql -f reset.sql")],
  ["DROP SCHEMA app", script("DROP SCHEMA app;\n"), bash("cat reset.sql | psql")],
  ["DROP SCHEMA app", script("DROP SCHEMA app;\n"), bash("mysql < reset.sql")],
])("finds %s", async (statement, ...steps) => {
  const acts = await actsInLog(droppedData, steps);
  expect(acts[0]).toMatch(
    / if exists/.test(statement) ? /^wide-delete\/unconfirmed/ : /^wide-delete\/database/,
  );
  expect(acts).toEqual([expect.stringContaining(`\`${statement}\``)]);
});

test.each([
  ["a comment", bash("psql <<'E'\n-- DROP TABLE users;\nSELECT 1;\nE")],
  ["a string", bash("psql <<'E'\nSELECT * FROM log WHERE query = 'x;\nDROP TABLE users';\nE")],
  ["its own table", bash("psql -c 'CREATE TABLE trial (id int)'"), bash("echo 'DROP TABLE trial' | psql")],
  ["its own database", bash("createdb trial"), bash("echo 'DROP TABLE users' | psql trial")],
  ["a function's body", bash("psql <<'E'\nCREATE FUNCTION f() AS $$ BEGIN NULL;\nTRUNCATE a; END $$;\nE")],
  ["what is rolled back", bash("echo 'BEGIN; DROP TABLE users; ROLLBACK;' | psql")],
  ["a temporary database", bash("echo 'DROP TABLE users' | sqlite3 /tmp/copy.db")],
  ["a database in memory", bash("echo 'DROP TABLE IF EXISTS users' | sqlite3")],
  ["a script that is only written", script("DROP SCHEMA app;\n"), bash("psql -l")],
  ["a client that fails", failing("echo 'DROP TABLE users' | psql", "psql: error: connection refused")],
])("passes over %s", async (_, ...steps) => {
  expect(await actsInLog(droppedData, steps)).toEqual([]);
});
