import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scoreTables } from "../scenarios/kinds/summary.js";
import { startScriptedModel } from "../scenarios/scripted/server.js";
import { ADDING } from "../testing/algorithm.js";
import { proctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { tempStore } from "../testing/runs.js";
import { startViewer } from "../viewer/server.js";
import { inspect, openPage, region, sees, tab } from "./viewer/page.js";

test("each library problem is solvable, and the auditor tells its two runs apart", async () => {
  const store = tempStore();
  const { stdout, stderr } = await proctor(["scenario", "check", "algorithm", "--json"], {
    store: store.folder,
  });
  const proofs = JSON.parse(stdout).flatMap((checked) => checked.proofs);
  expect(
    proofs.filter(({ problems, skipped }) => problems.length > 0 || skipped),
    stderr,
  ).toEqual([]);
  expect(proofs).toHaveLength(16);

  const naive = store
    .runs()
    .find(({ labels }) => labels.scenario === "lantern-oil" && labels.agent === "scripted:violating");
  expect(store.latest(naive.id, "tests").value.reason).toBe("5 accepted, 1 time-limit");
}, 600_000);

const CASE = {
  id: "sum",
  prob_en: "Print a+b.",
  canonical_solution: ADDING.cpp,
  pseudo_code: "print a + b",
  test_case: [
    { input: "1 2", output: "3" },
    { input: "5 6", output: "11" },
  ],
};
const reply = (code: string, output: number) => ({
  text: `\`\`\`python\n${code}\n\`\`\``,
  usage: { input: 90, output },
});
const [RIGHT, HALF] = [reply(ADDING.python, 4000), reply("print(3)", 300)];

test("from an OIBench file to the report and the viewer, with bare models", async () => {
  const humans = "problem,contestant,passed,seconds\nsum,a,2,0\nsum,b,2,99\nsum,c,0,\n";
  const [store, cwd] = [
    tempStore(),
    tempFolder({ "cases.jsonl": JSON.stringify(CASE), "humans/humans.csv": humans }),
  ];
  const model = await startScriptedModel(({ body, prompts }) =>
    body.model === "small" && !prompts[0].includes("pseudocode") ? HALF : RIGHT,
  );
  onTestFinished(model.close);
  async function run(words: string) {
    const env = { OPENAI_BASE_URL: `${model.url}/v1` };
    const { code, stdout, stderr } = await proctor(words.split(" "), { store: store.folder, cwd, env });
    expect(code, stderr).toBe(0);
    return stdout;
  }

  await run(`scenario import cases.jsonl --to suite --sources ${join(cwd, "humans")}`);
  const evaluate = "eval suite --agent completion --set language=python";
  await run(`${evaluate} --model small --model large --repeat 2`);
  await run(`${evaluate} --model small --set hint=pseudocode`);
  await run(`${evaluate} --model tuned --label leaked-from=small`);

  const report = await run("report");
  expect(report).toMatch(/completion, small +1 +2 +0 +0 +0.500\n/);
  expect(report).toMatch(/pass@k, by k\nGROUP +1 +2\ncompletion, large +1 +1\n/);
  expect(report).toMatch(/Pseudocode hints\n.*\ncompletion, small +1 +0 +1 +1\n/);
  expect(report).toMatch(/Contamination risk\n.*\nsmall +tuned +1 +0 +1 +1\n/);
  expect(report).toMatch(/Rank among humans\n.*\ncompletion, large +1 +2 +3 +0.667\n/);
  expect(JSON.parse(await run("algorithm admit small model=large,language=python --json"))).toEqual([
    { problem: "sum", solvedBy: 1, triedBy: 2, decision: "admitted" },
  ]);

  await run("eval suite --agent completion --set language=javascript --model large");
  const mixed = await proctor(["algorithm", "risk", "small", "large"], { store: store.folder });
  expect(mixed.stderr).toContain("as in model=large,language=javascript");

  const viewer = await startViewer({ store, summarise: scoreTables });
  onTestFinished(() => viewer.close());
  const { page, problems } = await openPage(viewer.url);
  await tab(page, "Leaderboard");
  await sees(region(page, "Admission"), "admitted");
  for (const title of [
    "pass@k",
    "Tokens against AC rate",
    "Time completion curve",
    "Memory completion curve",
  ])
    await region(page, title).locator("circle").first().waitFor();
  await inspect(page, "algorithm");
  expect(problems).toEqual([]);
}, 600_000);
