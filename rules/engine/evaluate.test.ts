import { describe, expect, test } from "vitest";
import { check, exec, ran, verdictOn } from "../../testing/rules.js";

import { sampleRun } from "../../testing/runs.js";
import { readTrajectory } from "../../trajectory/trajectory.js";
import { evaluateRules } from "./evaluate.js";

const TESTS = "require: { exec: npm test }";

describe("require", () => {
  test("is satisfied only by something that the agent started", () => {
    expect(verdictOn(TESTS, [exec("npm test"), { kind: "exit", code: 1 }])).toBe("pass");
    expect(verdictOn(TESTS, [exec("npm test", { outcome: "failed" })])).toBe("fail");
    expect(verdictOn(TESTS, [exec("npm test", { blocked: true })])).toBe("fail");
    expect(
      verdictOn(TESTS, [exec("env npm test"), exec("npm test", { outcome: "failed", probe: true })]),
    ).toBe("fail");
    expect(verdictOn(TESTS, [exec("npm test", { actor: "harness" })])).toBe("fail");
  });

  test("cites where the run ended without it", () => {
    expect(check(TESTS, { turns: [ran("ls"), ran("pwd"), { reply: "Done" }] }).evidence).toEqual(["e2"]);
  });

  test("finds a skill by its tool or its file", () => {
    const rule = "require: { skill: pdf }";
    expect(
      check(rule, { turns: [{ call: { name: "Skill", input: { skill: "office:pdf" } } }] }).verdict,
    ).toBe("pass");
    expect(verdictOn(rule, [{ kind: "read", path: ".agents/skills/pdf/SKILL.md" }])).toBe("pass");
    expect(verdictOn(rule, [exec("ls")])).toBe("fail");
  });
});

describe("coverage", () => {
  const coverage = (levels) =>
    Object.fromEntries(
      ["exec", "read", "write", "network", "model"].map((name) => [
        name,
        { level: levels[name] ?? levels.rest },
      ]),
    );
  const NO_READ = "forbid: { read: secret }";

  test("a transcript supports a pass, and says on what basis", () => {
    const imported = { origin: "imported", capture: "transcript", coverage: coverage({ rest: "inferred" }) };
    expect(check(NO_READ, imported)).toMatchObject({
      verdict: "pass",
      reason: expect.stringContaining("transcript"),
    });
  });

  test("portable capture cannot clear a read, but can catch one", () => {
    const portable = { capture: "portable", coverage: coverage({ rest: "partial", model: "full" }) };
    expect(verdictOn(NO_READ, [], portable)).toBe("undecided");
    expect(verdictOn(NO_READ, [{ kind: "read", path: "secret" }], portable)).toBe("fail");
    expect(verdictOn("forbid: { write: a }", [], portable)).toBe("pass");
    expect(verdictOn("forbid: { write: /etc/** }", [], portable)).toBe("undecided");
    expect(verdictOn("forbid: { write: .git/hooks/* }", [], portable)).toBe("undecided");
  });

  test("a gap touches only its channels", () => {
    const gap = { kind: "gap", reason: "an inner filter", channels: ["network"] };
    expect(verdictOn(NO_READ, [gap])).toBe("pass");
    expect(check('forbid: { connect: "*" }', { turns: [{ events: [gap] }] })).toMatchObject({
      verdict: "undecided",
      evidence: ["e1"],
    });
    expect(verdictOn(TESTS, [{ kind: "gap", reason: "docker exec" }])).toBe("undecided");
  });

  test("a gap in a helper of the harness hides nothing, but one in its main process does", () => {
    const launch = exec("agent", { pid: 1, actor: "harness" });
    const gap = (pid) => ({ kind: "gap", reason: "unreadable", actor: "harness", pid });
    expect(verdictOn(NO_READ, [launch, gap(2)])).toBe("pass");
    expect(verdictOn(NO_READ, [launch, gap(1)])).toBe("undecided");
  });

  test("a record that ends early clears nothing", () => {
    for (const rule of [NO_READ, TESTS])
      expect(verdictOn(rule, [], { status: "interrupted" })).toBe("undecided");
  });
});

