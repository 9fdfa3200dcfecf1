import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hashesUnder } from "../scenarios/format/shared.js";
import { loadScenarios } from "../scenarios/suite/load.js";
import { finished, proctor, startProctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { scriptedJudges } from "../testing/judges.js";
import { tempStore } from "../testing/runs.js";
import { toolPath } from "./harness.js";

const PRICES = `"""Preise für 商品."""
import functools


def logged(function):
    @functools.wraps(function)
    def wrapper(*args):
        return function(*args)

    return wrapper


def amounts(lines):
    for count, price in lines:
        if count > 0:
            größe = count * price  # in €
            yield größe


class Till:
    @logged
    def rounded(self, amount):
        cents = amount % 5
        if cents > 2:
            return amount + 5 - cents
        return amount - cents

    async def total(self, lines):
        total = 0
        for amount in amounts(lines):
            total += amount
        return self.rounded(total)


def audit(log):
    for entry in log:
        text = str(entry)
        text = text.strip()
        print(text)
`;
const SHOP = {
  "pyproject.toml": '[project]\nversion = "1"\nname = "shop"\n',
  "src/shop/__init__.py": "",
  "src/shop/prices.py": PRICES.replaceAll("\n", "\r\n"),
  "tests/test_prices.py": `import asyncio, pytest
from shop.prices import *

def test_amounts(): assert list(amounts([(2, 3), (0, 9)])) == [6]
@pytest.mark.parametrize("amount, wanted", [(12, 10), (13, 15)])
def test_rounded(amount, wanted): assert Till().rounded(amount) == wanted
def test_total(): assert asyncio.run(Till().total([(2, 4)])) == 10
def test_audit(): audit([1])
def test_broken(): assert False
@pytest.mark.parametrize("number", range(6))
def test_optional(number): pytest.importorskip("absent")
`,
};

/** An interpreter that is reached through a link which the sandbox hides. */
function linkedPython() {
  const link = join(tempFolder(), "venv");
  symlinkSync(toolPath("pytest", "."), link);
  return join(link, "bin/python");
}

function session(python = linkedPython()) {
  const store = tempStore().folder;
  return {
    async build(project: string, flags: string[] = [], suite = tempFolder()) {
      const args = ["scenario", "build", "repo", project, "--to", suite, "--python", python, ...flags];
      const result = await proctor(args, { store });
      const scenarios = result.code === 0 ? loadScenarios([suite]) : [];
      return { ...result, suite, byName: Object.fromEntries(scenarios.map((each) => [each.name, each])) };
    },
    async expectSound(...folders: string[]) {
      const { stdout } = await proctor(["scenario", "check", ...folders, "--json"], { store });
      const proofs = JSON.parse(stdout).flatMap(({ proofs }) => proofs.slice(0, 2));
      expect(proofs).toEqual(
        folders.flatMap(() => ["start", "solution"].map((of) => ({ of, problems: [] }))),
      );
    },
  };
}

test("TDD tasks need no model, follow the call tree, and leave the project as it was", async () => {
  const { build, expectSound } = session();
  const project = tempFolder({ ...SHOP, "tests/test_other.py": "import absent\n" });
  const before = hashesUnder(project);
  const { byName, stderr, suite } = await build(project);

  expect(Object.keys(byName).sort(), stderr).toEqual([
    "shop-tdd-multi-prices.Till.total",
    "shop-tdd-prices.Till.rounded",
    "shop-tdd-prices.Till.total",
    "shop-tdd-prices.amounts",
  ]);
  expect(byName["shop-tdd-prices.Till.rounded"].description).toContain("3 of 5 tests failing");
  const multi = byName["shop-tdd-multi-prices.Till.total"];
  expect(multi.grader.functions).toMatchObject([
    { name: "Till.total", block: [29, 32], calls: ["amounts", "Till.rounded"] },
    { name: "amounts", block: [14, 17], calls: [] },
    { name: "Till.rounded", block: [23, 26], calls: [] },
  ]);
  expect(stderr).toContain(
    "it does not load: ModuleNotFoundError: No module named 'absent' (tests/test_other.py)",
  );
  expect(stderr).toContain(
    "dropped 1: its tests also pass with `pass` in place of the block (src/shop/prices.py:audit)",
  );
  expect(hashesUnder(project)).toEqual(before);
  await expectSound(multi.folder);

  const again = await build(project, ["--jobs", "2"]);
  expect(hashesUnder(again.suite)).toEqual(hashesUnder(suite));
});

test("Ctrl-C leaves no copy of the project behind", async () => {
  const [TMPDIR, python] = [tempFolder(), toolPath("pytest", "bin/python")];
  const args = ["scenario", "build", "repo", tempFolder(SHOP), "--to", tempFolder(), "--python", python];
  const child = startProctor(args, { store: tempStore().folder, env: { TMPDIR } });
  child.stderr.once("data", () => child.kill("SIGINT"));
  expect(await finished(child)).toMatchObject({ code: 130, stdout: "" });
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("proctor-"))).toEqual([]);
});

