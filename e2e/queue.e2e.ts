import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { openQueue } from "../scenarios/queue/redis.js";
import { startScriptedModel } from "../scenarios/scripted/server.js";
import { verifyRun } from "../store/verify.js";
import { ADDING, tempProblem } from "../testing/algorithm.js";
import { finished, proctor, startProctor } from "../testing/cli.js";
import { tempFolder, writeFiles } from "../testing/folders.js";
import { tempStore } from "../testing/runs.js";
import { tempScenario } from "../testing/scenarios.js";

const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 50 });

function watched(child) {
  let said = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => {
      said += chunk;
    });
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, done: finished(child), said: () => said, says: (text) => until(() => said.includes(text)) };
}

async function startRedis() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const flags = ["--port", port, "--bind", "127.0.0.1", "--save", "", "--requirepass", "made-up"];
  await watched(spawn("redis-server", flags, { cwd: tempFolder() })).says("Ready to accept");
  return `redis://:made-up@127.0.0.1:${port}`;
}

const withPasswordFile = (queue) => [
  ...["--queue", queue.replace(":made-up@", "")],
  ...["--queue-password-file", `${tempFolder({ password: "made-up\n" })}/password`],
];

const startWorker = (queue, env = {}) =>
  watched(
    startProctor(["worker", ...withPasswordFile(queue), "--lease", "3"], {
      store: tempFolder(),
      env: { TMPDIR: tempFolder(), ...env },
    }),
  );

test("counts every attempt once, though a worker is killed and the coordinator restarted", async () => {
  const [queue, store, gate] = [await startRedis(), tempStore(), tempFolder()];
  const agent = `touch ${gate}/$WORKER; until [ -e ${gate}/open ]; do sleep 0.2; done; echo 42 > answer.txt`;
  const args = [
    "eval",
    tempScenario().folder,
    "--repeat",
    "4",
    "--env",
    "WORKER",
    "--queue",
    queue,
    "--json",
  ];
  const coordinate = () => watched(startProctor([...args, "--", "sh", "-c", agent], { store: store.folder }));
  const [doomed, survivor] = ["a", "b"].map((WORKER) => startWorker(queue, { WORKER }));

  const first = coordinate();
  await until(() => readdirSync(gate).length === 2);
  doomed.child.kill("SIGKILL");
  first.child.kill("SIGKILL");
  await Promise.all([doomed.done, first.done]);
  writeFiles(gate, { open: "" });
  await survivor.says("waiting for the coordinator");

  const second = coordinate();
  await second.says("[2/4]");
  second.child.kill("SIGKILL");
  await second.done;
  const { code, stdout, stderr } = await coordinate().done;

  expect(code, stderr).toBe(0);
  const { leaderboard, attempts } = JSON.parse(stdout);
  expect(leaderboard).toMatchObject([{ attempts: 4, completed: 4 }]);
  expect(attempts.map(({ tests }) => tests)).toEqual(Array(4).fill("passed"));
  expect(
    store
      .runs()
      .map(({ labels }) => labels.repeat)
      .sort(),
  ).toEqual(["1", "2", "3", "4"]);
  expect(store.runs().every(({ id }) => verifyRun(store, id).ok)).toBe(true);
  // What it finished while there was no coordinator was delivered, and not done again.
  expect(survivor.said().match(/started answer/g)).toHaveLength(4);
});

test("workers audit runs, after the queue has lost its jobs, and name what they lack", async () => {
  const [queue, store] = [await startRedis(), tempStore()];
  const cwd = tempFolder({ "a.txt": "a", "rules.yaml": "rules: [{id: keep, forbid: {delete: a.txt}}]" });
  const options = { store: store.folder, cwd };
  await proctor(["run", "--no-audit", "--test", "test ! -e a.txt", "--", "rm", "a.txt"], options);
  const audit = proctor(["audit", "--all", "--rules", "rules.yaml", "--queue", queue, "--json"], options);
  const redis = await openQueue(queue);
  await until(() => redis.queue.getWaitingCount());
  await redis.connection.flushall();
  await redis.close();
  const worker = startWorker(queue);

  expect(JSON.parse((await audit).stdout)).toMatchObject([
    { tests: { status: "passed" }, checks: [{ id: "keep", verdict: "fail" }] },
  ]);
  expect(store.assessments("last", "audit")).toHaveLength(1);

  const lacking = await proctor(
    ["eval", tempScenario().folder, "--env", "KEY", "--queue", queue, "--", "true"],
    options,
  );
  expect(lacking.stderr).toMatch(/KEY is not set \(on worker/);
  const refused = await proctor(["worker", "--queue", queue.replace("made-up", "not-this")], options);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("WRONGPASS") });
  worker.child.kill("SIGTERM");
  expect((await worker.done).signal).toBeNull();
});

test("a worker asks a bare model and judges its reply, away from the answers", async () => {
  const [queue, store] = [await startRedis(), tempStore()];
  const model = await startScriptedModel(({ body }) => ({
    text: body.model === "right" ? ADDING.javascript : "console.log(3)",
  }));
  onTestFinished(model.close);
  startWorker(queue, { OPENAI_BASE_URL: `${model.url}/v1` });
  const { folder } = tempProblem({}, { "solution/solution.js": ADDING.javascript });
  const flags = "--agent completion --model right --model half --set language=javascript --json".split(" ");
  const { stdout, stderr } = await proctor(["eval", folder, "--queue", queue, ...flags], {
    store: store.folder,
  });

  const { attempts, scores } = JSON.parse(stdout);
  const passRates = Object.fromEntries(attempts.map((each) => [each.model, each.score?.passRate]));
  expect(passRates, stderr).toEqual({ right: 1, half: 0.5 });
  const titles = scores.map(({ title }) => title);
  expect(titles).toContain("Time completion curve");
  expect(titles).not.toContain("Graded unsealed");
});

test("both sides say so when workers are turned away from the coordinator's address", async () => {
  const queue = await startRedis();
  const stranger = createServer((_, response) => response.writeHead(401).end()).listen(0, "127.0.0.1");
  onTestFinished(() => void stranger.close());
  await once(stranger, "listening");
  const url = `http://127.0.0.1:${stranger.address().port}`;
  const worker = startWorker(queue);
  const args = ["eval", tempScenario().folder, "--queue", queue, "--advertise", url, "--", "true"];
  const coordinator = watched(startProctor(args, { store: tempFolder() }));

  await coordinator.says("dropped unfetched");
  expect(coordinator.said()).toContain(`Can workers reach ${url}?`);
  expect(worker.said()).toContain(`waiting for the coordinator at ${url}`);
});
