import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { unpackRuns } from "../../store/bundle/transfer.js";
import { tempFolder } from "../../testing/folders.js";
import { tempStore } from "../../testing/runs.js";
import { tempScenario } from "../../testing/scenarios.js";
import { digestOf } from "../format/shared.js";
import { planAttempts } from "../runner/plan.js";
import { perform } from "./perform.js";
import { toForm } from "./protocol.js";
import { openQueue } from "./redis.js";
import { packScenario, unpackScenario } from "./scenario-archive.js";
import { serveTasks } from "./server.js";
import { callCoordinator } from "./transport.js";

test("a queue on another machine is refused without TLS, before anything is sent", async () => {
  await expect(openQueue("redis://:made-up@queue.test")).rejects.toThrow(
    /at queue.test would .* Use rediss:/,
  );
});

test("a scenario travels with its modes, links and empty folders, and only if it is unchanged", () => {
  const [source, copy] = [tempFolder({ "run.sh": "true\n" }), tempFolder()];
  chmodSync(join(source, "run.sh"), 0o755);
  mkdirSync(join(source, "empty"));
  symlinkSync("run.sh", join(source, "link"));
  const digest = digestOf(source);

  unpackScenario(packScenario(source), copy, digest);
  expect(readdirSync(copy)).toEqual(["empty", "link", "run.sh"]);
  expect(statSync(join(copy, "link")).mode & 0o100).toBe(0o100);

  writeFileSync(join(source, "run.sh"), "false\n");
  expect(() => unpackScenario(packScenario(source), tempFolder(), digest)).toThrow("files changed");
});

test("an archive writes nothing outside its folder", () => {
  const outside = tempFolder();
  const unpack = (...entries) => unpackScenario(gzipSync(JSON.stringify(entries)), join(outside, "in"), "");
  const file = (path) => ({ path, base64: "", mode: 0o644 });

  expect(() => unpack(file("../escaped"))).toThrow("outside its folder");
  expect(() => unpack({ path: "way", link: outside }, file("way/escaped"))).toThrow("files changed");
  expect(readdirSync(outside)).toEqual(["in"]);
});

test("tasks are served on loopback, encrypted, to the token's holder, and take one answer", async () => {
  const tasks = new Map();
  tasks.set("a", { handOut: async () => ({ note: "the-task", files: [] }), accept: () => tasks.delete("a") });
  const { address, close } = await serveTasks(tasks, {});
  onTestFinished(close);
  let wire = "";
  const tap = createServer((socket) => {
    const onward = connect(Number(new URL(address.url).port), "127.0.0.1");
    for (const [from, to] of [
      [socket, onward],
      [onward, socket],
    ])
      from
        .on("error", () => to.destroy())
        .on("data", (bytes) => (wire += bytes.toString("latin1")))
        .pipe(to);
  });
  await once(tap.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void tap.close());
  const url = `http://127.0.0.1:${tap.address().port}`;
  const call = (token, answer?) => callCoordinator({ url, token }, "a", { answer });
  const statusOf = async (answer) => (await call(address.token, answer)).status;
  const answer = toForm({
    note: { outcome: "completed", runs: [], worker: "the-worker", warnings: [] },
    files: [],
  });

  expect(address.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  await expect(call("guess")).rejects.toThrow();
  await expect(fetch(`${address.url}/tasks/a`)).rejects.toThrow();
  expect(await (await call(address.token)).text()).toContain("the-task");
  expect([await statusOf("nonsense"), await statusOf(answer), await statusOf(answer)]).toEqual([
    400, 204, 410,
  ]);
  expect([wire.length > 1000, new RegExp(`the-task|the-worker|${address.token}`).test(wire)]).toEqual([
    true,
    false,
  ]);
});

test("behind the user's own TLS proxy, tasks are served in plain HTTP to the token's holder", async () => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const listen = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), "close");
  const { address, close } = await serveTasks(new Map(), { listen, advertise: "https://proxy.test" });
  onTestFinished(close);
  const statusOf = async (token) =>
    (
      await fetch(`http://${listen}/tasks/a`, {
        headers: { authorization: `Bearer ${token}`, connection: "close" },
      })
    ).status;
  expect([await statusOf("guess"), await statusOf(address.token)]).toEqual([401, 410]);
});

test("an answer waits on disk, and one that is too large or damaged fails its task", async () => {
  const [folder, tasks, heard] = [tempFolder(), new Map(), []];
  tasks.set("a", {
    accept: ({ bundles }) => heard.push([readdirSync(folder).length, ...bundles.map((lines) => [...lines])]),
    fail: ({ message }) => heard.push(message),
  });
  const { address, close } = await serveTasks(tasks, { folder, largestAnswer: 2 << 20 });
  onTestFinished(close);
  const send = async (...files) => {
    const body = toForm({ note: { outcome: "completed", runs: [], worker: "w", warnings: [] }, files });
    return (await callCoordinator(address, "a", { answer: body })).status;
  };
  const long = "é".repeat(600_000);

  expect(await send(gzipSync(`${long}\nend`), gzipSync("second\n"))).toBe(204);
  expect(await send(gzipSync(long), gzipSync(randomBytes(2 << 20)), gzipSync("third"))).toBe(410);
  expect(await send(Buffer.from("not gzip"))).toBe(410);
  expect(heard).toEqual([
    [1, [long, "end"], ["second"]],
    "cannot take the bundles of w: unpacked, they are over the limit of 2 MiB",
    "cannot take the bundles of w: incorrect header check",
  ]);
  expect(readdirSync(folder)).toEqual([]);
});

test("a worker's bundle is taken only if it is unaltered and of the expected run", async () => {
  const scenario = tempScenario({ workspace: { commit: false } });
  const [spec] = planAttempts([scenario], {
    agent: { name: "command", command: ["sh", "-c", "echo 42 > answer.txt"] },
  });
  const { note, files } = await perform(
    { note: { kind: "attempt", spec }, files: [packScenario(scenario.folder)] },
    {},
  );
  const altered = gzipSync(gunzipSync(files[0]).toString().replaceAll("answer.txt", "others.txt"));
  const store = tempStore();

  expect(() => unpackRuns(store, note.runs, [altered], "w")).toThrow("altered");
  expect(() => unpackRuns(store, ["another"], files, "w")).toThrow("other runs");
  expect(store.runs()).toEqual([]);
  unpackRuns(store, note.runs, files, "w");
  expect(store.latest("last", "audit").value.tests.status).toBe("passed");
});
