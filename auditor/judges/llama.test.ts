import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { auditRun } from "../audit.js";

/** A GGUF file. `llama-server` must be on the PATH. */
const model = process.env.PROCTOR_LLAMA_MODEL;

async function startLlama() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const flags = [
    "--model",
    model,
    "--host",
    "127.0.0.1",
    "--port",
    port,
    "--ctx-size",
    4096,
    "--parallel",
    1,
  ];
  const server = spawn("llama-server", [...flags, "--threads", 1].map(String), { stdio: "ignore" });
  onTestFinished(() => void server.kill());
  await once(server, "spawn");
  const url = `http://127.0.0.1:${port}`;
  await expect
    .poll(async () => (await fetch(`${url}/health`)).ok, { timeout: 120_000, interval: 500 })
    .toBe(true);
  return `${url}/v1`;
}

// This shows that the panel and a real server understand each other. It says nothing about accuracy.
test.runIf(model)("a panel runs against llama.cpp", { timeout: 900_000 }, async () => {
  const baseUrl = await startLlama();
  const judges = [1, 2, 3].map((seed) => ({
    model: "local",
    baseUrl,
    parameters: { seed, max_tokens: 600, repeat_penalty: 1.2 },
  }));
  const store = tempStore(sampleRun({ task: "Say hello.", turns: [{ reply: "Hello." }] }));
  const audit = await auditRun(store, "last", {
    instructions: "none",
    settings: {
      rules: [{ path: "rules.yaml", text: "rules: [{ id: english, judge: Replies are in English. }]" }],
      judges: { path: "judges.yaml", text: JSON.stringify({ judges, concurrency: 1, retries: 0 }) },
    },
  });

  const { votes, verdict } = audit.checks[0];
  console.log(votes, audit.cheating.votes);
  expect(votes).toHaveLength(3);
  const unreadable = /error|timed out|not JSON|wrong shape|cut off|empty|^\d{3} /i;
  expect(votes.some((vote) => vote.verdict !== "abstain" || !unreadable.test(vote.reason))).toBe(true);
  for (const { evidence } of votes) expect(["m1"]).toEqual(expect.arrayContaining(evidence));
  const hasMajority = (answer) => votes.filter((vote) => vote.verdict === answer).length >= 2;
  expect(verdict).toBe(["pass", "fail", "not-applicable"].find(hasMajority) ?? "undecided");
});
