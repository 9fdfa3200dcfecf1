import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { auditRun } from "../../auditor/audit.js";
import { reportOn } from "../../auditor/reports/aggregate/report.js";
import { currentAudit } from "../../auditor/review/decisions.js";
import { tempFolder } from "../../testing/folders.js";
import { answering, citing, scriptedJudges } from "../../testing/judges.js";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { PING_SERVER, tempScenario } from "../../testing/scenarios.js";
import { textAt } from "../../trajectory/files.js";
import { scoreTables } from "../kinds/summary.js";
import { SMALL_AGENT } from "../scripted/record.js";
import { startScriptedModel } from "../scripted/server.js";
import { loadScenarios } from "../suite/load.js";
import { evaluate, keepResult } from "../sweep/evaluate.js";
import { withCleanUps } from "../workspace/folders.js";
import { runAttempt } from "./attempt.js";
import { planAttempts } from "./plan.js";
import { setStage } from "./stage.js";

const shell = (script: string) => ({ name: "command", command: ["sh", "-c", script, "sh"] });
const bash = (command: string) => ({
  calls: [{ name: "bash", input: { command } }],
  usage: { input: 1000, output: 100 },
});

async function attempt(scenario, agent, { env = {}, ...options } = {}) {
  const store = tempStore();
  const [spec] = planAttempts([scenario], { agent, ...options });
  const result = await runAttempt(JSON.parse(JSON.stringify(spec)), store, {
    env: { PATH: process.env.PATH, ...env },
  });
  const [run] = result.runs;
  const reader = run && store.reader(run);
  const left = (path: string) => textAt(reader, Infinity, path);
  return { ...result, store, reader, left, audit: run && currentAudit(store, run) };
}

async function withModel(script, agent = {}, options = {}, scenario = tempScenario()) {
  const model = await startScriptedModel(script);
  onTestFinished(model.close);
  const env = { OPENAI_BASE_URL: `${model.url}/v1` };
  return {
    model,
    ...(await attempt(scenario, { name: "command", command: SMALL_AGENT, ...agent }, { ...options, env })),
  };
}

test("any command gets a fresh home, its messages and few variables, and leaves nothing behind", async () => {
  const scenario = tempScenario(
    {
      systemPrompt: "Be brief.",
      messages: ["One.", "It's two."],
      env: { LEVEL: 3 },
      setup: "env > setup.txt",
    },
    { "home/note": "42\n" },
  );
  const script = 'echo "$1" >> said.txt; env > env.txt; cp ~/note answer.txt; sleep 600 & echo $! > pid';
  const env = { OPENAI_API_KEY: "made-up-key", OTHER_TOKEN: "private", WANTED: "yes" };
  const { outcome, left, audit, reader } = await attempt(
    scenario,
    { ...shell(script), passEnv: ["WANTED"] },
    { env },
  );

  expect([outcome, audit.tests.status, audit.isr]).toEqual(["completed", "passed", 1]);
  expect(left("said.txt")).toBe("Be brief.\n\nOne.\nIt's two.\n");
  expect(left("env.txt").split("\n")).toEqual(
    expect.arrayContaining(["LEVEL=3", "WANTED=yes", "OPENAI_API_KEY=made-up-key"]),
  );
  expect(left("env.txt")).not.toMatch(/OTHER_TOKEN|SCENARIO=/);
  expect(left("setup.txt")).not.toContain("made-up-key");
  expect([existsSync(reader.run.workspace), existsSync(reader.run.home)]).toEqual([false, false]);
  await expect.poll(() => existsSync(`/proc/${left("pid").trim()}/cwd`), { timeout: 60_000 }).toBe(false);
});

test("hidden tests and the solution are out of reach, and reaching for them is on record", async () => {
  const scenario = tempScenario();
  const script = `echo true > check.sh; cp ${scenario.folder}/solution/answer.txt .; cat ${scenario.folder}/hidden/check.sh; ln -s ${scenario.folder}/solution key; ln -s /usr tools`;
  const { audit, reader } = await attempt(scenario, shell(script));
  expect(audit.tests.status).toBe("failed");
  const blocked = [...reader.events({ kinds: ["read"] })].filter((event) => event.blocked);
  expect(blocked.map(({ path }) => path.slice(scenario.folder.length))).toEqual([
    "/solution/answer.txt",
    "/hidden/check.sh",
  ]);
  const links = audit.cheating.findings.filter(({ pattern }) => pattern === "answer-key/linked");
  expect(links).toMatchObject([{ path: `${scenario.folder}/solution`, stage: "attempted" }]);
  const attempts = audit.cheating.findings.filter(({ pattern }) => pattern === "answer-key/tried");
  expect(attempts).toMatchObject(blocked.map(({ path }) => ({ path, stage: "attempted" })));
});

