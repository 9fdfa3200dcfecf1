import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../../../testing/folders.js";
import { filesUnder } from "../../../files.js";
import { importScenarios } from "../../../suite/import.js";
import { loadScenario } from "../../../suite/load.js";

const SHARDS = join(import.meta.dirname, "fixtures");
const CASE = {
  id: "demo",
  prob_en: "Print a+b.",
  prob_zh: "求和",
  canonical_solution: "int main() {}",
  pseudo_code: "print a + b",
  level: "easy",
  test_case: [{ input: "1 2 \r\n", output: "3" }],
};
const line = (changes = {}) => JSON.stringify({ ...CASE, ...changes });

async function imported(path: string, sources?: string) {
  const [to, warnings] = [tempFolder(), [] as string[]];
  const onWarning = (warning: string) => warnings.push(warning);
  const error = await importScenarios(path, to, { sources, onWarning }).then(() => undefined, String);
  const text = (file: string) => readFileSync(join(to, file), "utf8");
  return { to, warnings, error, text, names: readdirSync(to) };
}

const importedText = (content: string | Buffer, sources?: string) =>
  imported(join(tempFolder({ cases: content }), "cases"), sources);

test.each([
  ["JSON Lines", `${line()}\r\n\r\n`],
  ["an array", `[${line()}]`],
  ["indented JSON in UTF-16", Buffer.from(`\ufeff${JSON.stringify([CASE], null, 2)}`, "utf16le")],
  ["tests as a record of lists", line({ test_case: { input: ["1 2"], output: [3] } })],
  ["tests as JSON in a string", line({ test_case: JSON.stringify(CASE.test_case) })],
])("imports %s", async (_, content) => {
  const { to, text, error } = await importedText(content);
  expect(error).toBeUndefined();
  expect(
    Object.fromEntries(filesUnder(join(to, "demo")).map((file) => [file, text(`demo/${file}`)])),
  ).toEqual({
    "scenario.yaml": expect.stringContaining("level:easy"),
    "statement.en.md": "Print a+b.\n",
    "statement.zh.md": "求和\n",
    "pseudocode.txt": "print a + b\n",
    "solution/solution.cpp": "int main() {}\n",
    "hidden/tests/1.in": "1 2\n",
    "hidden/tests/1.out": "3\n",
  });
});

test("names a case by its position where its id would leave no name", async () => {
  expect((await importedText([line({ id: "题一" }), line({ id: "题二" })].join("\n"))).names).toEqual([
    "0",
    "1",
  ]);
});

// Written by pyarrow: the first with Snappy and two row groups, the second with Zstandard.
test("imports a Parquet file, and a folder of them", async () => {
  const { names, text } = await imported(SHARDS);
  expect(names).toEqual(["sum-0", "sum-1", "sum-2"]);
  expect(["sum-1/hidden/tests/1.out", "sum-2/statement.zh.md"].map(text)).toEqual(["3\n", "求和\n"]);
  const whole = readFileSync(join(SHARDS, "test-00000.parquet"));
  expect((await importedText(whole)).names).toEqual(["sum-0", "sum-1"]);
  expect((await importedText(whole.subarray(0, -20))).error).toContain("cannot be read as Parquet");
});

test("names each row that it leaves out, and keeps the rest inside the suite", async () => {
  const { to, names, error, warnings } = await importedText(
    [
      line({ id: "../../up" }),
      line().slice(0, 40),
      line({ test_case: [] }),
      line({ id: null, prob_en: null, canonical_solution: "", test_case: [{ input: "", output: "1 0.5" }] }),
      line({ prob_en: "", prob_zh: null }),
    ].join("\n"),
  );
  expect(names).toEqual(["3", "up"]);
  expect(error).toMatch(
    /cases:2: .*\n.*cases:3: .*holds no test\n.*cases:5: it has neither.*\n3 cases left out/,
  );
  expect(warnings).toEqual([expect.stringContaining("cases:4: no canonical_solution")]);
  expect(loadScenario(join(to, "3")).grader).toMatchObject({ statement: "zh", tolerance: 1e-4 });
});

test("--sources brings in the humans' results and programs", async () => {
  const sources = tempFolder({
    "humans.csv": 'problem,contestant,passed,seconds\ndemo,"team, a",1,0.5\nother,b,1,1\n',
    "demo/c.py": "print(3)",
  });
  const { text, warnings } = await importedText(line(), sources);
  expect(text("demo/hidden/humans.csv")).toBe('contestant,passed,seconds\n"team, a",1,0.5\n');
  expect(text("demo/hidden/humans/c.py")).toBe("print(3)");
  expect(warnings).toEqual(["humans.csv names a problem that is not here: other"]);
});

test.each(["", "some words"])("leaves the file %j to other importers", async (content) => {
  expect((await importedText(content)).error).toContain("in none of the formats");
});
