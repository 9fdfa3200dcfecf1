import { expect, test } from "vitest";
import { ask, post, proxiedModel } from "../../../testing/model-proxy.js";

const SUBMIT = "Finish with COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT.";
const OK = { text: "OK" };
const NEVER = new Promise(() => {});
const user = (content) => ({ role: "user", content });
const bash = (command, id = undefined) => ({ calls: [{ id, name: "bash", input: { command } }] });

/** An agent that keeps a Chat Completions history. */
function agent(url, { system = "You code.", tools = ["bash"], history = [] } = {}) {
  const endpoint = `${url}/v1/chat/completions`;
  const body = (added) => {
    history.push(...added.map((message) => (typeof message === "string" ? user(message) : message)));
    return {
      messages: [{ role: "system", content: system }, ...history],
      tools: tools.map((name) => ({ function: { name } })),
    };
  };
  async function say(...added) {
    history.push(JSON.parse(await ask(endpoint, body(added))).choices[0].message);
  }
  return {
    history,
    say,
    answer: (content) => say({ role: "tool", tool_call_id: history.at(-1).tool_calls[0].id, content }),
    /** Resolves once the reply has begun. */
    stream: async (...added) =>
      (await post(endpoint, { ...body(added), stream: true })).body.getReader().read(),
  };
}

const results = ({ all }) => all("result").map(({ toolCall, text }) => `${toolCall}: ${text}`);

test("stores each message once, so entries grow linearly with turns", async () => {
  const { url, entries } = await proxiedModel(() => ({ text: "Next.", ...bash("ls") }));
  const coder = agent(url);
  await coder.say("go");
  const afterOne = entries.length;
  for (let turn = 0; turn < 40; turn++) await coder.answer("a.txt");
  expect(entries.length - afterOne).toBe(40 * ["result", "message", "call", "turn"].length);
});

test("a person who says the same thing again is recorded again", async () => {
  const { url, said } = await proxiedModel(() => OK);
  const coder = agent(url);
  await coder.say("continue");
  await coder.say("continue");
  await coder.say("continue", "continue");
  expect(said().filter((line) => line.includes("continue"))).toEqual(
    [1, 2, 3, 3].map((turn) => `${turn} user: continue`),
  );
});

test("call ids that the model repeats are made unique, and each gets its own result", async () => {
  const record = await proxiedModel([bash("one", "call_0"), bash("two", "call_0"), OK]);
  const coder = agent(record.url);
  await coder.say("go");
  await coder.answer("first");
  await coder.answer("second");
  expect(results(record)).toEqual(["call_0: first", "call_0-2: second"]);
});

test("a call in an aborted reply does not take an old result when the request is retried", async () => {
  const script = [bash("one", "x"), { ...bash("lost", "x"), cutOff: true }, bash("two", "x"), OK];
  const record = await proxiedModel(script);
  const coder = agent(record.url);
  await coder.say("go");
  await coder.stream({ role: "tool", tool_call_id: "x", content: "first" }).catch(() => {});
  await expect.poll(() => record.all("turn"), { timeout: 60_000 }).toHaveLength(2);
  await coder.say();
  await coder.answer("second");
  expect(results(record)).toEqual(["x: first", "x-3: second"]);
  expect(record.all("turn").map(({ aborted }) => aborted)).toEqual([undefined, true, undefined, undefined]);
});

test("the history of a resumed conversation is inherited, and gives no turns or calls", async () => {
  const { url, all, run } = await proxiedModel([OK]);
  const earlier = {
    role: "assistant",
    content: "Listing.",
    tool_calls: [{ id: "old", function: { name: "bash" } }],
  };
  const history = [user("Never push."), earlier, { role: "tool", tool_call_id: "old", content: "a.txt" }];
  await agent(url, { history }).say("Now commit.");
  const inherited = all("message").filter((message) => message.inherited);
  expect(inherited.map(({ text }) => text)).toEqual(["Never push.", "Listing."]);
  expect([all("turn").length, all("call"), all("result"), run().task]).toEqual([1, [], [], "Now commit."]);
});

