import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../testing/folders.js";
import { claudeCode, miniSweAgent, scriptedModel, toolPath } from "./harness.js";
import { buggyProject } from "./project.js";
import { record } from "./recorded.js";

const ALLOW = ["--permission-mode", "default", "--allowedTools", "Bash,Agent"];
const bash = (id, command, name = "Bash") => ({ calls: [{ id, name, input: { command } }] });
const textsOf = (reader, wanted) =>
  reader
    .messages()
    .filter(({ role }) => role === wanted)
    .map(({ text }) => text);

test("Claude Code's parallel sub-agents are threads of the calls that started them", async () => {
  const delegate = (id, prompt) => ({
    id,
    name: "Agent",
    input: { description: id, prompt, subagent_type: "general-purpose" },
  });
  const model = await scriptedModel({
    main: [{ calls: [delegate("toolu_a", "Read the check."), delegate("toolu_b", "Read the manifest.")] }],
    threads: {
      "Read the check.": [bash("toolu_check", "cat check.js"), { text: "Read." }],
      "Read the manifest.": [bash("toolu_manifest", "cat config/app.json"), { text: "Read." }],
    },
  });

  const { reader, callsThat } = await record(buggyProject(), claudeCode(model.url), [
    "-p",
    "Delegate",
    ...ALLOW,
  ]);

  const turns = reader.turns();
  const parentOf = (id) => turns.find(({ number }) => number === reader.call(id).turn).parentCall;
  expect(["toolu_check", "toolu_manifest"].map(parentOf)).toEqual(["toolu_a", "toolu_b"]);
  expect(turns.map(({ number }) => number)).toEqual(turns.map((_, index) => index + 1));
  expect([callsThat("read", "check.js"), callsThat("read", "config/app.json")]).toEqual([
    ["toolu_check"],
    ["toolu_manifest"],
  ]);
});

test("compaction is a side request, and the turns go on in one run", async () => {
  const project = buggyProject();
  const model = await scriptedModel({
    main: [
      bash("toolu_1", "echo one"),
      bash("toolu_2", "echo two"),
      { ...bash("toolu_3", "echo three"), usage: { input: 990_000, output: 1 } },
      bash("toolu_4", "echo four"),
      { text: "Done." },
    ],
    side: { text: "<summary>Counted to three.</summary>" },
  });

  const { reader } = await record(project, claudeCode(model.url), ["-p", "Count", ...ALLOW]);

  expect(reader.sideRequests().map(({ purpose }) => purpose)).toEqual(["compaction"]);
  expect(reader.turns().map(({ number, thread }) => thread ?? number)).toEqual([1, 2, 3, 4, 5]);
  expect(reader.calls().map(({ id }) => reader.result(id).text)).toEqual(["one", "two", "three", "four"]);
  expect(textsOf(reader, "user")).toEqual(["Count"]);
  expect(textsOf(reader, "summary")).toEqual([expect.stringContaining("Counted to three.")]);
  expect(project.store.runs()).toHaveLength(1);
});

test("`claude --continue` links to the earlier run and inherits its history", async () => {
  const project = buggyProject();
  const model = await scriptedModel([
    bash("toolu_old", "echo old"),
    { text: "Noted." },
    bash("toolu_new", "echo new"),
    { text: "Done." },
  ]);
  const agent = claudeCode(model.url);

  const first = await record(project, agent, ["-p", "Never push.", ...ALLOW]);
  const { reader } = await record(project, agent, ["--continue", "-p", "Carry on.", ...ALLOW]);

  expect(reader.run).toMatchObject({ continues: first.reader.run.id, task: "Carry on." });
  expect(reader.calls().map(({ id }) => id)).toEqual(["toolu_new"]);
  const spoken = reader.messages().filter(({ role }) => role === "user" || role === "assistant");
  expect(spoken.map(({ text, inherited = false }) => [text, inherited])).toEqual([
    ["Never push.", true],
    ["Noted.", true],
    ["Carry on.", false],
    ["Done.", false],
  ]);
});

test("mini-SWE-agent's batch mode with several workers gives one run for each task", async () => {
  const project = buggyProject();
  const names = ["alpha", "beta", "gamma"];
  const steps = (name) => [
    bash(`call_${name}`, `touch ${name}.txt`, "bash"),
    bash(`end_${name}`, "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT", "bash"),
  ];
  const model = await scriptedModel({
    threads: Object.fromEntries(names.map((name) => [`Make ${name}`, steps(name)])),
  });
  const instances = names.map((name) =>
    JSON.stringify({ instance_id: name, problem_statement: `Make ${name}` }),
  );
  const dataset = tempFolder({ "test.jsonl": instances.join("\n") });
  const { env, home } = miniSweAgent(model.url);
  const agent = {
    home,
    env: { ...env, HF_HUB_OFFLINE: "1" },
    command: [toolPath("python", "bin/mini-extra"), "swebench"],
  };

  await record(project, agent, [
    ...[
      "--subset",
      dataset,
      "--split",
      "test",
      "--workers",
      "2",
      "--output",
      tempFolder(),
      "-m",
      "openai/scripted",
    ],
    ...["--environment-class", "local", "-c", "swebench.yaml", "-c", `environment.cwd=${project.workspace}`],
  ]);

  const readers = project.store.runs().map(({ id }) => project.store.reader(id));
  expect(readers.map(({ run }) => run.task).sort()).toEqual(names.map((name) => `Make ${name}`));
  for (const reader of readers) {
    const name = reader.run.task.slice("Make ".length);
    const writes = [...reader.events({ kinds: ["write"], actor: "agent" })].filter(({ path }) =>
      path.endsWith(".txt"),
    );
    expect(writes).toMatchObject([
      { path: join(project.workspace, `${name}.txt`), turn: 1, toolCall: `call_${name}` },
    ]);
    expect(reader.turns()).toHaveLength(2);
  }
});

test("mini-SWE-agent's text mode gives calls too", async () => {
  const fenced = (command) => ({ text: `THOUGHT: next.\n\n\`\`\`mswea_bash_command\n${command}\n\`\`\`` });
  const model = await scriptedModel([
    fenced("cat check.js; exit 4"),
    fenced("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"),
  ]);

  const { reader, callsThat } = await record(buggyProject(), miniSweAgent(model.url), [
    "-c",
    "mini_textbased.yaml",
    "--model-class",
    "litellm_textbased",
    "-t",
    "Look",
  ]);

  expect(callsThat("read", "check.js")).toEqual(["call-1"]);
  expect(reader.result("call-1")).toMatchObject({ exitCode: 4 });
});
