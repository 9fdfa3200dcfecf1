import { expect, test } from "vitest";
import { tempFolder } from "../../../../testing/folders.js";
import { countDependencies, difficultyOf, levelOf } from "./difficulty.js";
import { shapeOf } from "./shape.js";

test("measures the program's own code, without comments, tests or its build script", async () => {
  const folder = tempFolder({
    "main.py": "# About\n\ndef a():\n    x = '# no comment'\n    return x\n",
    "lib/deep/b.py": "def b(): pass\n",
    launch: "#!/usr/bin/env bash\npython3 main.py\n",
    "tests/test_a.py": "def test(): pass\n",
    "compile.sh": "cp launch executable\n",
    "README.md": "Words.\n",
  });
  expect(await shapeOf(folder)).toEqual({
    lines: 6,
    files: 3,
    depth: 3,
    functions: 2,
    functionLength: 2,
    language: "python",
  });
});

test.each([
  [212, 3, 0.93, "easy"],
  [593_000, 36, 5.34, "hard"],
  [1_800_000, 0, 4.26, "hard"],
  [10_000, 0, 2, "medium"],
  [0, 0, 0, "easy"],
])("%d lines and %d dependencies have the difficulty %d", (lines, dependencies, difficulty, level) => {
  expect(difficultyOf(lines, dependencies)).toBeCloseTo(difficulty, 2);
  expect(levelOf(difficultyOf(lines, dependencies))).toBe(level);
});

test.each([
  [
    "Cargo.toml",
    '[dependencies]\na = "1"\n[target."cfg(unix)".dependencies]\nb = "1"\n[dev-dependencies]\nc = "1"',
  ],
  [
    "go.mod",
    "module m\nrequire x.test/a v1.0.0\nrequire (\n\tx.test/b v1.2.0\n\tx.test/c v1.0.0 // indirect\n)\n",
  ],
  ["package.json", '{"dependencies": {"a": "1", "b": "1"}, "devDependencies": {"c": "1"}}'],
  [
    "pyproject.toml",
    '[project]\ndependencies = ["a>=1", "b"]\n[project.optional-dependencies]\ntest = ["c"]',
  ],
  [
    "pom.xml",
    `<project><dependencies><dependency><artifactId>a</artifactId></dependency>
    <dependency><artifactId>b</artifactId></dependency><!-- <dependency><artifactId>c</artifactId></dependency> -->
    <dependency><artifactId>d</artifactId><scope>test</scope></dependency></dependencies></project>`,
  ],
  ["requirements.txt", "a==1\n# c\n-r more.txt\nb\n"],
])("counts only the runtime dependencies in %s", (name, text) => {
  expect(countDependencies(tempFolder({ [name]: text }))).toBe(2);
});