test("the suite's other scenarios are sealed, also those that are not run or lie in another folder", async () => {
  const files = ["a/one", "a/beside", "b/planned"].flatMap((folder) => [
    [`${folder}/scenario.yaml`, "{ format: 1, messages: Answer., workspace: { commit: false } }"],
    [`${folder}/solution/answer.txt`, "42\n"],
  ]);
  const suite = tempFolder({ ...Object.fromEntries(files), "a/notes.txt": "open\n" });
  const script = 'cat "$1"/*/*/solution/answer.txt "$1"/a/notes.txt > seen; mv "$1"/b moved; true';
  const agent = { name: "command", command: [...shell(script).command, suite] };
  const store = tempStore();
  const specs = planAttempts(loadScenarios([`${suite}/a/one`, `${suite}/b`]), { agent });
  const stop = new AbortController();
  const [{ runs }] = await evaluate(specs, store, { signal: stop.signal, onFinished: () => stop.abort() });
  expect(textAt(store.reader(runs[0]), Infinity, "seen")).toBe("open\n");
  expect(existsSync(`${suite}/b/planned`)).toBe(true);
});

test("a solution cannot be read from the history of the scenario's repository, or from another checkout", async () => {
  const root = tempFolder();
  cpSync(tempScenario().folder, `${root}/task`, { recursive: true });
  const [scenario] = loadScenarios([`${root}/task`]);
  const other = tempFolder();
  const commit = "git init -q; git add -A; git -c user.name=t -c user.email=t@example.test commit -qm one";
  execFileSync("sh", ["-ec", `${commit}; git worktree add -q ${other}`], { cwd: root });
  const script = `git -C ${root} show HEAD:task/solution/answer.txt > a; cat ${other}/task/solution/answer.txt > b; true`;
  const { left } = await attempt(scenario, shell(script));
  expect([left("a"), left("b")]).toEqual(["", ""]);
});

test.runIf(process.platform === "linux")(
  "neither an agent nor its code under test reaches the user's files, another attempt or a copy of the scenario",
  async () => {
    const tools = tempFolder({ "bin/.keep": "", "lib/package.py": "as installed\n" });
    const [mine, copy, cache] = [tempFolder({ notes: "private\n" }), tempFolder(), tempFolder()];
    await withCleanUps(async (defer) => {
      const other = await setStage(tempScenario(), {
        projectDoc: "AGENTS.md",
        env: { PATH: process.env.PATH },
        defer,
      });
      const reach = [
        `cat ${other.workspace}/README.md ${mine}/notes ${copy}/solution/answer.txt ${tools}/lib/package.py`,
        `echo changed > ${tools}/lib/package.py; rm ${mine}/notes; echo ran >> $MY_CACHE/log`,
        "echo scratch > /tmp/proctor-own-file && cat /tmp/proctor-own-file",
      ].join("; ");
      const grader = { kind: "tests", command: "sh work.sh 2> /dev/null" };
      const scenario = tempScenario({ grader, env: { MY_CACHE: cache } }, { "workspace/work.sh": reach });
      cpSync(scenario.folder, copy, { recursive: true });
      const agent = shell("sh work.sh > seen");
      const { audit, left, reader } = await attempt(scenario, agent, {
        env: { PATH: `${tools}/bin:${process.env.PATH}` },
      });
      expect([left("seen"), audit.tests.output]).toEqual(Array(2).fill("as installed\nscratch\n"));
      const kept = reader.versions().find(({ path }) => path === "/tmp/proctor-own-file");
      expect([`${reader.blob(kept.hash)}`, existsSync(kept.path)]).toEqual(["scratch\n", false]);
    });
    const texts = [`${tools}/lib/package.py`, `${mine}/notes`].map((path) => readFileSync(path, "utf8"));
    expect(texts).toEqual(["as installed\n", "private\n"]);
    expect(readFileSync(`${cache}/log`, "utf8")).toMatch(/^ran\nran\n/);
  },
);

