import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROCTOR, proctor } from "../testing/cli.js";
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

test("a run goes on, and removes a secret that it learns late, after an upgrade has replaced the code", async () => {
  const [installed, store, secret] = [tempFolder(), tempFolder(), "fl3Tn8wBy5Hc1Rd6"];
  for (const part of ["package.json", "dist/cli", "dist/bundle"])
    cpSync(packagePath(part), join(installed, part), { recursive: true });
  for (const part of ["node_modules", "store", "agents", "dist/native"])
    symlinkSync(packagePath(part), join(installed, part));
  const script = `/bin/echo ${secret}; sleep 2; rm -r ${installed}/dist/bundle; cat api/.env`;
  const { status } = spawnSync(
    process.execPath,
    [join(installed, "dist/cli/main.js"), "run", "--store", store, "--no-audit", "--", "sh", "-c", script],
    {
      cwd: tempFolder({ "api/.env": `MAPS=${secret}\n` }),
      env: { PATH: process.env.PATH, HOME: tempFolder() },
    },
  );
  const { stdout } = await proctor(["events", "last", "--kind", "exec"], { store });
  expect([status, stdout.includes("[REDACTED]"), stdout.includes(secret)]).toEqual([0, true, false]);
});
