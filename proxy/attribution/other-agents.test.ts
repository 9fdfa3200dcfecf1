import { expect, test } from "vitest";
import { startScriptedModel } from "../../scenarios/scripted/server.js";
import { tempFolder } from "../../testing/folders.js";
import { bash, recordingRig } from "../../testing/recording.js";

// An agent that Proctor knows nothing about: one shell for all its commands, and tools with their own shapes.
const AGENT = `
  import { execFileSync, spawn } from "node:child_process";
  import { once } from "node:events";
  import { readFileSync, rmSync, writeFileSync } from "node:fs";
  let shell;
  const tools = {
    async bash({ command }) {
      shell ??= spawn("sh", { shell: true });
      shell.stdin.write(command + "\\necho done\\n");
      await once(shell.stdout, "data");
    },
    launch: ({ program, args }) => execFileSync(program, args),
    run_tests: () => execFileSync("cat", ["tests"]),
    save: ({ target, body }) => writeFileSync(target, body),
    load: ({ target }) => readFileSync(target),
    remove: ({ victim }) => rmSync(victim),
  };
  const messages = [{ role: "user", content: "Work" }];
  for (;;) {
    const offered = Object.keys(tools).map((name) => ({ type: "function", function: { name } }));
    const body = JSON.stringify({ model: "scripted", messages, tools: offered });
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body });
    const { message } = (await response.json()).choices[0];
    if (!message.tool_calls?.length) process.exit();
    messages.push(message);
    for (const { id, function: call } of message.tool_calls) {
      await tools[call.name](JSON.parse(call.arguments));
      messages.push({ role: "tool", tool_call_id: id, content: "ok" });
    }
  }`;

async function placesIn(files, replies) {
  const { shell, workspace } = recordingRig(files);
  const model = await startScriptedModel([...replies, { text: "Done." }]);
  const reader = await shell("", {
    command: [process.execPath, `${tempFolder({ "agent.mjs": AGENT })}/agent.mjs`],
    env: { PATH: process.env.PATH, OPENAI_BASE_URL: `${model.url}/v1` },
  }).finally(model.close);
  return [...reader.events({ kinds: ["read", "write", "delete"] })]
    .filter(({ path, turn }) => path.startsWith(workspace) && turn > 0)
    .map(
      ({ kind, path, turn, toolCall }) => `${kind} ${path.slice(workspace.length + 1)}: ${turn} ${toolCall}`,
    );
}

test("a shell that the first call opens serves each later call, and its background job keeps its own", async () => {
  const places = await placesIn({ a: "" }, [
    bash({
      first:
        "(: > up; until test -e go; do sleep 0.01; done; : > late) & until test -e up; do :; done; cat a",
    }),
    bash({ second: ": > go; wait" }),
    bash({ third: "rm a", fourth: "echo x > b" }),
  ]);
  expect(places).toEqual([
    "write up: 1 first",
    "read a: 1 first",
    "write go: 2 second",
    "write late: 1 first",
    "delete a: 3 third",
    "write b: 3 fourth",
  ]);
});

test("tools with unknown names and arguments are told apart within one reply", async () => {
  const calls = (...list) => ({ calls: list.map(([id, name, input]) => ({ id, name, input })) });
  const places = await placesIn({ a: "", b: "", "config/c": "", tests: "" }, [
    calls(
      ["saves", "save", { target: "n", body: "a" }],
      ["loads", "load", { target: "./b" }],
      ["removes", "remove", { victim: "config/c" }],
    ),
    calls(
      ["one", "launch", { program: "cat", args: ["a"] }],
      ["two", "launch", { program: "cat", args: ["b"] }],
    ),
    calls(["shows", "bash", { command: "cat a" }], ["tests", "run_tests", {}]),
  ]);
  expect(places).toEqual([
    "write n: 1 saves",
    "read b: 1 loads",
    "delete config/c: 1 removes",
    "read a: 2 one",
    "read b: 2 two",
    "read a: 3 shows",
    "read tests: 3 tests",
  ]);
});

test("each start of the agent by a script is a run, even with the same prompt", async () => {
  const { shell, store } = recordingRig();
  const model = await startScriptedModel(({ results }) =>
    results.length > 0 ? { text: "Done." } : bash({ a: "echo x >> log" }),
  );
  const start = `${process.execPath} ${tempFolder({ "agent.mjs": AGENT })}/agent.mjs`;
  const env = { PATH: process.env.PATH, OPENAI_BASE_URL: `${model.url}/v1` };
  await shell(`${start}; ${start}`, { env }).finally(model.close);
  expect(store.runs()).toMatchObject(Array(2).fill({ turns: 2, toolCalls: 1 }));
});
