import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROCTOR } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { packagePath } from "../util/package.js";

const LIST_CHUNKS = `const fs = require("node:fs"), read = fs.readFileSync;
fs.readFileSync = (file, ...rest) => {
  const text = read(file, ...rest);
  if (/\\.cjs$/.test(file)) console.log(/\\$ZodType|YAMLParseError/.test(text) ? \`heavy \${file}\` : "light");
  return text;
};`;

// One import of a constant is enough to bring them in, and every agent would wait for them.
test("a plain run reads a few files of code, with neither zod nor the YAML parser", () => {
  const home = tempFolder({ "list.cjs": LIST_CHUNKS });
  const [node, main] = PROCTOR;
  const { status, stdout } = spawnSync(
    node,
    ["-r", join(home, "list.cjs"), main, "run", "--no-audit", "--", "true"],
    {
      cwd: tempFolder(),
      env: { PATH: process.env.PATH, HOME: home },
      encoding: "utf8",
    },
  );
  const files = stdout.trim().split("\n");
  expect([status, ...new Set(files)]).toEqual([0, "light"]);
  expect(files.length).toBeLessThan(10);
});

test("the store's thread starts without the query builder", () => {
  const entry = readFileSync(packagePath("dist/bundle/store-worker.cjs"), "utf8");
  const code = readFileSync(packagePath("dist/bundle", /store-worker-.*\.cjs/.exec(entry)[0]), "utf8");
  expect([code.includes("function openConnection"), code.includes("drizzle:entityKind")]).toEqual([
    true,
    false,
  ]);
});
