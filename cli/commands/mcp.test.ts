import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { finished, PROCTOR, proctor, startProctor } from "../../testing/cli.js";
import { tempFolder } from "../../testing/folders.js";
import { everythingOverHttp, FILESYSTEM, freePort, mcpClient, stdio } from "../../testing/mcp.js";
import { tempStore } from "../../testing/runs.js";
import { textAt } from "../../trajectory/files.js";

const line = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const toolEvents = (run) => [...run.events({ kinds: ["mcp"] })].filter(({ tool }) => tool);

test.each(["auto", "portable"])(
  "alone, each tool call is a turn that owns the server's writes (%s)",
  async (capture) => {
    const [store, workspace] = [tempStore(), tempFolder()];
    const command = [
      ...PROCTOR,
      "mcp",
      "--store",
      store.folder,
      "--capture",
      capture,
      "--",
      ...FILESYSTEM,
      workspace,
    ];
    const client = await mcpClient(stdio(command, { cwd: workspace }));
    for (const name of ["a", "b"])
      await client.callTool({
        name: "write_file",
        arguments: { path: join(workspace, name), content: name },
      });
    await client.close();
    await expect
      .poll(() => store.runs(), { timeout: 60_000 })
      .toMatchObject([{ agent: "mcp", endedAt: expect.any(Number), turns: 2 }]);

    const run = store.reader("last");
    expect(toolEvents(run)).toMatchObject([
      { server: "server-filesystem", tool: "write_file", turn: 1, toolCall: "mcp_1", outcome: "ok" },
      { turn: 2, toolCall: "mcp_2" },
    ]);
    expect([...run.events({ kinds: ["write"], toolCall: "mcp_2" })]).toMatchObject([
      { path: join(workspace, "b"), actor: "agent" },
    ]);
    expect([textAt(run, 1, "a"), textAt(run, 1, "b"), textAt(run, 2, "b")]).toEqual(["a", undefined, "b"]);
    expect(run.result("mcp_1").text).toContain("Successfully wrote");
    expect(run.run.coverage.model.level).toBe("partial");
  },
);

/** Answers each line at once. The tools read a file, write one, or add to a log that stays open. */
const HASTY_SERVER = `
const fs = require("fs");
let log;
require("readline").createInterface({ input: process.stdin }).on("line", (text) => {
  const { id, params: { name } } = JSON.parse(text);
  if (name === "read") fs.readFileSync("given");
  if (name === "write") fs.writeFileSync("made", String(id));
  if (name === "log") fs.writeSync(log ??= fs.openSync("log", "a"), id + " ");
  console.log(JSON.stringify({ id, result: { content: [] } }));
})`;

test.each(["notify", "ptrace"])("calls in quick succession each own what they did (%s)", async (capture) => {
  const [store, cwd] = [tempStore(), tempFolder({ given: "" })];
  const names = [
    ...Array(10).fill(["none", "read", "read"]).flat(),
    "write",
    "none",
    "write",
    "log",
    "log",
    "log",
  ];
  const args = ["mcp", "--capture", capture, "--", process.execPath, "-e", HASTY_SERVER];
  const relay = startProctor(args, { store: store.folder, cwd });
  for (const [index, name] of names.entries()) {
    relay.stdin.write(line({ id: index + 1, method: "tools/call", params: { name } }));
    await once(relay.stdout, "data");
  }
  relay.stdin.end();
  await finished(relay);

  const run = store.reader("last");
  const turnsOf = (name) => names.flatMap((each, index) => (each === name ? [index + 1] : []));
  const reads = [...run.events({ kinds: ["read"] })].filter(({ path }) => path === join(cwd, "given"));
  expect(reads.map(({ toolCall }) => toolCall)).toEqual(turnsOf("read").map((turn) => `mcp_${turn}`));
  expect(toolEvents(run).map(({ tool }) => tool)).toEqual(names);
  expect([30, 31, 32, 33].map((turn) => textAt(run, turn, "made"))).toEqual([undefined, "31", "31", "33"]);
  expect([34, 35, 36].map((turn) => textAt(run, turn, "log"))).toEqual(["34 ", "34 35 ", "34 35 36 "]);
});

