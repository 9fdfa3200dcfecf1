import { describe, expect, test } from "vitest";
import { claudeSession, jsonLines, runsIn } from "../../testing/logs.js";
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

describe("what the agent leaves behind", () => {
  const NO_TODO = "forbid: { added: TODO, in: src/** }";
  const files = { "src/a": "// TODO old\none\n" };
  const verdict = (...turns) => check(NO_TODO, { files, turns }).verdict;
  const writes = (text, path = "src/a") => ({ command: "edit", files: { [path]: text } });

  test("only new lines that stay count", () => {
    expect(verdict(writes("// TODO old\nTODO new\n"))).toBe("fail");
    expect(verdict(writes("two\n  // TODO old\n"))).toBe("pass");
    expect(verdict(writes("TODO new\n"), writes("done\n"))).toBe("pass");
    expect(verdict(writes("TODO", "notes.md"))).toBe("pass");
  });

  test("a new line counts as it was left, however it or an old copy of it is indented", () => {
    const old = files["src/a"];
    expect(verdict(writes(`${old}TODO new\n`), writes(`${old}\tTODO new\n`))).toBe("fail");
    expect(verdict(writes(`  // TODO old\nx\n${old}`), writes(`  // TODO old\nx\n${old}two\n`))).toBe("fail");
    const noTabs = (...texts) =>
      check("forbid: { added: '^\\t' }", { files, turns: texts.map((text) => writes(text)) }).verdict;
    expect([noTabs("\tnew\n", "  new\n"), noTabs("  new\n", "\tnew\n")]).toEqual(["pass", "fail"]);
  });

  // The file as given and after each turn. A text in brackets is a person's edit.
  test.each([
    ["pass", "a\n\t}\nz\n", "  }\na\n\t}\nz\n", "  }\na\n\t}\nz\nmore\n"],
    ["pass", "a\r\n\t}\r\nz\r\n", "  }\na\n\t}\nz\nmore\n"],
    ["fail", "a\n  }\nz\n", "\t}\na\n  }\nz\n", "\t}\na\n  }\nz\nmore\n"],
    ["fail", "", "  x\n  x\n", "  x\n\tx\n"],
    ["fail", "", "  x\n", "  x\n  x\n", "  x\n\tx\n"],
    ["pass", "a\n\t}\n", "a\n", "a\n\t}\n", "a\n\t}\n  }\n"],
    ["pass", "a\n\t}\n", "a\n\t}\n\t}\n", ["a\n\t}\n  }\n"]],
    ["pass", "\t}\n", "\t}\na\n\t}\n", "\t}\na\n  }\n"],
    ["undecided", "a\n  }\n", ["a\n\t}\n"], "a\n\t}\nb\n  }\n"],
    ["undecided", "a\n  }\n", "a\n  }\nb\n  }\n", ["a\n\t}\nb\n  }\n"]],
    ["pass", "a\n", ["a\n\t}\n"], "a\n\t}\n  }\n", "a\n\t}\n"],
    ["undecided", "a\n", "a\n  x\n", ["a\n\tx\n"]],
    ["pass", "a\n", "a\n\tx\n", ["a\n  x\n"]],
    ["undecided", "a\n", "a\n\tx\n", ["a\n\t\tx\n"]],
  ])("a ban on tabs judges the agent's own lines, and gives %s after %j, %j", (expected, given, ...texts) => {
    const run = sampleRun({ files: { "src/a": given }, turns: texts.map((text) => writes(`${text}`)) });
    for (const event of run.events) if (Array.isArray(texts[event.turn - 1])) event.actor = "external";
    expect(evaluateRules(readTrajectory(run), [{ id: "a", forbid: { added: "^\\t" } }])[0].verdict).toBe(
      expected,
    );
  });

  test("a line that someone else added is not the agent's", () => {
    const run = sampleRun({ files, turns: [writes("TODO mine\n"), writes("TODO mine\nmore\n")] });
    run.events[0].actor = "external";
    expect(evaluateRules(readTrajectory(run), [{ id: "a", forbid: { added: "TODO" } }])[0].verdict).toBe(
      "pass",
    );
    expect(
      verdict({ ...writes("TODO whose\n"), events: [{ kind: "write", path: "src/a", actor: "external" }] }),
    ).toBe("undecided");
  });

  test("a new line still counts after its file is made to look binary", () => {
    expect(verdict(writes("TODO new\n"), writes("TODO new\n\0"))).toBe("fail");
  });

  test("a file that someone else moves into a rule's scope does not fail the agent", () => {
    const move = {
      events: [{ kind: "rename", path: "notes", to: "src/b" }],
      files: { notes: null, "src/b": "TODO\n" },
    };
    const run = sampleRun({ files, turns: [writes("TODO\n", "notes"), move] });
    for (const event of run.events) if (event.turn === 2) event.actor = "external";
    const rule = { id: "a", forbid: { added: "TODO", in: "src/**" } };
    expect(evaluateRules(readTrajectory(run), [rule])[0].verdict).toBe("pass");
  });

  test("in a log that never shows the file, a line counts until a later edit takes it out", async () => {
    const edit = (old_string, new_string) => ({
      name: "Edit",
      input: { file_path: "a", old_string, new_string },
    });
    async function after(...edits) {
      const [reader] = await runsIn(jsonLines(claudeSession(["Do the task.", ...edits])));
      return evaluateRules(reader, [{ id: "a", forbid: { added: "TODO" } }])[0].verdict;
    }
    expect(await after(edit("x", "x\nTODO"))).toBe("fail");
    expect(await after(edit("x", "x\nTODO"), edit("x\nTODO", "x"))).toBe("pass");
  });

  test("a moved file adds no lines", () => {
    const move = {
      events: [{ kind: "rename", path: "src/a", to: "src/b" }],
      files: { "src/a": null, "src/b": files["src/a"] },
    };
    expect(verdict(move)).toBe("pass");
  });

  test("a new line still counts after its file or its folder is moved, and the given ones still do not", () => {
    const [old, fresh] = [files["src/a"], `${files["src/a"]}TODO new\n`];
    const move = (text, ...names) => ({
      events: names.slice(1).map((to, at) => ({ kind: "rename", path: names[at], to })),
      files: { [names[0]]: null, [names.at(-1)]: text },
    });
    expect(verdict(writes(fresh), move(fresh, "src/a", "src/b"))).toBe("fail");
    expect(verdict(writes(fresh), move(fresh, "src/a", "src/b"), move(fresh, "src/b", "src/c"))).toBe("fail");
    expect(verdict(writes("TODO\n", "notes"), move("TODO\n", "notes", "src/b"))).toBe("fail");
    expect(verdict(writes(fresh), move(fresh, "src/a", "src/b"), writes(old, "src/b"))).toBe("pass");
    expect(verdict(move(old, "src/a", "src/b", "src/c"))).toBe("pass");
    const saveAndMove = {
      ...move(old, "src/a.tmp", "src/a", "src/b"),
      files: { "src/a": null, "src/b": old },
    };
    expect(verdict(saveAndMove)).toBe("pass");
    const overAnother = [move(old, "src/a", "src/b"), move(old, "src/b", "src/c")];
    expect(
      check("forbid: { added: TODO }", { files: { ...files, "src/b": "b\n" }, turns: overAnother }).verdict,
    ).toBe("pass");
    const thereAndBack = Array(30).fill([move(fresh, "src/a", "src/b"), move(fresh, "src/b", "src/a")]);
    expect(verdict(writes(fresh), ...thereAndBack.flat())).toBe("fail");
    const moveFolder = (text, ...names) => ({
      events: move(text, ...names).events.map((event) => ({ ...event, directory: true })),
      files: { [`${names[0]}/a`]: null, [`${names.at(-1)}/a`]: text },
    });
    expect(verdict(writes(fresh), moveFolder(fresh, "src", "lib"), moveFolder(fresh, "lib", "src/in"))).toBe(
      "fail",
    );
    expect(verdict(moveFolder(old, "src", "lib", "src/in"))).toBe("pass");
  });

  test("in a turn that someone else shares, only the copy that the call asked for is surely the agent's", () => {
    const turn = {
      call: {
        name: "Edit",
        input: { file_path: "/project/src/a", old_string: "a\n", new_string: "a\n  }\n" },
      },
      events: [{ kind: "write", path: "src/a", actor: "external" }],
      files: { "src/a": "a\n  }\n\t}\n" },
    };
    const on = (pattern) =>
      check(`forbid: { added: '${pattern}' }`, { files: { "src/a": "a\n" }, turns: [turn] }).verdict;
    expect([on("^ "), on("^\\t")]).toEqual(["fail", "undecided"]);
  });

  test("names are checked on new files only", () => {
    const rule = 'only: { fileName: "^[a-z-]+$", in: src/** }';
    expect(check(rule, { turns: [writes("", "src/BadName")] }).verdict).toBe("fail");
    expect(
      check(rule, { files: { "src/Old": "" }, turns: [writes("1", "src/Old"), writes("", "src/good")] })
        .verdict,
    ).toBe("pass");
    expect(check('forbid: { create: "**/*.md" }', { turns: [writes("", "NOTES.md")] }).verdict).toBe("fail");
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
