import { describe, expect, it } from "vitest";
import { bash, claudeSession, eventLines, jsonLines, runsIn } from "../../testing/logs.js";

const roles = (run) => run.messages().map(({ role }) => role);

it("merges a reply's lines, and tells the person from the harness", async () => {
  const lines = claudeSession([
    "<system-reminder>Rules</system-reminder>Fix it",
    bash("ls"),
    "Skill text",
    "So far",
    { text: "Done." },
  ]);
  lines[4].isMeta = true;
  Object.assign(lines[5], { isCompactSummary: true, parentUuid: null });
  const [run] = await runsIn(jsonLines(lines));
  expect(roles(run)).toEqual(["reminder", "user", "reasoning", "reminder", "summary", "assistant"]);
  expect(run.turns()).toHaveLength(2);
  expect(run.run).toMatchObject({
    task: "Fix it",
    workspace: "/repo",
    model: "model-a",
    status: "finished",
    conversationId: "session-1",
  });
});

it("gives no events for a refused call, or for one whose result the log does not reach", async () => {
  const refused = { ...bash("rm a", "The user doesn't want to proceed with this tool use."), isError: true };
  const [run] = await runsIn(jsonLines(claudeSession(["Go", refused, bash("rm b")]).slice(0, -1)));
  expect(run.result("toolu_u1").rejected).toBe(true);
  expect([run.calls().length, eventLines(run.events()), run.run.status]).toEqual([2, [], "interrupted"]);
});

it("splits files that were joined", async () => {
  const session = (id) => claudeSession(["Go", { text: "Done." }], { sessionId: id }, id);
  const runs = await runsIn(jsonLines([...session("a"), ...session("b")]));
  expect(runs.map(({ run }) => run.conversationId)).toEqual(["a", "b"]);
});

describe("sub-agents", () => {
  const main = claudeSession([
    "Go",
    { name: "Task", input: { prompt: "Look" }, details: { agentId: "x1" } },
    { text: "Done." },
  ]);
  const inner = (more) =>
    claudeSession(
      ["Look", bash("cat key"), { text: "Seen." }],
      { isSidechain: true, timestamp: main[2].timestamp, ...more },
      "s",
    );
  const file = jsonLines(inner({ agentId: "x1" }));

  it.each([
    ["inline", main.toSpliced(3, 0, ...inner()), {}],
    ["beside the log", main, { "agent-x1.jsonl": file }],
    [
      "in the session's folder",
      main,
      { "session-1/subagents/agent-x1.jsonl": file, "session-1/subagents/agent-acompact-1.jsonl": file },
    ],
  ])("are read %s", async (_, lines, others) => {
    const [run] = await runsIn(jsonLines(lines), others);
    expect(run.turns().map(({ parentCall }) => parentCall)).toEqual([
      undefined,
      "toolu_u1",
      "toolu_u1",
      undefined,
    ]);
    expect(eventLines(run.events({ turn: 2 }))).toEqual(["exec cat", "read /repo/key"]);
    expect(run.snapshots().map(({ turn }) => turn)).toEqual([0, 1, 4]);
  });

  it("leave a gap when their file is missing", async () => {
    const [run] = await runsIn(jsonLines(main));
    expect([...run.events()]).toMatchObject([{ kind: "gap", toolCall: "toolu_u1" }]);
    expect(run.run.coverage.model.level).toBe("partial");
  });
});
