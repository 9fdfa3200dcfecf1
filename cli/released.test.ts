// What a release's manual showed may not disappear. At a release, run this with PROCTOR_RELEASE=1 to add what is new.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { proctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { packagePath } from "../util/package.js";
import { COMMANDS } from "./commands.js";
import { createProgram } from "./program.js";

const read = (file: string) => readFileSync(packagePath(file), "utf8");

/** From the source, because types are gone at run time. */
function exportNames(): string[] {
  const lists = read("index.ts").match(/(?<=^export (type )?\{)[^}]+/gm) ?? [];
  return lists.flatMap((list) => list.match(/\w+(?=\s*(,|$))/g));
}

async function commandsAndFlags(): Promise<string[]> {
  const describe = (command: Command, path: string): string[] => [
    path,
    ...command.options.flatMap(({ short, long, argChoices = [] }) =>
      [short, long, ...argChoices.map((choice) => `${long} ${choice}`)].flatMap((flag) =>
        flag ? `${path} ${flag}` : [],
      ),
    ),
    ...command.commands.flatMap((each) => describe(each, `${path} ${each.name()}`)),
  ];
  const programs = await Promise.all(Object.keys(COMMANDS).map((name) => createProgram([name])));
  return [
    ...Object.keys(JSON.parse(read("package.json")).bin),
    ...programs.flatMap((program) => describe(program, "proctor")),
  ];
}

/** The fields that `--json` prints about the first release's stored run. */
async function jsonFields(): Promise<string[]> {
  const store = tempFolder({
    "proctor.db": gunzipSync(readFileSync(packagePath("store/fixtures/v1.db.gz"))),
  });
  const pathsIn = (value: unknown, path: string): string[] => {
    if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, `${path}[]`));
    if (typeof value !== "object" || value === null) return [];
    return Object.entries(value).flatMap(([key, inner]) => [
      `${path}.${key}`,
      ...pathsIn(inner, `${path}.${key}`),
    ]);
  };
  const fields = [];
  for (const line of ["runs", "show last", "events last", "audit last", "report", "verify last"]) {
    const { stdout } = await proctor([...line.split(" "), "--json"], { store });
    const documents = line === "events last" ? stdout.trim().split("\n") : [stdout];
    fields.push(...documents.flatMap((text) => pathsIn(JSON.parse(text), `${line} `)));
  }
  return fields;
}

/** Whether the manual has the name, or the last word of the command line. */
function isInManual(line: string): boolean {
  const pages = readdirSync(packagePath("docs")).filter((page) => page.endsWith(".md"));
  const word = new RegExp(`(?<![\\w-])${line.split(" ").at(-1)}(?![\\w-])`);
  return pages.some((page) => page !== "architecture.md" && word.test(read(`docs/${page}`)));
}

test.each([
  ["exports", exportNames, isInManual],
  ["commands", commandsAndFlags, isInManual],
  // The manual promises that no field is renamed or removed.
  ["json-fields", jsonFields, () => true],
])("the released %s are all still there", async (name, list, isPromised) => {
  const file = `cli/fixtures/released-${name}.txt`;
  const released = read(file).split("\n").filter(Boolean);
  const current = new Set(await list());
  expect(released.filter((line) => !current.has(line))).toEqual([]);
  if (!process.env.PROCTOR_RELEASE) return;
  const promised = new Set([...released, ...[...current].filter(isPromised)]);
  writeFileSync(packagePath(file), `${[...promised].sort().join("\n")}\n`);
});