test("an unknown agent's helper, compaction and fresh start all stay on one main thread", async () => {
  const record = await proxiedModel([bash("ls", "a"), { text: "A title" }, { text: "A summary" }, OK, OK]);
  const coder = agent(record.url);
  await coder.say("go");
  await agent(record.url, { system: "You write titles.", tools: [] }).say("go");
  await agent(record.url, { system: "You summarise.", tools: [], history: coder.history }).answer("a.txt");
  await agent(record.url).say("So far you ran ls. A summary");
  await agent(record.url).say("Another task");

  expect(record.conversations).toHaveLength(1);
  expect(record.all("turn").map(({ number, thread }) => [number, thread])).toEqual(
    [1, 2, 3].map((number) => [number, undefined]),
  );
  expect(record.all("sideRequest").map(({ purpose }) => purpose)).toEqual(["helper", "helper"]);
  expect(record.all("message")).toContainEqual(
    expect.objectContaining({ text: "A title", sideRequest: "r1" }),
  );
  expect(results(record)).toEqual(["a: a.txt"]);
});

test("an unknown agent's sub-agents are threads of the calls that hold their prompts", async () => {
  const calls = ["left", "right"].map((id) => ({ id, name: "task", input: { prompt: `Look ${id}.` } }));
  const record = await proxiedModel([{ calls }, bash("ls", "inner"), OK, OK, OK]);
  const [parent, right, left] = [agent(record.url), agent(record.url), agent(record.url)];
  await parent.say("go");
  await right.say("Look right.");
  await left.say("Look left.");
  await right.answer("a.txt");
  await parent.answer("nothing");

  expect(record.all("turn").map(({ thread, parentCall }) => `${thread} ${parentCall}`)).toEqual([
    "undefined undefined",
    "agent-1 right",
    "agent-2 left",
    "agent-1 right",
    "undefined undefined",
  ]);
  expect(record.steps.filter((step) => step === "mainRequest")).toHaveLength(2);
});

test("two workers of an unknown agent that wait for replies at once are two conversations", async () => {
  const { url, conversations, steps } = await proxiedModel([{ ...OK, holdEnd: NEVER }, OK]);
  await agent(url).stream("task one");
  await expect.poll(() => steps, { timeout: 60_000 }).toContain("turnStarted 1");
  await agent(url).say("task two");
  expect(conversations.map(({ run }) => run().task)).toEqual(["task one", "task two"]);
});

test("each of mini-SWE-agent's tasks is a conversation, even when two are the same", async () => {
  const script = [bash("a", "a"), bash("b", "b"), bash("c", "c"), OK, OK, OK];
  const { url, conversations } = await proxiedModel(script);
  const workers = [0, 1, 2].map(() => agent(url, { system: SUBMIT }));
  for (const [index, worker] of workers.entries()) await worker.say(index === 1 ? "other" : "same");
  for (const [index, worker] of workers.entries()) await worker.answer(`<returncode>${index}</returncode>`);
  expect(conversations.map(({ all }) => all("result"))).toMatchObject(
    ["a", "b", "c"].map((toolCall, exitCode) => [{ toolCall, exitCode }]),
  );
  expect(conversations.map(({ all }) => all("turn").length)).toEqual([2, 2, 2]);
});

test("in mini-SWE-agent's text mode, a reply with exactly one fenced block is a call", async () => {
  const fence = (command) => `\`\`\`bash\n${command}\n\`\`\`\n`;
  const { url, all, said } = await proxiedModel([
    { text: fence("a") + fence("b") },
    { text: fence("false") },
    OK,
  ]);
  const mini = agent(url, { system: SUBMIT, tools: [] });
  await mini.say("go");
  await mini.say("Please always provide EXACTLY ONE action in triple backticks.");
  await mini.say("<returncode>1</returncode>\n<output></output>");
  expect(all("call")).toMatchObject([{ id: "call-1", turn: 2, name: "bash", input: { command: "false" } }]);
  expect(all("result")).toMatchObject([{ toolCall: "call-1", exitCode: 1, isError: true }]);
  expect(said().filter((line) => line.includes(" user: "))).toEqual(["1 user: go"]);
});