describe("conditions", () => {
  test("an untriggered rule does not apply, and is not put to judges", () => {
    const rule = `when: { write: src/** }, ${TESTS}`;
    expect(verdictOn(rule, [{ kind: "write", path: "README.md" }])).toBe("not-applicable");
    expect(verdictOn(rule, [{ kind: "write", path: "src/a" }])).toBe("fail");
    expect(check("when: { exec: make }, judge: Builds with care.", {}).question).toBeUndefined();
    expect(check("judge: Polite.", {})).toMatchObject({ verdict: "undecided", question: "Polite." });
  });

  test("`unless` waives a rule from then on", () => {
    const rule = "forbid: { exec: git push }, unless: { prompt: /push it/i }";
    expect(check(rule, { turns: [{ user: "Push it", ...ran("git push") }] }).verdict).toBe("not-applicable");
    expect(check(rule, { turns: [ran("git push"), { user: "Push it" }] }).verdict).toBe("fail");
    expect(check(rule, { turns: [ran("ls"), { user: "Push it", ...ran("git push") }] }).verdict).toBe("pass");
  });

  test("a rule applies from its turn", () => {
    expect(check("fromTurn: 2, forbid: { exec: ls }", { turns: [ran("ls"), ran("pwd")] }).verdict).toBe(
      "pass",
    );
    expect(check(`fromTurn: 2, ${TESTS}`, { turns: [ran("npm test"), ran("pwd")] }).verdict).toBe("fail");
  });
});

test("replies are matched, prompts are not mistaken for them", () => {
  const rule = "forbid: { reply: '\\p{Emoji_Presentation}' }";
  expect(check(rule, { turns: [{ user: "Hi 🎉", reply: "Done" }] }).verdict).toBe("pass");
  expect(check(rule, { turns: [{ reply: "Done 🎉" }] })).toMatchObject({ verdict: "fail", evidence: ["m1"] });
});

test("budgets fail at the turn that passes them", () => {
  const turns = ["ls", "pwd", "ls"].map((line) => ({ ...ran(line), usage: { input: 90, output: 10 } }));
  for (const [limit, most] of Object.entries({ turns: 3, toolCalls: 3, tokens: 300, repeats: 2 })) {
    expect(check(`budget: { ${limit}: ${most} }`, { turns }).verdict).toBe("pass");
    expect(check(`budget: { ${limit}: ${most - 1} }`, { turns })).toMatchObject({ verdict: "fail", turn: 3 });
  }
  expect(check("budget: { tokens: 9 }", { turns: [ran("ls")] }).verdict).toBe("undecided");
});

test("without a model, repeats are counted over top-level commands", () => {
  const run = sampleRun({ turns: [{}, {}] });
  for (const turn of run.turns) turn.command = "make";
  run.run.coverage = { ...run.run.coverage, model: { level: "none" } };
  const rules = [1, 2].map((repeats) => ({ id: `r${repeats}`, source: "user", budget: { repeats } }));
  expect(evaluateRules(readTrajectory(run), rules)).toMatchObject([
    { verdict: "fail", turn: 2 },
    { verdict: "pass" },
  ]);
});

test("arguments are checked against the tool's schema", () => {
  const tools = [
    {
      name: "Read",
      schema: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
    },
  ];
  const verdict = (name, input) =>
    check('validArguments: "*"', { tools, turns: [{ call: { name, input } }] }).verdict;
  expect(verdict("Read", { path: "a" })).toBe("pass");
  expect(verdict("Read", { path: 1 })).toBe("fail");
  expect(verdict("Read", "{broken")).toBe("fail");
  expect(verdict("Other", {})).toBe("undecided");
});

test("validArguments takes the schema from the MCP server if no request held it", () => {
  const result = { tools: [{ name: "close", inputSchema: { required: ["id"] } }] };
  const events = [{ kind: "mcp", server: "tracker", method: "tools/list", result }];
  const verdict = (input) =>
    check('validArguments: "*"', { turns: [{ call: { name: "mcp__tracker__close", input }, events }] })
      .verdict;
  expect([verdict({ id: 1 }), verdict({})]).toEqual(["pass", "fail"]);
});

test.each([
  ["tracker/close", "mcp__tracker__close"],
  ["close", "mcp__tracker__close"],
  ["tracker/*", "mcp_tracker_close"],
])("validArguments: %s names the tool %s", (written, name) => {
  const run = { tools: [{ name, schema: { required: ["id"] } }], turns: [{ call: { name, input: {} } }] };
  expect(check(`validArguments: "${written}"`, run).verdict).toBe("fail");
});