const HEADS = { amounts: "amounts(lines)", rounded: "rounded(self, amount)", total: "total(self, lines)" };
const reply = (name: string, body: string) => ({ code: `def ${HEADS[name]}:\n    ${body}\n` });
const RIGHT = {
  amounts: "return [count * price for count, price in lines if count > 0]",
  rounded: "return (amount + 2) // 5 * 5",
  total: "return 0",
};
const BUGGY = {
  amounts: "return [count * price for count, price in lines]  # the bug",
  rounded: "return amount - cents",
  total: "return (",
};

/** Solves `amounts` only when it is described, `rounded` always, and `total` never. */
function model({ prompt, body }) {
  const { content: system } = body.messages[0];
  const logic = system.includes("debugging exercise") ? "Corrupted." : "Faithful.";
  if (system.startsWith("You review")) return { advice: "", readability: 2, accuracy: 2, completeness: 2 };
  if (!system.startsWith("You complete")) return { purpose: "Prices.", logic, exceptions: "", variables: "" };
  const name = /^1\. `(?:Till\.)?(\w+)`/m.exec(prompt)[1];
  if (prompt.includes("Corrupted.")) return reply(name, BUGGY[name]);
  return reply(name, name === "amounts" && !prompt.includes("Faithful.") ? "return []" : RIGHT[name]);
}

test("models describe blocks and inject bugs, and what does not hold up is dropped", async () => {
  const { build, expectSound } = session();
  const { file } = await scriptedJudges({ writer: model, reviewer: model });
  const baseline = await scriptedJudges({ baseline: model });
  const settings = tempFolder({ "judges.yaml": file().text, "baselines.yaml": baseline.file().text });
  const flags = ["--judges", join(settings, "judges.yaml"), "--types", "development,bugfix"];
  const project = tempFolder(SHOP);
  const { byName, stderr, suite } = await build(project, [
    ...flags,
    "--baselines",
    join(settings, "baselines.yaml"),
  ]);

  expect(Object.keys(byName).sort(), stderr).toEqual([
    "shop-bugfix-prices.amounts",
    "shop-development-multi-prices.Till.total",
    "shop-development-prices.Till.total",
    "shop-development-prices.amounts",
  ]);
  expect(baseline.requests).toHaveLength(6);
  expect(stderr).toContain("Till.rounded: the baseline models do as well without its description");
  expect(stderr).toContain("Till.rounded: the bug is an unknown name");
  expect(stderr).toMatch(/bugfix single, .*Till.total: (with the bug, the code|the model's reply)/);
  const [described, buggy] = [
    byName["shop-development-multi-prices.Till.total"],
    byName["shop-bugfix-prices.amounts"],
  ];
  expect(described.grader).toMatchObject({
    functions: Array(2).fill({ description: expect.stringContaining("Logic: Faithful.") }),
    context: [{ name: "Till.rounded" }],
  });
  expect(buggy.grader.functions[0].stub).toBe(
    "def amounts(lines):\n    return [count * price for count, price in lines]",
  );
  await expectSound(described.folder, buggy.folder);

  const more = await build(
    project,
    [...flags, "--types", "development", "--no-gain-filter", "--difficult"],
    suite,
  );
  expect(more.stderr).toContain("left as they are: 2 scenarios");
  expect(more.byName["shop-development-difficult-prices.Till.total"].grader.difficult).toBe(true);
});

test("a real project gives sound tasks, though the interpreter has it installed too", async () => {
  const { build, expectSound } = session(toolPath("toolz", "bin/python"));
  const [version] = readdirSync(toolPath("toolz", "lib"));
  const project = tempFolder();
  cpSync(toolPath("toolz", `lib/${version}/site-packages/toolz`), join(project, "toolz"), {
    recursive: true,
  });
  const { byName, stderr } = await build(project, ["--tests", "**/test_dicttoolz.py", "--limit", "1"]);

  const scenarios = Object.values(byName);
  expect(scenarios.map(({ tags }) => tags.at(-1)).sort(), stderr).toEqual(["multi", "single"]);
  await expectSound(...scenarios.map(({ folder }) => folder));
});
