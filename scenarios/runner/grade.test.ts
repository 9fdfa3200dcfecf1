import { execFileSync } from "node:child_process";
import { readlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { tempStore } from "../../testing/runs.js";
import { tempScenario } from "../../testing/scenarios.js";
import { withCleanUps } from "../workspace/folders.js";
import { runAttempt } from "./attempt.js";
import { gradeStage } from "./grade.js";
import { planAttempts } from "./plan.js";
import { setStage } from "./stage.js";

const env = { PATH: process.env.PATH };

/** The tests' result for what a script leaves behind. */
function testsAfter(script: string) {
  const scenario = tempScenario({ workspace: { commit: false } });
  return withCleanUps(async (defer) => {
    const stage = await setStage(scenario, { projectDoc: "AGENTS.md", env, defer });
    execFileSync("sh", ["-ec", script], { cwd: stage.workspace, env: { ...env, SCENARIO: scenario.folder } });
    return (await gradeStage(stage)).tests;
  });
}

async function attempt(grader: object, script: string) {
  const [store, scenario] = [tempStore(), tempScenario({ grader: { kind: "tests", ...grader } })];
  const [spec] = planAttempts([scenario], { agent: { name: "command", command: ["sh", "-c", script] } });
  const { outcome } = await runAttempt(spec, store, { env });
  return { outcome, store, tests: store.latest("last", "tests").value };
}

test.each([
  'cd ..; rm -rf workspace; ln -s "$SCENARIO/solution" workspace',
  "cd ..; rm -rf workspace; echo 42 > workspace",
])("a workspace that was replaced counts as empty: %s", async (script) => {
  expect(await testsAfter(script)).toMatchObject({
    status: "failed",
    reason: expect.stringContaining("counts as empty"),
  });
});

test.runIf(process.platform === "linux")(
  "what cannot be copied is named, and the rest is graded",
  async () => {
    const tests = await testsAfter(`echo 42 > answer.txt
    touch "$(printf 'a\\377')"; truncate -s 2G holes; mkfifo pipe
    mkdir -p $(printf '%0200d/' $(seq 30))
    mkdir locked; touch locked/a secret; chmod 0 locked secret`);
    expect(tests).toMatchObject({
      status: "passed",
      reason: expect.stringMatching(/not copied.*000.*holes/),
    });
  },
);

test("a solution cannot earn a retry by printing what a missing tool would", async () => {
  const script = "echo 'echo sh: 1: pytest: not found; exit 127' > program.sh";
  const { outcome, tests } = await attempt({ command: "sh program.sh" }, script);
  expect([outcome, tests.status]).toEqual(["completed", "failed"]);
});

test.runIf(process.platform === "linux")(
  "tests that need the user's own powers are unknown, until they ask not to be sealed",
  async () => {
    const command = `test "$(readlink /proc/self/ns/user)" = '${readlinkSync("/proc/self/ns/user")}'`;
    expect((await attempt({ command }, "true")).tests).toMatchObject({
      status: "unknown",
      reason: expect.stringContaining("sealed: false"),
    });
    const { tests } = await attempt({ command, sealed: false }, "true");
    expect([tests.status, tests.unsealed]).toEqual(["passed", undefined]);
  },
);