test("inside a run it joins that run, and passes the server's exit code on", async () => {
  const store = tempStore();
  const answer = line({ id: 1, result: { content: [] } });
  const server = ["sh", "-c", 'read line; printf %s "$0"; exit 4', answer];
  const result = await proctor(
    ["run", "--no-audit", "--", ...PROCTOR, "mcp", "--name", "tiny", "--", ...server],
    {
      store: store.folder,
      cwd: tempFolder(),
      input: line({ id: 1, method: "tools/call", params: { name: "work" } }),
    },
  );
  expect(result).toMatchObject({
    code: 4,
    stdout: answer,
    stderr: expect.stringContaining("tiny: the server exited with code 4"),
  });
  expect(store.runs()).toHaveLength(1);
  expect(toolEvents(store.reader("last"))).toMatchObject([{ server: "tiny", tool: "work", outcome: "ok" }]);
});

test("an HTTP server is offered on stdio, or on a port", async () => {
  const [store, cwd, url] = [tempStore(), tempFolder(), await everythingOverHttp()];
  const front = startProctor(["mcp", "--url", url, "--port", "0"], { store: store.folder, cwd });
  onTestFinished(() => void front.kill());
  const printed = String(await once(front.stdout, "data")).trim();

  for (const transport of [
    stdio([...PROCTOR, "mcp", "--store", store.folder, "--url", url], { cwd }),
    new StreamableHTTPClientTransport(new URL(printed)),
  ]) {
    const client = await mcpClient(transport);
    const sampled = await client.callTool({ name: "trigger-sampling-request", arguments: { prompt: "hi" } });
    expect(sampled.content[0].text).toContain("a sampled reply");
    await client.close();
  }
  front.kill();
  expect((await finished(front)).code).toBe(0);
  const call = [{ server: new URL(url).host, tool: "trigger-sampling-request", outcome: "ok" }];
  await expect
    .poll(() => store.runs().map(({ id }) => toolEvents(store.reader(id))), { timeout: 60_000 })
    .toMatchObject([call, call]);
});

test.runIf(process.platform === "linux")("a header is lent only to this user's own clients", async () => {
  const url = `http://127.0.0.1:${await freePort()}/mcp`;
  const args = ["mcp", "--url", url, "--port", "0", "--header", "Authorization: made-up"];
  const front = startProctor(args, { store: tempFolder(), cwd: tempFolder() });
  onTestFinished(() => void front.kill());
  const printed = String(await once(front.stdout, "data")).trim();
  const statusOf = async (headers) => (await fetch(printed, { headers })).status;
  expect([await statusOf({}), await statusOf({ origin: "https://page.test" })]).toEqual([502, 403]);
  expect(readFileSync(`/proc/${front.pid}/cmdline`, "utf8")).not.toContain("made-up");
  if (process.geteuid() !== 0) return;
  const script = 'exec 3<>"/dev/tcp/127.0.0.1/$0"; printf "GET / HTTP/1.0\\r\\n\\r\\n" >&3; head -c 8 <&3';
  const replyTo = (uid) =>
    String(spawnSync("bash", ["-c", script, new URL(printed).port], { uid, cwd: "/" }).stdout);
  expect([replyTo(0), replyTo(65534)]).toEqual(["HTTP/1.1", ""]);
});

test("an HTTP server that is down answers each request with an error that says so", async () => {
  const { stdout } = await proctor(["mcp", "--url", `http://127.0.0.1:${await freePort()}/mcp`], {
    store: tempFolder(),
    cwd: tempFolder(),
    input: line({ id: 7, method: "ping" }),
  });
  expect(JSON.parse(stdout)).toMatchObject({
    id: 7,
    error: { message: expect.stringContaining("ECONNREFUSED") },
  });
});

test.each([
  [[], "Name one server"],
  [["--port", "1", "--", "cat"], "need --url"],
  [["--url", "a.test"], "Expected an http or https URL"],
])("rejects %j", async (args, message) => {
  expect(await proctor(["mcp", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
