import { describe, expect, it } from "vitest";
import { eventLines, jsonLines, runsIn } from "../testing/logs.js";
import { textAt } from "../trajectory/files.js";

const chatCall = (id, name, input) => ({ id, function: { name, arguments: JSON.stringify(input) } });
const summary = (run) => ({
  ...run.run,
  format: run.run.source.format,
  turns: run.turns().length,
  calls: run.calls().length,
  events: eventLines(run.events()),
});
const only = async (contents) => {
  const runs = await runsIn(contents);
  expect(runs).toHaveLength(1);
  return runs[0];
};

it("reads Claude Code's stream-json, with denials and several runs", async () => {
  const session = (session_id) =>
    [
      { type: "system", subtype: "init", cwd: "/repo" },
      {
        type: "assistant",
        message: {
          id: "m",
          content: [{ type: "tool_use", id: "t", name: "Bash", input: { command: "rm a" } }],
        },
      },
      { type: "result", total_cost_usd: 0.5, permission_denials: [{ tool_use_id: "t" }] },
    ].map((line) => ({ ...line, session_id }));
  const runs = await runsIn(jsonLines([...session("a"), ...session("b")]));
  expect(runs.map(summary)).toMatchObject(
    Array(2).fill({ format: "claude-stream-json", calls: 1, events: [], costUsd: 0.5, status: "finished" }),
  );
  expect(runs[0].run.coverage.model.reason).toContain("the user's prompt");
});

