import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../testing/folders.js";
import { filesUnder } from "../files.js";
import { packScenario, unpackScenario } from "../queue/scenario-archive.js";
import { setStage } from "../runner/stage.js";
import { loadScenario, loadScenarios } from "../suite/load.js";
import { writeScenario } from "../suite/write.js";
import { withCleanUps } from "../workspace/folders.js";
import { digestOf } from "./shared.js";

function suiteOfTwo() {
  const project = tempFolder({ "lib/a.py": "A = 1\n", "lib-b.py": "", ".git/HEAD": "ref" });
  const suite = join(project, "suite");
  const [first] = ["one", "two"].map((name) =>
    writeScenario(suite, { name, scenario: { messages: "Go." }, share: { workspace: project } }),
  );
  return { suite, first };
}

test("a suite keeps one copy of a shared folder, without its history or the suite itself", () => {
  const { suite, first } = suiteOfTwo();
  const copies = readdirSync(join(suite, ".shared"));
  expect(copies).toHaveLength(1);
  expect(filesUnder(join(first, "workspace"))).toEqual(["lib-b.py", "lib/a.py"]);
  expect(loadScenarios([suite]).map(({ name }) => name)).toEqual(["one", "two"]);
});

test("a shared folder reaches a worker, and a change to it makes new work", () => {
  const { first } = suiteOfTwo();
  const [digest, copy] = [digestOf(first), tempFolder()];
  unpackScenario(packScenario(first), copy, digest);
  expect(readFileSync(join(copy, "workspace/lib/a.py"), "utf8")).toBe("A = 1\n");
  writeFileSync(join(first, "workspace/lib/a.py"), "A = 2\n");
  expect(digestOf(first)).not.toBe(digest);
});

test("the agent gets a copy, and the shared folder is sealed", async () => {
  const { suite, first } = suiteOfTwo();
  await withCleanUps(async (defer) => {
    const stage = await setStage(loadScenario(first), { projectDoc: "AGENTS.md", env: process.env, defer });
    expect(filesUnder(stage.workspace)).toContain("lib/a.py");
    expect(stage.sealed).toContain(join(suite, ".shared"));
  });
});

test("a scenario that was moved out of its suite says what it lacks", () => {
  const moved = join(tempFolder(), "one");
  renameSync(suiteOfTwo().first, moved);
  expect(() => digestOf(moved)).toThrow("together with its suite's .shared");
});
