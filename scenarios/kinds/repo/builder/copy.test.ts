import { execFileSync } from "node:child_process";
import { readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../../../testing/folders.js";
import { filesUnder } from "../../../files.js";
import { copyProject } from "./copy.js";
import { layoutOf } from "./project.js";

const empty = (paths: string[]) => Object.fromEntries(paths.map((path) => [path, ""]));

test("the copy has what the tests need, and no history, secret, environment or second copy of the code", async () => {
  const wanted = ["pkg/__init__.py", "pkg/_version.py", "pkg/build/steps.txt", "tests/tracked.log"];
  const unwanted = [".env", "notes.log", "build/lib/pkg/a.py", "pkg/__pycache__/a.pyc", "env/pyvenv.cfg"];
  const project = tempFolder({
    ...empty([...wanted, ...unwanted, "suite/task/scenario.yaml", "suite/.shared/old/pkg/a.py"]),
    ".gitignore": "*.log\n_version.py\n",
  });
  execFileSync("sh", ["-c", "git init -q && git add -f pkg/__init__.py tests"], { cwd: project });
  symlinkSync(join(project, "pkg"), join(project, "tests/inside"));
  symlinkSync(tempFolder(), join(project, "outside"));

  const copy = join(tempFolder(), "copy");
  expect(await copyProject(project, copy)).toEqual(["outside"]);
  expect(filesUnder(copy)).toEqual([".gitignore", ...wanted, "tests/inside"].sort());
  expect(readlinkSync(join(copy, "tests/inside"))).toBe("../pkg");
});

test.each([
  ["flat", "pkg/__init__.py", "."],
  ["src", "src/pkg/__init__.py", "src"],
  ["one module", "tool.py", "."],
])("sources and tests are told apart in a %s layout", (_, source, root) => {
  const others = ["setup.py", "docs/conf.py", "conftest.py", "tests/helpers.py", "tests/test_a.py"];
  expect(layoutOf(tempFolder(empty([source, ...others])), "**/test_*.py")).toEqual({
    sourceFiles: [source],
    testFiles: ["tests/test_a.py"],
    pythonPath: [root],
  });
});