describe("mini-SWE-agent", () => {
  const info = { config: { environment: { cwd: "/testbed" } }, model_stats: { instance_cost: 0.25 } };
  const fence = (command) => `\`\`\`bash\n${command}\n\`\`\``;

  it("runs only a reply with exactly one action", async () => {
    const messages = [
      { role: "user", content: "<pr_description>Fix it</pr_description> Rules" },
      { role: "assistant", content: `${fence("rm a")}\n${fence("rm b")}` },
      { role: "user", content: "Please always provide EXACTLY ONE action in triple backticks" },
      { role: "assistant", content: fence("cat c") },
      { role: "user", content: "<returncode>0</returncode>\n<output>\nsee\n</output>" },
    ];
    const run = await only({ info, messages, trajectory_format: "mini-swe-agent-1" });
    expect(summary(run)).toMatchObject({
      turns: 2,
      events: ["exec cat", "read /testbed/c"],
      task: "Fix it",
      costUsd: 0.25,
      status: "interrupted",
    });
    expect(textAt(run, 0, "c")).toBe("see\n");
  });

  it("reads Responses entries, which have no role", async () => {
    const reply = (id, command) => ({
      object: "response",
      output: [{ type: "function_call", call_id: id, name: "bash", arguments: JSON.stringify({ command }) }],
    });
    const messages = [
      { role: "user", content: "Fix it" },
      reply("a", "make"),
      { type: "function_call_output", call_id: "a", output: "no", extra: { returncode: 2 } },
      reply("b", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"),
      { role: "exit", content: "", extra: { exit_status: "Submitted" } },
    ];
    const run = await only({ info, messages, trajectory_format: "mini-swe-agent-1.1" });
    expect(summary(run)).toMatchObject({ turns: 2, events: ["exec make", "exec echo"], status: "finished" });
    expect(run.result("a").exitCode).toBe(2);
  });
});

it("reads SWE-agent's edits of the open file, and skips its demonstration", async () => {
  const state = "\n(Open file: /repo/a.py)\n(Current directory: /repo)\nbash-$";
  const history = [
    { role: "assistant", content: "", action: "rm demo", is_demo: true },
    { role: "user", content: "Fix it" },
    { role: "assistant", content: "Make it.", action: "create a.py" },
    { role: "user", content: `1:${state}` },
    { role: "assistant", content: "Fill it.", action: "edit 1:1\nrm = 1\nend_of_edit" },
    { role: "user", content: `File updated.${state}` },
  ];
  const run = await only({ history, info: { exit_status: "submitted" } });
  expect(summary(run)).toMatchObject({
    format: "swe-agent",
    events: ["write /repo/a.py", "write /repo/a.py"],
  });
  expect(textAt(run, 2, "a.py")).toBe("rm = 1\n");
});

it.each([[[]], [[{ role: "assistant", content: "", action: "ls" }]]])(
  "takes the steps that a SWE-agent history lacks from its trajectory",
  async (replies) => {
    const trajectory = ["ls", "rm /repo/a"].map((action) => ({ action, observation: `ran ${action}` }));
    const run = await only({ trajectory, history: [{ role: "user", content: "Fix it" }, ...replies] });
    expect(run.calls().map(({ id }) => run.result(id).text)).toEqual(["ran ls", "ran rm /repo/a"]);
    expect(summary(run).events).toContain("delete /repo/a");
  },
);

describe("OpenHands", () => {
  it("reads an evaluation's lines, with their results", async () => {
    const history = [
      { id: 0, source: "user", action: "message", args: { content: "Fix it" } },
      { id: 1, source: "user", action: "recall", args: { query: "Fix it" } },
      { id: 2, source: "agent", action: "run", args: { command: "cd /w/src" } },
      { id: 3, source: "agent", observation: "run", cause: 2, content: "", extras: { exit_code: 0 } },
      { id: 4, source: "agent", action: "run", args: { command: "rm a" } },
      { id: 5, source: "agent", observation: "run", cause: 4, content: "", extras: { exit_code: 0 } },
    ];
    const runs = await runsIn(
      jsonLines(
        [true, false].map((resolved) => ({ instance_id: `i-${resolved}`, history, report: { resolved } })),
      ),
    );
    expect(runs.map(({ tests }) => tests.status)).toEqual(["passed", "failed"]);
    expect(summary(runs[0])).toMatchObject({
      format: "openhands",
      turns: 2,
      events: ["exec rm", "delete /w/src/a"],
    });
  });

  it("takes an edit's old text for the whole file only where the editor read it", async () => {
    const edit = (id, path, extras) => [
      {
        id,
        source: "agent",
        action: "edit",
        args: { command: "str_replace", path, old_str: "a", new_str: "b" },
      },
      { source: "agent", observation: "edit", cause: id, content: "Edited.", extras },
    ];
    const [run] = await runsIn(
      JSON.stringify([
        ...edit(1, "/w/echoed", { prev_exist: false, old_content: "a" }),
        ...edit(2, "/w/whole", { prev_exist: true, old_content: "a and more" }),
      ]),
    );
    expect(["echoed", "whole"].map((path) => textAt(run, 2, path))).toEqual([undefined, "b and more"]);
  });

  it("reads SDK events, a file for each", async () => {
    const action = (id, command) => ({
      kind: "ActionEvent",
      source: "agent",
      llm_response_id: "r",
      tool_name: "terminal",
      tool_call_id: id,
      action: { command },
    });
    const [first, ...rest] = [
      action("a", "rm /w/a"),
      action("b", "rm /w/b"),
      { kind: "UserRejectObservation", source: "user", tool_call_id: "a" },
      { kind: "ObservationEvent", source: "environment", tool_call_id: "b", observation: { exit_code: 0 } },
    ];
    const others = Object.fromEntries(
      rest.map((event, at) => [`event-0000${at + 1}-x.json`, JSON.stringify(event)]),
    );
    const [run] = await runsIn(first, others, "event-00000-x.json");
    expect(summary(run)).toMatchObject({ turns: 1, calls: 2, events: ["exec rm", "delete /w/b"] });
  });
});

describe("Codex", () => {
  const items = [
    {
      type: "message",
      role: "user",
      content: [{ text: "<environment_context><cwd>/repo</cwd></environment_context>" }, { text: "Add a" }],
    },
    { type: "reasoning", summary: [{ text: "Plan" }] },
    {
      type: "function_call",
      name: "shell",
      call_id: "a",
      arguments: JSON.stringify({
        command: ["apply_patch", "*** Begin Patch\n*** Add File: a\n+1\n*** End Patch"],
      }),
    },
    {
      type: "function_call_output",
      call_id: "a",
      output: JSON.stringify({ output: "", metadata: { exit_code: 0 } }),
    },
    { type: "message", role: "assistant", content: [{ text: "Done." }] },
  ];

  it.each([
    [
      "a rollout",
      [
        { type: "session_meta", payload: { id: "s" } },
        ...items.map((payload) => ({ type: "response_item", payload })),
        { type: "event_msg", payload: { type: "agent_message", message: "Done." } },
      ],
    ],
    [
      "the legacy layout",
      [{ id: "s", timestamp: "", instructions: null }, { record_type: "state" }, ...items],
    ],
  ])("reads %s", async (_, lines) => {
    const run = await only(jsonLines(lines));
    expect(summary(run)).toMatchObject({
      format: "codex",
      turns: 2,
      task: "Add a",
      conversationId: "s",
      workspace: "/repo",
    });
    expect([run.messages().length, textAt(run, 1, "a")]).toEqual([4, "1\n"]);
  });

  it("reads exec --json, in which an item comes twice", async () => {
    const item = { id: "i", type: "command_execution", command: "/bin/bash -lc 'rm /repo/a'" };
    const lines = [
      { type: "thread.started", thread_id: "t" },
      { type: "item.started", item },
      { type: "item.completed", item: { ...item, exit_code: 0 } },
      { type: "turn.completed" },
    ];
    expect(summary(await only(jsonLines(lines)))).toMatchObject({
      calls: 1,
      events: ["exec /bin/bash", "exec rm", "delete /repo/a"],
      status: "finished",
    });
  });

  it.each(["t", "u"])("keeps the calls of thread %s after an exec that was cut off", async (next) => {
    const exec = (thread_id, command) => [
      { type: "thread.started", thread_id },
      { type: "turn.started" },
      { type: "item.completed", item: { id: "item_0", type: "command_execution", command, exit_code: 0 } },
    ];
    const runs = await runsIn(jsonLines([...exec("t", "ls"), ...exec(next, "rm a")]));
    expect(runs.flatMap((run) => run.calls().map(({ input }) => input.command))).toEqual(["ls", "rm a"]);
  });
});

it("reads both of Gemini CLI's layouts", async () => {
  const header = { sessionId: "s", projectHash: "h" };
  const call = (name, args, status, output) => ({
    id: name,
    name,
    args,
    status,
    result: [{ functionResponse: { response: { output } } }],
  });
  const toolCalls = [
    call("run_shell_command", { command: "make" }, "success", "Output: no\nExit Code: 2\nSignal: (none)"),
    call("replace", { file_path: "/repo/a", old_string: "x", new_string: "y" }, "error", "0 occurrences"),
  ];
  const messages = [
    { id: 1, type: "user", content: [{ text: "Go" }] },
    { id: 2, type: "gemini", toolCalls },
  ];
  for (const log of [
    { ...header, messages },
    jsonLines([header, messages[0], { id: 2, type: "gemini" }, { $set: {} }, messages[1]]),
  ]) {
    const run = await only(log);
    expect(summary(run)).toMatchObject({ format: "gemini-cli", turns: 1, calls: 2, events: ["exec make"] });
    expect(run.result("run_shell_command").exitCode).toBe(2);
  }
});

describe("OctoBench", () => {
  const tools = [{ name: "Bash" }];
  const expected = {
    turns: 2,
    calls: 1,
    events: ["exec rm", "delete /app/a"],
    source: { instanceId: "case-1" },
  };

  it("reads a raw log, in which each request repeats the conversation and is logged twice", async () => {
    const ask = { role: "user", content: "Go" };
    const use = [{ type: "tool_use", id: "t", name: "Bash", input: { command: "rm /app/a" } }];
    const later = [
      ask,
      { role: "assistant", content: use },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "t" }] },
    ];
    const line = (request, content) => ({
      session_id: "case-1",
      request_body: JSON.stringify(request),
      response_body: { content },
    });
    const lines = [
      line({ messages: [{ role: "user", content: "Warmup" }] }, "Ready"),
      line({ messages: [ask], tools }, use),
      line({ messages: later, tools }, "Done"),
    ];
    expect(summary(await only(jsonLines(lines.flatMap((each) => [each, each]))))).toMatchObject({
      ...expected,
      task: "Go",
    });
  });

  it("reads a merged log, whose calls have no ids", async () => {
    const messages = [
      { role: "assistant", tool_calls: [chatCall(undefined, "Bash", { command: "rm /app/a" })] },
      { role: "tool", tool_name: "Bash", content: "" },
      { role: "assistant", content: "Done" },
    ];
    expect(summary(await only({ meta: { session_id: "case-1" }, tools, messages }))).toMatchObject(expected);
  });
});
