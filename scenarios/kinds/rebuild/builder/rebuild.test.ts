import { execFileSync } from "node:child_process";
import { copyFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../../../testing/folders.js";
import { filesUnder } from "../../../files.js";
import { writeBranch } from "./branch.js";
import { briefFor } from "./brief.js";
import { summarise } from "./coverage/summary.js";
import { leftToHarvest } from "./harvest.js";
import { programIn } from "./recipe.js";
import { faultsAgainstReference } from "./screen.js";
import { copySource, docsIn } from "./source.js";
import { parseOptions } from "./state.js";

const emptyFiles = (...names) => tempFolder(Object.fromEntries(names.map((name) => [name, ""])));

test("the source is copied without history, ignored files, old builds or the suite", async () => {
  const project = tempFolder({ ".gitignore": ".env\n", ".env": "", "a.c": "", "a.o": "", "suite/x": "" });
  execFileSync("git", ["init", "-q"], { cwd: project });
  copyFileSync("/bin/sh", join(project, "tool"));
  const copy = tempFolder();
  await copySource(project, copy, join(project, "suite"));
  expect(filesUnder(copy)).toEqual([".gitignore", "a.c"]);
});

test("a solver gets the documents, and nothing about the source", () => {
  const source = emptyFiles(
    "README.md",
    "tool.1",
    "doc/use.md",
    "doc/CMakeLists.txt",
    "doc/example.c",
    "docs/internals.md",
    "readme.c",
  );
  symlinkSync("/etc/passwd", join(source, "LICENSE"));
  expect(docsIn(source)).toEqual(["README.md", "doc/use.md", "tool.1"]);
  expect(() => docsIn(source, "manual/**")).toThrow("matches no file");
});

test("the agent is asked to port the project's own tests, if it has any", () => {
  const source = emptyFiles("main.go", "testdata/a.golden", "z_test.go", "vendor/lib/lib_test.go");
  expect(briefFor(leftToHarvest(source))).toMatch(/test_harvested.*:\n- z_test.go\n- testdata\/a.golden$/);
  expect(briefFor(leftToHarvest(emptyFiles("main.go")))).not.toContain("harvested");
});

test("the project's tests are left to port until a ported file names them or their folder", () => {
  const source = emptyFiles(
    "tests/a b.sh",
    "tests/cases/1.in",
    "tests/cases2/1.in",
    "tests/unit.c",
    "z_test.go",
  );
  const branch = tempFolder({
    "eval/tests/test_harvested_a.py":
      "# Ported: tests/a b.sh\r\n  # Ported: ./tests/cases/\n# Skipped: tests/unit.c\n",
    "eval/tests/test_own.py": "# Ported: z_test.go\n",
  });
  expect(leftToHarvest(source, branch)).toEqual(["z_test.go", "tests/cases2/1.in"]);
});

test("of several programs, the one named like the project is taken, or else none", () => {
  const built = tempFolder();
  for (const name of ["tool", "other"]) copyFileSync("/bin/sh", join(built, name));
  expect(programIn(built, "tool")).toBe("tool");
  expect(() => programIn(built, "project")).toThrow("several programs: other, tool");
});

test("only the agent's own files in eval/tests reach the branch", () => {
  const workspace = emptyFiles("eval/tests/test_a.py", "eval/tests/__pycache__/a.pyc", "eval/more.py");
  symlinkSync("/etc/passwd", join(workspace, "eval/tests/link"));
  const branch = tempFolder();
  writeBranch(branch, 30, workspace);
  expect(filesUnder(join(branch, "eval"))).toEqual([
    "conftest.py",
    "pytest.ini",
    "run.sh",
    "tests/__init__.py",
    "tests/test_a.py",
  ]);
});

test.each([
  [["passed", "passed"], undefined],
  [["failed", "error"], "gold_fail"],
  [["skipped", "skipped"], "gold_fail"],
  [["passed", "failed"], "gold_flaky"],
  [["passed", undefined], "outcome_dependent_presence"],
])("a test that the reference has %s is dropped as %s", (statuses, id) => {
  const runs = statuses.map((status) => (status ? [{ name: "a", status }] : []));
  expect(faultsAgainstReference(runs)[0].reasons[0]?.id).toBe(id);
});

test("coverage counts the project's own lines, and joins gaps across lines without code", () => {
  const lines = new Map([
    [1, true],
    [2, false],
    [5, false],
    [6, true],
    [9, false],
  ]);
  const hits = new Map(["a.c", "../usr/include/stdio.h", "vendor/b.c"].map((file) => [file, lines]));
  expect(summarise(hits, new Set(["a.c", "vendor/b.c"]))).toEqual({
    lines: 5,
    covered: 2,
    missed: [{ file: "a.c", lines: 3, ranges: ["2-5", "9"] }],
  });
});

test("a bad option is named by its flag", () => {
  expect(() => parseOptions({ maxTurns: "many" })).toThrow("--max-turns must be a whole number from 1 up");
});