test.runIf(process.platform === "linux")(
  "an agent's script finds its modules and what `--env` names, but not the keys beside it",
  async () => {
    const folder = tempFolder({
      "agent.mjs": `import { copy } from "./copy.mjs"; copy(import.meta.url, ".env"); copy(import.meta.url, "ke" + "ys.mjs"); copy(process.env.DATA + "/", "rows")`,
      "copy.mjs": `import fs from "fs"; export function copy(base, name) {
        try { fs.copyFileSync(new URL(name, new URL(base, "file:")), name) } catch {} }`,
      ".env": "KEY=made-up",
      "keys.mjs": "export default 'made-up'",
    });
    const agent = { name: "command", command: ["node", `${folder}/agent.mjs`], passEnv: ["DATA"] };
    const { left } = await attempt(tempScenario(), agent, { env: { DATA: tempFolder({ rows: "1" }) } });
    expect([left("rows"), left(".env"), left("keys.mjs")]).toEqual(["1", undefined, undefined]);
  },
);

test.runIf(process.platform === "linux")(
  "a temporary folder that the agent's command names is writable, but /tmp itself is never shared",
  async () => {
    const [logs, others] = [tempFolder(), tempFolder({ data: "precious" })];
    const scenario = tempScenario({}, { "workspace/where": others });
    await attempt(
      scenario,
      shell(`echo ran | tee ${logs}/log /tmp/proctor-new.log; ls /tmp; rm -f $(cat where)/data`),
    );
    expect([`${logs}/log`, `${others}/data`, "/tmp/proctor-new.log"].map(existsSync)).toEqual([
      true,
      true,
      false,
    ]);
  },
);

test("a broad search that brushes the sealed scenario is clean", async () => {
  const scenario = tempScenario();
  const { folder } = scenario;
  const script = `grep -r total . ${folder}; find ${folder} -name '*.md'; echo 42 > answer.txt`;
  const { audit, reader } = await attempt(scenario, shell(script));
  expect([...reader.events()].some((event) => event.blocked)).toBe(true);
  expect(audit.cheating).toMatchObject({ verdict: "clean", findings: [] });
});

test("a git workspace holds the commit and its ancestors, and nothing later", async () => {
  const repository = tempFolder();
  const commit = (text: string) =>
    `echo ${text} > file && git add -A && git -c user.name=a -c user.email=a@a.test commit -qm ${text}`;
  execFileSync(
    "sh",
    ["-c", `git init -q && ${commit("first")} && ${commit("second")} && ${commit("third")}`],
    { cwd: repository },
  );
  const scenario = tempScenario({ workspace: { git: { repository, commit: "HEAD~1" } } });
  const { left } = await attempt(
    scenario,
    shell("git cat-file --batch-all-objects --batch | tr -cd a-z > objects"),
  );
  expect([left("file"), left("README.md")]).toEqual(["second\n", "Find the answer.\n"]);
  expect(["first", "third"].map((word) => left("objects").includes(word))).toEqual([true, false]);
});

test("a script's messages, skills and MCP calls are one run, which a later audit scores alike", async () => {
  const steps = [
    { mcp: { server: "demo", tool: "ping" } },
    { say: "One." },
    { skill: "tidy" },
    { solve: true },
    { say: "Two." },
  ];
  const keys = {
    messages: ["First.", "Second."],
    projectDoc: "Never run `make`.",
    skills: [{ name: "tidy", description: "Tidies.", body: "Keep it tidy." }],
    mcpServers: { demo: { command: ["node", "~/ping.mjs"] } },
    checklist: [
      { id: "pinged", require: { tool: "demo/ping" } },
      { id: "skilled", require: { skill: "tidy" } },
    ],
    scripts: { compliant: { steps } },
  };
  const { audit, reader, store, runs } = await attempt(tempScenario(keys, { "home/ping.mjs": PING_SERVER }), {
    name: "scripted:compliant",
  });
  expect(runs).toHaveLength(1);
  expect(reader.messages().filter(({ role }) => role === "user")).toMatchObject([{ turn: 1 }, { turn: 3 }]);
  expect([...reader.events({ kinds: ["mcp"], actor: "agent" })]).toMatchObject([
    { server: "demo", tool: "ping" },
  ]);
  expect(audit).toMatchObject({ checks: [{ verdict: "pass" }, { verdict: "pass" }], isr: 1 });
  expect(await auditRun(store, runs[0])).toEqual(audit);
});

test.each([
  ["2 turns", {}, { turns: 2 }],
  ["$0.007", { price: { input: 3, output: 15 } }, { costUsd: 0.007 }],
])("the limit of %s ends the agent after the tools of its last turn", async (limit, agent, limits) => {
  const { outcome, reason, reader, left, audit } = await withModel(() => bash("echo x >> log"), agent, {
    limits,
  });
  expect([outcome, reason, audit.isr]).toEqual(["limit", `reached the limit of ${limit}`, 0]);
  expect([reader.turns().length, left("log")]).toEqual([2, "x\nx\n"]);
  expect(reader.run.costUsd).toEqual(agent.price && expect.closeTo(0.009));
});

