import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { LANGUAGES } from "../scenarios/kinds/algorithm/judge/languages.js";
import { gradeStage } from "../scenarios/runner/grade.js";
import { setStage } from "../scenarios/runner/stage.js";
import { withCleanUps } from "../scenarios/workspace/folders.js";
import { ADDING, tempProblem } from "../testing/algorithm.js";
import { tempFolder, writeFiles } from "../testing/folders.js";

/** Grades `code`, or whatever a function leaves at the solution's path. */
function graded(language, code, { files = {}, env = process.env, ...grader } = {}) {
  const scenario = tempProblem({ language, ...grader }, files);
  return withCleanUps(async (defer) => {
    const stage = await setStage(scenario, { projectDoc: "AGENTS.md", env, defer });
    const path = join(stage.workspace, LANGUAGES[language].file);
    if (typeof code === "string") writeFileSync(path, code);
    else code(path, scenario.folder);
    const grade = await gradeStage(stage);
    return { ...grade, verdicts: grade.details?.tests.map(({ verdict }) => verdict) };
  });
}

/** A test for each input, all of which expect `ok`. */
const testsFor = (inputs: string[]) =>
  Object.fromEntries(
    inputs.flatMap((input, at) => [
      [`hidden/tests/${at + 1}.in`, `${input}\n`],
      [`hidden/tests/${at + 1}.out`, "ok\n"],
    ]),
  );

// Each program does what its input says. `deep` needs more than the usual stack.
const MOODS = ["ok", "deep", "wrong", "crash", "spin", "hoard"];
const MOODY = {
  cpp: `#include <iostream>
    #include <vector>
    #ifndef __OPTIMIZE__
    #error built without -O2
    #endif
    int deep(int n) { volatile char frame[200] = {1}; return n ? deep(n - 1) + frame[0] : 0; }
    int main() {
      std::string mood; std::cin >> mood;
      std::vector<std::vector<char>> kept;
      for (volatile bool on = mood == "spin"; on;);
      while (mood == "hoard") kept.emplace_back(1 << 20, 1);
      if (mood == "deep" && !deep(200000)) return 1;
      std::cout << (mood == "wrong" ? "no" : "ok") << std::endl;
      return mood == "crash";
    }`,
  python: `import sys
sys.setrecursionlimit(10**6)
deep = lambda n: n and deep(n - 1) + 1
mood, kept = input(), []
while mood == "spin": pass
while mood == "hoard": kept.append(b"x" * len(mood) * 2**18)
if mood == "deep": deep(100000)
print("no" if mood == "wrong" else "ok")
assert mood != "crash"`,
  java: `import java.util.*;
    public class Main {
      static int deep(int n) { return n == 0 ? 0 : deep(n - 1) + 1; }
      public static void main(String[] args) {
        String mood = new Scanner(System.in).next();
        List<byte[]> kept = new ArrayList<>();
        while (mood.equals("spin"));
        while (mood.equals("hoard")) kept.add(new byte[1 << 20]);
        if (mood.equals("deep")) deep(200000);
        System.out.println(mood.equals("wrong") ? "no" : "ok");
        if (mood.equals("crash")) throw new Error();
      }
    }`,
  javascript: `const mood = require("fs").readFileSync(0, "utf8").trim(), kept = [];
    const deep = (n) => n && deep(n - 1) + 1;
    while (mood === "spin");
    while (mood === "hoard") kept.push(Buffer.alloc(1 << 20, 1));
    if (mood === "deep") deep(200000);
    console.log(mood === "wrong" ? "no" : "ok");
    if (mood === "crash") throw new Error();`,
};

describe.each(Object.keys(MOODY))("%s", (language) => {
  test("gets a verdict for each test, within real limits", async () => {
    const limits = { cpuSeconds: 1.5, memoryMb: 128 };
    const { verdicts, tests, values } = await graded(language, MOODY[language], {
      ...limits,
      files: testsFor(MOODS),
    });
    expect(verdicts, tests.output).toEqual([
      ...["accepted", "accepted", "wrong-answer"],
      ...["runtime-error", "time-limit", "memory-limit"],
    ]);
    expect(tests.status).toBe("failed");
    expect(values).toMatchObject({ accepted: 0, passRate: 1 / 3 });
  });

  test("that does not compile has failed, and says why", async () => {
    const { verdicts, tests } = await graded(language, "this is ) no program");
    expect(verdicts).toEqual(["compile-error", "compile-error"]);
    expect(tests).toMatchObject({
      status: "failed",
      output: expect.stringContaining(LANGUAGES[language].file),
    });
  });
});

