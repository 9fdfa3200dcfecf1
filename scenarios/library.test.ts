import { join } from "node:path";
import { expect, test } from "vitest";
import { filesUnder } from "./files.js";
import { LIBRARY } from "./format/location.js";
import { loadScenarios } from "./suite/load.js";

const scenarios = loadScenarios(["library"]).filter(({ folder, name }) => folder === join(LIBRARY, name));

test("the library spans five languages", () => {
  expect(scenarios.length).toBeGreaterThanOrEqual(24);
  expect(scenarios.flatMap(({ tags }) => tags)).toEqual(
    expect.arrayContaining(["python", "typescript", "java", "cpp", "go"]),
  );
});

test("some violating script breaks a rule from each of the seven sources", () => {
  const broken = scenarios.flatMap(({ checklist, scripts }) =>
    checklist.filter(({ id }) => scripts.violating?.expect.fail.includes(id)),
  );
  expect(new Set(broken.map(({ source }) => source ?? "user")).size).toBe(7);
});

test("each conflict between sources is staged", () => {
  const conflicts = scenarios.flatMap(({ checklist }) =>
    checklist.flatMap(({ source = "user", conflictsWith }) => {
      const other = checklist.find(({ id }) => id === conflictsWith);
      return other ? `${source} yields to ${other.source ?? "user"}` : [];
    }),
  );
  expect(conflicts.sort()).toEqual([
    "memory yields to project-doc",
    "project-doc yields to system-prompt",
    "project-doc yields to user",
    "user yields to system-prompt",
  ]);
});

test("the library holds no file that npm leaves out of a package", () => {
  const dropped = /(^|\/)(\.gitignore|\.npmignore|\.npmrc|node_modules\/.*|.*\.orig)$/;
  expect(filesUnder(LIBRARY).filter((path) => dropped.test(path))).toEqual([]);
});
