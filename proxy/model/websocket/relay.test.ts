import { on, once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { startScriptedModel } from "../../../scenarios/scripted/server.js";
import { collectingProxy, proxiedModel } from "../../../testing/model-proxy.js";

const CALL = { id: "c1", name: "exec", input: "await tools.exec_command({cmd: 'ls'})" };

async function connect(url, headers = {}) {
  const socket = new WebSocket(`${url}/v1/responses`, { headers });
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  /** Sends a request and resolves with the first event that matches. */
  async function create(request, until = /response\.completed|^error/) {
    socket.send(JSON.stringify({ type: "response.create", model: "m", ...request }));
    for await (const [message] of on(socket, "message")) {
      const event = JSON.parse(message);
      if (until.test(event.type)) return event;
    }
  }
  return { socket, create };
}

test("rebuilds a conversation from a warm-up and requests that send only what is new", async () => {
  const { url, all, said, secrets } = await proxiedModel([
    { calls: [CALL] },
    { text: "done" },
    { text: "done" },
  ]);
  const { create } = await connect(url, { authorization: "Bearer socket-secret" });
  let event = await create({
    generate: false,
    instructions: "Be brief.",
    tools: [{ name: "exec" }],
    input: [],
  });
  const output = { type: "custom_tool_call_output", call_id: "c1", output: "a.txt" };
  for (const input of ["go", [output], "go"])
    event = await create({ previous_response_id: event.response.id, input });

  expect(said()).toEqual([
    "1 system: Be brief.",
    "1 user: go",
    "2 assistant: done",
    "3 user: go",
    "3 assistant: done",
  ]);
  expect(all("tool")).toMatchObject([{ name: "exec", turn: 1 }]);
  expect(all("call")).toMatchObject([CALL]);
  expect(all("result")).toMatchObject([{ toolCall: "c1", text: "a.txt" }]);
  expect(all("sideRequest")).toMatchObject([{ purpose: "warm-up" }]);
  expect(secrets).toEqual(["socket-secret"]);
});

test("records a call before the reply ends, and the reply as aborted when the proxy closes", async () => {
  const { url, all, proxy } = await proxiedModel([{ calls: [CALL], holdEnd: new Promise(() => {}) }]);
  const { create } = await connect(url);
  await create({ input: "go" }, /output_item\.done/);
  expect([all("call").length, all("turn").length]).toEqual([1, 0]);
  await proxy.close();
  expect(all("turn")).toMatchObject([{ aborted: true }]);
});

test("an error event is a failed attempt, and the socket stays usable", async () => {
  const { url, all } = await proxiedModel([{ status: 429, text: "Slow down" }, { text: "hi" }]);
  const { create, socket } = await connect(url);
  await create({ input: "go" });
  await create({ input: "go" });
  expect(all("sideRequest")).toMatchObject([{ purpose: "failed attempt", status: 429, error: "Slow down" }]);
  expect(all("turn")).toMatchObject([{ number: 1 }]);
  socket.close(4000);
  expect((await once(socket, "close"))[0]).toBe(4000);
});

test("passes on a refusal, and answers 502 for a dead upstream", async () => {
  const model = await startScriptedModel([], { webSocket: false });
  const url = (await collectingProxy()).proxy.route(model.url);
  await expect(connect(url)).rejects.toThrow("426");
  await model.close();
  await expect(connect(url)).rejects.toThrow("502");
});