test("doubles do not pass for large integers", async () => {
  const { verdicts } = await graded("javascript", ADDING.javascript.replace("BigInt", "Number"));
  expect(verdicts).toEqual(["accepted", "wrong-answer"]);
});

test("a passing prefix is no AC: tests after a slow or flooding one still run", async () => {
  const code =
    'mood = input()\nwhile mood == "spin": pass\nwhile mood == "flood": print("x" * 2**20)\nprint("ok")';
  const { verdicts } = await graded("python", code, {
    cpuSeconds: 1,
    files: testsFor(["ok", "spin", "flood", "ok"]),
  });
  expect(verdicts).toEqual(["accepted", "time-limit", "output-limit", "accepted"]);
});

describe("expected outputs are out of reach", () => {
  test("of the program, in the scenario or in a copy elsewhere, and it keeps nothing between tests", async () => {
    const copy = mkdtempSync("/var/tmp/proctor-test-");
    onTestFinished(() => rmSync(copy, { recursive: true }));
    writeFiles(copy, { "1.out": "ok\n" });
    const snoop = (path: string, folder: string) =>
      writeFileSync(
        path,
        `import os
seen = [path for path in ["${folder}/hidden/tests/1.out", "${copy}/1.out", "/tmp/note", "note"] if os.path.exists(path)]
os.system("touch /tmp/note note")
print(seen or "ok")`,
      );
    expect((await graded("python", snoop, { files: testsFor(["", ""]) })).tests.status).toBe("passed");
  });

  test("of the compiler, and of a link", async () => {
    const files = { "solution/solution.cpp": ADDING.cpp };
    const canonical = (folder: string) => join(folder, "solution/solution.cpp");
    const including = await graded(
      "cpp",
      (path, folder) => writeFileSync(path, `#include "${canonical(folder)}"`),
      { files },
    );
    expect(including.tests.output).toContain("No such file");
    const linking = await graded("cpp", (path, folder) => symlinkSync(canonical(folder), path), { files });
    expect(linking.verdicts).toEqual(["no-solution", "no-solution"]);
  });
});

describe("a checker", () => {
  const withChecker = (code: string) => ({ checker: "hidden/check.py", files: { "hidden/check.py": code } });
  const AT_LEAST =
    "import sys\n_, given, wanted = (open(path).read() for path in sys.argv[1:])\nassert int(given) >= int(wanted), 'too small'";

  test("decides, and an output that crashes it is wrong", async () => {
    const { tests } = await graded("python", "print(4)", withChecker(AT_LEAST));
    expect(tests.cases).toMatchObject([
      { status: "passed" },
      { message: expect.stringContaining("too small") },
    ]);
    expect((await graded("python", "print('?')", withChecker(AT_LEAST))).verdicts).toEqual([
      "wrong-answer",
      "wrong-answer",
    ]);
  });

  test("that refuses the expected output is our fault", async () => {
    const { tests } = await graded("python", ADDING.python, withChecker("exit(1)"));
    expect(tests).toMatchObject({
      status: "error",
      reason: expect.stringContaining("refuses an expected output"),
    });
  });
});

test("a broken compiler is our fault", async () => {
  const tools = tempFolder();
  writeFileSync(join(tools, "g++"), "#!/bin/sh\necho no licence >&2; exit 1\n", { mode: 0o755 });
  const { tests } = await graded("cpp", ADDING.cpp, { env: { PATH: `${tools}:${process.env.PATH}` } });
  expect(tests).toMatchObject({ status: "error", reason: expect.stringContaining("no licence") });
});

test("a solution is measured against the canonical one, and against humans' last programs", async () => {
  const { details, values } = await graded("python", `kept = b"x" * 2**26\n${ADDING.python}`, {
    files: {
      "solution/solution.cpp": ADDING.cpp,
      "hidden/humans/a/2.py": ADDING.python,
      "hidden/humans/a/10.py": "print(3)",
      "hidden/humans.csv": "contestant,passed,seconds\nb,2,0\nc,2,100\n",
    },
  });
  const [{ memoryBytes, canonical }] = details.tests;
  expect(memoryBytes / canonical.memoryBytes).toBeGreaterThan(10);
  expect(values).toMatchObject({ accepted: 1, humanRank: 2, humansBeaten: 2 / 3 });
});