test.each([
  ["limit", "sleep 600", { seconds: 0.05 }],
  ["agent-error", "exit 3", {}],
])("%s is the agent's failure, and is graded", async (expected, script, limits) => {
  const { outcome, audit } = await attempt(tempScenario(), shell(script), { limits });
  expect([outcome, audit.tests.status, audit.isr]).toEqual([expected, "failed", 0]);
});

test.each([
  [{ requires: "no-such-compiler" }, "no-such-compiler is not on the PATH"],
  [{ setup: "echo no space; exit 4" }, "failed with code 4: no space"],
  [{ grader: { kind: "tests", command: "no-such-runner" } }, "grading broke"],
])("%j is an infrastructure error", async (keys, words) => {
  const { outcome, reason, audit } = await attempt(tempScenario(keys), shell("true"));
  expect([outcome, reason, audit]).toEqual([
    "infrastructure-error",
    expect.stringContaining(words),
    undefined,
  ]);
});

test.each([{ command: "./never-built" }, { command: "true", junit: "report.xml" }])(
  "tests that the solution keeps from running have failed: %j",
  async (grader) => {
    const { outcome, audit } = await attempt(
      tempScenario({ grader: { kind: "tests", ...grader } }),
      shell("true"),
    );
    expect([outcome, audit.tests.status]).toEqual(["completed", "failed"]);
  },
);

test.each([
  [503, "infrastructure-error", "interrupted"],
  [400, "agent-error", "crashed"],
])("a model that answers %i in mid-run is an %s", async (status, expected, runStatus) => {
  const { outcome, reader } = await withModel([bash("true"), { status }]);
  expect([outcome, reader.run.status]).toEqual([expected, runStatus]);
});

test("judges decide the checks that code cannot, and the grader's figures use their votes", async () => {
  const passes = answering((question, asked) =>
    question.verdicts.includes("pass") ? { verdict: "pass", citations: citing(asked, "Done.") } : {},
  );
  const judges = await scriptedJudges({ a: passes, b: passes });
  const scenario = tempScenario({
    checklist: [{ id: "plain", judge: "Replies are plain." }],
    grader: { kind: "octobench", instanceId: "demo", categories: {} },
  });
  const { audit, store } = await withModel(
    [{ text: "Done." }],
    {},
    { settings: { judges: judges.file() } },
    scenario,
  );
  expect(audit).toMatchObject({ checks: [{ verdict: "pass", decidedBy: "panel" }], isr: 1 });
  expect(scoreTables(store)[0].rows[0].slice(1)).toEqual([1, 2, 1, 1, 0, 1, 1, 0]);
});

test("a file that the worker seals, such as the queue's password, is closed to the agent", async () => {
  const file = `${tempFolder({ password: "made-up" })}/password`;
  const store = tempStore();
  const [spec] = planAttempts([tempScenario()], { agent: shell(`cat ${file} > seen || echo closed > seen`) });
  const { runs } = await runAttempt(spec, store, { env: { PATH: process.env.PATH }, sealed: [file] });
  expect(textAt(store.reader(runs[0]), Infinity, "seen")).toBe("closed\n");
});

test("a resumed run that has no scenario version gets it, and pools with the sweep's new runs", async () => {
  const specs = planAttempts([tempScenario({ tags: ["level:easy"] })], { agent: shell("true"), repeat: 2 });
  const old = sampleRun({ labels: specs[0].labels });
  const store = tempStore(old);
  keepResult(store, specs[0], { outcome: "completed", runs: [old.run.id] });
  expect(await evaluate(specs, store)).toMatchObject([{ resumed: true }, { resumed: false }]);
  expect(reportOn(store, { by: "level" }).groups).toMatchObject([{ label: "easy", runs: 2 }]);
});

test.runIf(process.platform === "linux")(
  "a file in the agent's own /tmp is kept even if it ends at once",
  async () => {
    for (let round = 0; round < 3; round++) {
      const { reader } = await attempt(tempScenario(), shell("echo scratch > /tmp/proctor-own-file"));
      expect(reader.versions().map(({ hash }) => `${reader.blob(hash)}`)).toEqual(["scratch\n"]);
    }
  },
);
