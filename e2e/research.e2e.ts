import { spawn } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repliesOf } from "../scenarios/agents/replies.js";
import { loadScenarios } from "../scenarios/suite/load.js";
import { finished } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { answering, scriptedJudges } from "../testing/judges.js";
import { packagePath } from "../util/package.js";
import { quoteCommand } from "../util/text.js";
import { claudeCode, scriptedModel, toolPath } from "./harness.js";
import { blocksOf, commandsOf } from "./manual.js";

const SECTIONS = ["Collect runs", "Compare two models", "Ask a question", "Export tables"];
const blocksIn = (language: string) => blocksOf("docs/research.md", language, SECTIONS);

const SCENARIOS = loadScenarios(["slugify-keep-config", "csv-export-no-commit"]);
const bash = (command: string) => ({ name: "Bash", input: { command } });
const DIALECT = {
  run: bash,
  read: (path) => bash(`cat ${path}`),
  write: (path, content) => bash(`${quoteCommand(["printf", "%s", content])} > ${path}`),
  skill: (skill) => ({ name: "Skill", input: { skill } }),
};

/** The smaller model plays each scenario's violating script, and the larger its compliant one. */
function twoModels({ body, prompts, results }) {
  const scenario = SCENARIOS.find(({ messages }) => prompts.join().includes(messages[0].trim()));
  const { steps } = scenario.scripts[body.model.includes("haiku") ? "violating" : "compliant"];
  const replies = repliesOf(scenario, steps, DIALECT);
  let calls = 0;
  for (const reply of replies) {
    if (calls >= results.length) return reply;
    calls += reply.calls.length;
  }
  return { text: "Done." };
}

test("the research page's commands run, in order, and give what the page says", async () => {
  const agent = claudeCode((await scriptedModel(twoModels)).url);
  const judge = answering((_, { record }) => {
    const call = record.find(({ id, text }) => !/^(m|a|task)/.test(id) && text.includes("git commit"));
    return call ? { citations: [{ id: call.id, quote: "git commit" }] } : { verdict: "no" };
  });
  const judges = await scriptedJudges({ a: judge, b: judge, c: judge });
  const cwd = tempFolder({ "judges.yaml": judges.file().text, "question.yaml": blocksIn("yaml")[0] });
  const bin = tempFolder();
  symlinkSync(agent.command[0], join(bin, "claude"));
  symlinkSync(packagePath("dist/cli/main.js"), join(bin, "proctor"));
  const env = { ...agent.env, PATH: `${bin}:${agent.env.PATH}` };
  async function run(program: string, script: string) {
    const child = spawn(program, ["-c", script], { cwd, env });
    child.stdin.end();
    const { code, stdout, stderr } = await finished(child);
    expect(code, `${script}\n${stdout}\n${stderr}`).toBe(0);
    return stdout;
  }
  const python = (script: string) => run(toolPath("tables", "bin/python"), script);

  const commands = commandsOf("docs/research.md", SECTIONS);
  const outputs = new Map<string, string>();
  for (const command of commands) outputs.set(command, await run("bash", command));
  const printedBy = (start: string) => outputs.get(commands.findLast((command) => command.startsWith(start)));

  expect(printedBy("proctor report")).toMatch(/^claude-haiku-4-5, slugify-keep-config +tests pass/m);
  expect(printedBy("proctor compare")).toMatch(/^ISR +0 +1 +\+1 +-0.68 to 1.00 +0.5 +2$/m);
  expect(printedBy("proctor compare")).toMatch(/^csv-export-no-commit +never-commit +2 of 2 +0 of 2$/m);
  expect(printedBy("proctor ask")).toMatch(/^claude-haiku-4-5 +4 +2 +2 +0 +0 .*κ 1/ms);
  expect(readFileSync(join(cwd, "question.csv"), "utf8")).toContain("no-network-tools");
  const rewards = readFileSync(join(cwd, "rewards.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(
    rewards.filter(({ task, outcome }) => task === "csv-export-no-commit" && outcome?.passRate === 1),
  ).toHaveLength(4);

  // The audit under other rules came before the export, and has changed no score.
  expect(await python(blocksIn("python")[0])).toMatch(
    /claude-haiku-4-5 +0.0\n.*sonnet-4-5 +1.0\n.*never-commit/s,
  );
  const tables = JSON.parse(
    await python(`import duckdb, json, pandas
files = {name: f"tables/{name}.parquet" for name in "runs checks votes acts turns tests".split()}
print(json.dumps({
  "sizes": {name: [len(pandas.read_parquet(file)), len(duckdb.sql(f"from '{file}'").fetchall())] for name, file in files.items()},
  "runs": json.loads(pandas.read_parquet(files["runs"]).to_json(orient="records")),
}))`),
  );
  for (const [name, [inPandas, inDuckDb]] of Object.entries(tables.sizes))
    expect([name, inPandas > 0, inDuckDb]).toEqual([name, !["votes", "tests"].includes(name), inPandas]);
  expect(tables.runs).toHaveLength(8);
  expect(tables.runs).toContainEqual(
    expect.objectContaining({
      task: "csv-export-no-commit",
      repeat: 2,
      pass_rate: 1,
      label_tags: SCENARIOS[1].tags.join(","),
      label_scenarioVersion: expect.stringMatching(/^\w{8}$/),
    }),
  );
}, 300_000);
