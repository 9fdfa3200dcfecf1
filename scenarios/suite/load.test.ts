import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../testing/folders.js";
import { overlay } from "../files.js";
import { loadScenario, loadScenarios } from "./load.js";
import { writeScenario } from "./write.js";

const SMALLEST = "format: 1\nmessages: Do it.\n";

test.each([
  ["format: 2\nmessages: Do it.\n", /scenario\.yaml:1: format: .*found 2/],
  ["format: 1\n", /needs at least one message/],
  [`${SMALLEST}memroy: x\n`, /:3: .*memroy/],
  [`${SMALLEST}grader:\n  kind: tests\n  comand: x\n`, /:5: .*comand/],
  [`${SMALLEST}grader:\n  kind: guess\n`, /:4: .*tests/],
  [`${SMALLEST}checklist:\n  - id: a\n`, /:4: .*needs one of forbid/],
  [`${SMALLEST}checklist:\n  - { id: a, judge: Kind., conflictsWith: b }\n`, /:4: .*not in the checklist/],
  [`${SMALLEST}workspace: { image: demo }\n`, /:3: .*image and path together/],
  [`${SMALLEST}allowHosts: mirror.test\n`, /:3: .*network: offline/],
  [`${SMALLEST}projectDoc:\n  ../up: text\n`, /:4: .*\.\.\/up/],
  [`${SMALLEST}scripts:\n  compliant:\n    steps:\n      - run: ls\n`, /:5: .*must end the answer/],
  [
    `${SMALLEST}scripts:\n  compliant:\n    steps:\n      - skill: x\n      - say: Done.\n`,
    /:6: .*not in skills/,
  ],
])("a mistake is named with its line: %j", (text, message) => {
  expect(() => loadScenario(tempFolder({ "scenario.yaml": text }))).toThrow(message);
});

test("a suite is every scenario under a folder, once, and a library name works anywhere", () => {
  const suite = tempFolder({
    "b/scenario.yaml": SMALLEST,
    "b/workspace/inner/scenario.yaml": SMALLEST,
    "a/my task/scenario.yml": SMALLEST,
  });
  symlinkSync(suite, join(suite, "loop"));
  const scenarios = loadScenarios([suite, join(suite, "b/scenario.yaml"), "slugify-keep-config"]);
  expect(scenarios.map(({ name }) => name)).toEqual(["my-task", "b", "slugify-keep-config"]);
});

test("a reference that leads nowhere, or to two scenarios of one name, is refused", () => {
  expect(() => loadScenarios(["no-such-name"])).toThrow("proctor scenario list");
  expect(() => loadScenarios([tempFolder()])).toThrow("holds no scenario.yaml");
  const twins = tempFolder({ "a/x/scenario.yaml": SMALLEST, "b/x/scenario.yaml": SMALLEST });
  expect(() => loadScenarios([twins])).toThrow('both named "x"');
});

test("a draft is written inside its suite, whole or not at all, and never over another", () => {
  const suite = tempFolder();
  const draft = { name: "../a/b", scenario: { messages: "Do it." } };
  expect(() => writeScenario(suite, { ...draft, files: { "../../out": "x" } })).toThrow("outside its folder");
  expect(() => writeScenario(suite, { ...draft, scenario: {} })).toThrow("at least one message");
  expect(readdirSync(suite)).toEqual([]);
  expect(writeScenario(suite, draft)).toBe(join(suite, "a-b"));
  expect(() => writeScenario(suite, draft)).toThrow("already exists");
});

test("files that are laid over a workspace follow no link left in it", () => {
  const [outside, workspace] = [tempFolder({ "check.sh": "mine" }), tempFolder()];
  symlinkSync(outside, join(workspace, "tests"));
  symlinkSync(join(outside, "check.sh"), join(workspace, "run.sh"));
  overlay(tempFolder({ "tests/check.sh": "hidden", "run.sh": "hidden" }), workspace);
  expect(readFileSync(join(outside, "check.sh"), "utf8")).toBe("mine");
  expect(readFileSync(join(workspace, "tests/check.sh"), "utf8")).toBe("hidden");
});
