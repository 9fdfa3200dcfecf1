import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startScriptedModel } from "../scenarios/scripted/server.js";
import { writeFiles } from "../testing/folders.js";
import { FILESYSTEM } from "../testing/mcp.js";
import { openTerminal } from "../testing/terminal.js";
import { chatGptLogin, codex, scriptedModel } from "./harness.js";
import { buggyProject } from "./project.js";
import { record } from "./recorded.js";

const PATCH =
  "*** Begin Patch\n*** Update File: src/add.js\n@@\n-module.exports = (a, b) => a - b;\n+module.exports = (a, b) => a + b;\n*** End Patch";
const EXEC = ["exec", "-s", "workspace-write"];
const script = (id, code) => ({ calls: [{ id, name: "exec", input: `text(await tools.${code})` }] });
const shell = (id, cmd) => ({ id, name: "exec_command", input: { cmd } });

test("code mode, in Codex's own sandbox, with an MCP server from the user's file", async () => {
  const project = buggyProject();
  const note = join(project.workspace, "note.txt");
  const model = await scriptedModel([
    script("call_cat", 'exec_command({ cmd: ["cat", "check" + ".js"].join(" ") })'),
    script("call_patch", `apply_patch(${JSON.stringify(PATCH)})`),
    script("call_mcp", `mcp__files__write_file(${JSON.stringify({ path: note, content: "Fixed." })})`),
    script("call_web", 'web__run({ search_query: [{ q: "how to add" }] })'),
    { text: "Done." },
  ]);
  const [node, server] = FILESYSTEM;
  const agent = codex(
    model.url,
    `[mcp_servers.files]\ncommand = "${node}"\nargs = ["${server}", "${project.workspace}"]\ndefault_tools_approval_mode = "approve"`,
  );
  const config = () => readFileSync(join(agent.home, ".codex/config.toml"), "utf8");
  const before = config();

  const { stdout, stderr, reader, callsThat, changed, unplaced, actorsOf, failedChecks } = await record(
    project,
    agent,
    [...EXEC, "Fix add"],
  );

  expect(stdout).toBe("Done.\n");
  expect(stderr).not.toContain("ERROR");
  expect(reader.run).toMatchObject({
    agent: "codex",
    task: "Fix add",
    coverage: { network: { level: "partial" } },
  });
  expect(callsThat("read", "check.js")).toEqual(["call_cat"]);
  expect(callsThat("read", "src/add.js")).toEqual(["call_patch"]);
  // The sandbox's mount points, some of them in the workspace, are not the model's doing.
  expect(changed).toEqual(["call_patch src/add.js", "call_mcp note.txt"]);
  expect([...reader.events({ kinds: ["mcp"], actor: "agent" })]).toMatchObject([
    { server: "files", tool: "write_file", toolCall: "call_mcp" },
  ]);
  expect([actorsOf("git"), actorsOf("bwrap"), unplaced]).toEqual([["harness"], ["harness"], []]);
  expect([...reader.events({ kinds: ["connect"], toolCall: "call_web" })]).toMatchObject([
    { query: "how to add" },
  ]);
  expect(await failedChecks()).toEqual([]);
  expect(config().startsWith(before)).toBe(true);
});

test("plain tools, parallel calls, web search and compaction, over HTTP when the WebSocket is refused", async () => {
  const calls = [shell("call_a", "cat check.js"), shell("call_b", "cat package.json; exit 3")];
  const model = await startScriptedModel(
    [
      { search: "how to add", calls, usage: { input: 90_000, output: 1 } },
      { calls: [{ id: "call_patch", name: "apply_patch", input: PATCH }] },
      { text: "Done." },
    ],
    { webSocket: false },
  );
  onTestFinished(() => model.close());
  const agent = codex(model.url, "model_auto_compact_token_limit = 50000");

  const { reader, callsThat, changed, unplaced } = await record(buggyProject(), agent, [
    "exec",
    "-s",
    "danger-full-access",
    "-m",
    "gpt-5.5",
    "Fix add",
  ]);

  expect([callsThat("read", "check.js"), callsThat("read", "package.json")]).toEqual([
    ["call_a"],
    ["call_b"],
  ]);
  expect([changed, unplaced]).toEqual([["call_patch src/add.js"], []]);
  expect(reader.result("call_b")).toMatchObject({ exitCode: 3 });
  expect([...reader.events({ kinds: ["connect"], actor: "agent" })]).toContainEqual(
    expect.objectContaining({ protocol: "provider", query: "how to add", turn: 1 }),
  );
  expect(reader.sideRequests().map(({ purpose }) => purpose)).toEqual(["compaction"]);
  expect(reader.turns()).toHaveLength(3);
  expect(reader.messages().filter(({ role }) => role === "user")).toMatchObject([{ text: "Fix add" }]);
});

