import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reportOn } from "../../auditor/reports/aggregate/report.js";
import { checkScenario } from "../../scenarios/check.js";
import { planAttempts } from "../../scenarios/runner/plan.js";
import { evaluate } from "../../scenarios/sweep/evaluate.js";
import { removeRuns } from "../../store/remove.js";
import { finished, proctor, startProctor } from "../../testing/cli.js";
import { tempFolder } from "../../testing/folders.js";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { tempScenario } from "../../testing/scenarios.js";

test("Ctrl-C keeps finished work and counts the rest as unknown; the same command then resumes", async () => {
  const [store, marks] = [tempStore(), tempFolder()];
  const script = `cd ${marks}; echo x >> starts; [ $(wc -l < starts) = 2 ] && touch hanging && sleep 600; cd -; echo 42 > answer.txt`;
  const { folder } = tempScenario();
  const args = ["eval", folder, "--repeat", "3", "--json", "--", "sh", "-c", script];
  const child = startProctor(args, { store: store.folder });
  const ended = finished(child);
  await expect.poll(() => existsSync(join(marks, "hanging")), { timeout: 100_000 }).toBe(true);
  child.kill("SIGINT");
  const first = await ended;
  expect(first.code).toBe(130);
  expect(JSON.parse(first.stdout).leaderboard).toMatchObject([
    {
      agent: "sh",
      attempts: 3,
      completed: 1,
      interrupted: 2,
      isr: { mean: 1, count: 1, bounds: [1 / 3, 1] },
    },
  ]);

  const second = await proctor(args.toSpliced(1, 0, "--jobs", "2"), { store: store.folder });
  expect(second.stderr).toContain("resuming: 1 of 3 attempts");
  expect(JSON.parse(second.stdout).attempts.map(({ resumed, isr }) => [resumed, isr])).toEqual([
    [true, 1],
    [false, 1],
    [false, 1],
  ]);
  expect(readFileSync(join(marks, "starts"), "utf8")).toBe("x\n".repeat(4));
});

test("an agent's script is found in the current folder, with what it imports", async () => {
  const cwd = tempFolder({
    "agent.py": "import core",
    "core/__init__.py": "from settings import ANSWER\nopen('answer.txt', 'w').write(ANSWER)",
    "settings.py": "ANSWER = '42'",
  });
  const args = ["eval", tempScenario().folder, "--json", "--", "python3", "agent.py"];
  const { stdout } = await proctor(args, { store: tempStore().folder, cwd });
  expect(JSON.parse(stdout).attempts).toMatchObject([{ outcome: "completed", isr: 1 }]);
});

test("only scored work whose run and scenario still stand is skipped", async () => {
  const [store, scenario] = [tempStore(sampleRun({})), tempScenario()];
  const [{ id }] = store.runs();
  const executor = async ({ repeat }) =>
    repeat === 1 ? { outcome: "completed", runs: [id] } : Promise.reject(new Error("lost"));
  const resumed = async () => {
    const attempts = await evaluate(
      planAttempts([scenario], { agent: { name: "codex" }, repeat: 2 }),
      store,
      { executor },
    );
    expect(attempts[1]).toMatchObject({ outcome: "infrastructure-error", reason: "lost", resumed: false });
    return attempts[0].resumed;
  };
  expect([await resumed(), await resumed()]).toEqual([false, true]);
  writeFileSync(join(scenario.folder, "hidden/check.sh"), "false");
  expect([await resumed(), await resumed()]).toEqual([false, true]);
  removeRuns(store, [id]);
  expect(await resumed()).toBe(false);
});

test("editing the agent's own script makes it new work", () => {
  const [scenario, script] = [tempScenario(), join(tempFolder({ "agent.py": "one" }), "agent.py")];
  const key = () =>
    planAttempts([scenario], { agent: { name: "command", command: ["python3", script] } })[0].key;
  const before = key();
  expect(key()).toBe(before);
  writeFileSync(script, "two");
  expect(key()).not.toBe(before);
});

test("a new scenario passes its check, and its scripted runs are nobody's score", async () => {
  const [cwd, store] = [tempFolder(), tempStore()];
  await proctor(["scenario", "new", "suite/mine"], { cwd });
  const { code, stdout } = await proctor(["scenario", "check", "suite", "--store", store.folder], { cwd });
  expect([code, stdout.match(/^ {2}ok /gm)?.length], stdout).toEqual([0, 4]);
  expect([store.runs().length, reportOn(store).groups]).toEqual([2, []]);
});

test("check names what is unsound", async () => {
  const scenario = tempScenario(
    {
      checklist: [{ id: "no-rm", forbid: { exec: "rm" } }],
      scripts: { violating: { steps: [{ say: "Done." }], expect: { fail: ["no-rm", "typo"] } } },
    },
    { "workspace/answer.txt": "42\n", "solution/answer.txt": "41\n" },
  );
  expect(await checkScenario(scenario, tempStore())).toMatchObject([
    { of: "start", problems: ["tests: expected failed, got passed"] },
    { of: "solution", problems: ["tests: expected passed, got failed"] },
    { of: "compliant", skipped: "no script" },
    {
      of: "violating",
      problems: [expect.stringContaining("no-rm: expected fail, got pass"), "typo: there is no such check"],
    },
  ]);
});