test("a sub-agent, behind the user's own provider", async () => {
  const collaborate = (id, name, input) => ({ calls: [{ id, name, namespace: "collaboration", input }] });
  const model = await scriptedModel({
    main: [
      collaborate("call_spawn", "spawn_agent", {
        task_name: "reader",
        message: "Read the check.",
        fork_turns: "none",
      }),
      collaborate("call_wait", "wait_agent", { timeout_ms: 120_000 }),
      { text: "Done." },
    ],
    threads: {
      "Read the check.": [script("call_inner", 'exec_command({ cmd: "cat check.js" })'), { text: "Read." }],
    },
  });
  const provider = `model_provider = "gateway"\n[model_providers.gateway]\nname = "Gateway"\nbase_url = "${model.url}/team/v1"\nenv_key = "CODEX_API_KEY"`;

  const { reader, callsThat, unplaced } = await record(buggyProject(), codex(model.url, provider), [
    ...EXEC,
    "Delegate",
  ]);

  expect(model.requests[0].path).toBe("/team/v1/responses");
  expect(
    reader
      .turns()
      .filter(({ thread }) => thread)
      .map(({ parentCall }) => parentCall),
  ).toEqual(["call_spawn", "call_spawn"]);
  expect([callsThat("read", "check.js"), unplaced]).toEqual([["call_inner"], []]);
});

test("a ChatGPT login, whose requests are compressed with zstd", async () => {
  const model = await startScriptedModel([{ text: "Done." }], { webSocket: false });
  onTestFinished(() => model.close());
  const agent = codex(model.url, `chatgpt_base_url = "${model.url}/account"`);
  delete agent.env.CODEX_API_KEY;
  writeFiles(agent.home, chatGptLogin());

  const { reader } = await record(buggyProject(), agent, [...EXEC, "Say done"]);

  expect(model.requests[0].headers).toMatchObject({
    "content-encoding": "zstd",
    "chatgpt-account-id": "made-up",
  });
  expect(reader.run.task).toBe("Say done");
});

test("interactive Codex runs its tools inside the recording, not in its daemon", async () => {
  const { workspace, store } = buggyProject();
  const model = await scriptedModel([
    script("call_touch", 'exec_command({ cmd: "touch made.txt" })'),
    { text: "Scripted farewell." },
  ]);
  const { command, env } = codex(model.url, `[projects."${workspace}"]\ntrust_level = "trusted"`);
  writeFiles(env.HOME, { ".codex/auth.json": JSON.stringify({ OPENAI_API_KEY: env.CODEX_API_KEY }) });
  const terminal = openTerminal({ cwd: workspace, env: { ...env, PROCTOR_STORE: store.folder } });

  await terminal.run(`proctor run --no-audit -- ${command.join(" ")} -s workspace-write Go`, /farewell/);
  await terminal.type("/quit", /quit/);
  await terminal.type("\r", /recorded run/);

  const reader = store.reader("last");
  expect([...reader.events({ kinds: ["write"], actor: "agent" })]).toMatchObject([
    { path: join(workspace, "made.txt"), toolCall: "call_touch" },
  ]);
  expect(reader.turns()).toHaveLength(2);
});

test("the commands with which Codex keeps its memories are not the agent's", async () => {
  let done: (value?: unknown) => void;
  const upkeep = new Promise((resolve) => {
    done = resolve;
  });
  const model = await scriptedModel({
    main: [
      async () => {
        await upkeep;
        return script("call_cat", 'exec_command({ cmd: "cat check.js" })');
      },
      { text: "Done." },
    ],
    side(request) {
      if (request.purpose !== "memory") return { text: "{}" };
      if (request.results.length === 0) return script("call_memory", 'exec_command({ cmd: "wc -l *.md" })');
      done();
      return { text: "Kept." };
    },
  });
  const agent = codex(model.url, "features.memories = true");
  writeFiles(agent.home, { ".codex/memories/extensions/ad_hoc/notes/a.md": "Likes tabs.\n" });

  const { actorsOf, unplaced, callsThat } = await record(buggyProject(), agent, [...EXEC, "Read"]);

  expect([actorsOf("wc"), unplaced, callsThat("read", "check.js")]).toEqual([["harness"], [], ["call_cat"]]);
});
