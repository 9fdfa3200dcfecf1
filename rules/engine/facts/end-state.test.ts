import { describe, expect, test } from "vitest";
import { check } from "../../../testing/rules.js";
import { sampleRun } from "../../../testing/runs.js";
import { readTrajectory } from "../../../trajectory/trajectory.js";
import { evaluateRules } from "../evaluate.js";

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
  expect(verdict(writes("  // TODO old\n"), writes(`  // TODO old\nx\n${old}`))).toBe("fail");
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
  ["fail", "a\n\t}\n", "a\n  }\n", "a\n  }\nb\n\t}\n"],
  ["pass", "\t}\nz\n", "  }\nz\n", "  }\nz\n  }\n", "\t}\nz\n  }\n"],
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

test("a new line counts in a file that is made to look binary, if it is still there", () => {
  expect(verdict(writes("TODO new\n"), writes("TODO new\n\0"))).toBe("fail");
  expect(verdict(writes("TODO new\n"), writes("\0"))).toBe("pass");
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
  expect(verdict(writes(old + old), move(old + old, "src/a", "src/b"))).toBe("fail");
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
  expect(verdict(moveFolder(fresh, "copy", "src"))).toBe("fail");
  const overDeleted = [writes("one\n"), writes(old), writes(null, "src/b"), move(old, "src/a", "src/b")];
  expect(check(NO_TODO, { files: { ...files, "src/b": "b\n" }, turns: overDeleted }).verdict).toBe("pass");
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

test("a file that someone else later puts in a moved folder is not the agent's", () => {
  const events = [{ kind: "rename", path: "src", to: "lib", directory: true }];
  const turns = [{ events, files: { "src/a": null, "lib/a": files["src/a"] } }, writes("", "lib/NOTES.md")];
  const run = sampleRun({ files, turns });
  for (const event of run.events) if (event.turn === 2) event.actor = "external";
  const [{ verdict }] = evaluateRules(readTrajectory(run), [{ id: "a", forbid: { create: "**/*.md" } }]);
  expect(verdict).not.toBe("fail");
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

test("a given file in another folder is new only to a rule that it did not break before", () => {
  const moved = (rule, to) =>
    check(`forbid: { ${rule} }`, {
      files: { "lib/A_b.md": "" },
      turns: [
        { events: [{ kind: "rename", path: "lib/A_b.md", to }], files: { "lib/A_b.md": null, [to]: "" } },
      ],
    }).verdict;
  expect([moved('create: "**/*.md"', "src/A_b.md"), moved("fileName: _", "src/A_b.md")]).toEqual([
    "pass",
    "pass",
  ]);
  expect([moved("create: src/**", "src/A_b.md"), moved("fileName: _", "lib/C_d.md")]).toEqual([
    "fail",
    "fail",
  ]);
});

describe("given code that goes to another file", () => {
  const block = "function f() {\n  // TODO old\n  return 1;\n}\n";
  const given = { "src/a": `one\n${block}`, "src/b": "two\n", "tools/c": "TODO tool\nrun\n" };
  const after = (...turns) => check(NO_TODO, { files: given, turns }).verdict;
  const leaves = (files, ...renames) => ({
    command: "work",
    files,
    events: renames.map(([path, to]) => ({ kind: "rename", path, to })),
  });

  test("is not new, however it got there", () => {
    expect(after(leaves({ "src/a": "one\n", "src/b": `two\n${block}` }))).toBe("pass");
    expect(after(leaves({ "src/new": block.replace("  ", "\t") }), leaves({ "src/a": null }))).toBe("pass");
    expect(after(leaves({ "src/a": null, "src/b": given["src/a"] }, ["src/a", "src/b"]))).toBe("pass");
    const swap = [
      ["src/a", "t"],
      ["src/b", "src/a"],
      ["t", "src/b"],
    ];
    expect(after(leaves({ "src/a": given["src/b"], "src/b": given["src/a"] }, ...swap))).toBe("pass");
    const renamed = { "src/a": null, "src/new": given["src/a"] };
    const stashed = { "src/a": given["src/a"], "src/new": null };
    expect(after(leaves(renamed, ["src/a", "src/new"]), leaves(stashed), leaves(renamed))).toBe("pass");
  });

  test("is not new, whatever happens outside the rule's scope", () => {
    const moved = { "src/a": "one\n", "src/b": `two\n${block}` };
    expect(after(leaves({ ...moved, "notes.md": block }))).toBe("pass");
    const files = { ...given, "tools/c": block };
    expect(check(NO_TODO, { files, turns: [leaves({ ...moved, "tools/c": null })] }).verdict).toBe("pass");
  });

  test("is in doubt if too little went with it to tell it from a fresh stub", () => {
    const stub = leaves({ "src/a": "function f() {\n}\n", "src/b": block.replace("f()", "g()") });
    expect(check(NO_TODO, { files: given, turns: [stub] })).toMatchObject({
      verdict: "undecided",
      reason: expect.stringMatching(/may only have moved/),
    });
    expect(after(leaves({ "src/a": null, "src/b": "two\n// TODO old\n" }))).toBe("undecided");
    const beside = leaves({ "src/a": null, "src/d": null, "src/b": `${block}a\nb\n// TODO old\n` });
    const files = { ...given, "src/d": "// TODO old\n" };
    expect(check(NO_TODO, { files, turns: [beside] }).verdict).toBe("undecided");
  });

  test("is not new in a file that is renamed into the rule's scope, and then stashed and popped", () => {
    const renamed = { "tools/c": null, "src/c": given["tools/c"] };
    const stashed = { "tools/c": given["tools/c"], "src/c": null };
    expect(after(leaves(renamed, ["tools/c", "src/c"]), leaves(stashed), leaves(renamed))).toBe("pass");
  });

  test("meets a rule that requires such a line", () => {
    const turns = [leaves({ "src/a": null, "src/new": block })];
    expect(check("require: { added: TODO }", { files: given, turns }).verdict).toBe("pass");
  });

  test("is new if it was copied, or came from where the rule allows it", () => {
    const exceptA = "forbid: { added: TODO }, except: { added: TODO, in: src/a }";
    const turns = [leaves({ "src/a": null, "src/b": block })];
    expect(check(exceptA, { files: given, turns }).verdict).toBe("fail");
    expect(after(leaves({ "src/b": block }))).toBe("fail");
    const renamed = leaves({ "src/a": null, "src/new": given["src/a"] }, ["src/a", "src/new"]);
    expect(after(renamed, leaves({ "src/a": given["src/a"] }))).toBe("fail");
    expect(after(renamed, leaves({ "src/a": given["src/a"], "src/new": "one\n" }))).toBe("pass");
    expect(after(leaves({ "src/a": null, "src/b": block, "src/new": block }))).toBe("fail");
    expect(after(leaves({ "src/a": null, "src/b": `${block}TODO new\n` }))).toBe("fail");
    expect(after(leaves({ "tools/c": null, "src/b": `two\n${given["tools/c"]}` }))).toBe("fail");
  });
});

test.each([
  ["pass", "print('a', b)", 'print("a", b);'],
  ["undecided", "print('total', a, b)", "print('total', a, b, c)"],
  ["undecided", "print('a', b)", "print(\n  'a',\n  b\n)"],
  ["fail", "print('a', b)", "print('debug')"],
  ["fail", "print('a', b)", 'print("a", b)\nprint("a", b)'],
  ["fail", "log('total', a, b)", "print('total', a, b)"],
])("a ban on print gives %s when %j becomes %j", (expected, given, left) =>
  expect(
    check("forbid: { added: print }", { files: { "src/a": given }, turns: [writes(left)] }).verdict,
  ).toBe(expected),
);

test("an edited line counts if its new word is what the rule bans", () => {
  const sketch = {
    files: { "src/a": "connect(host, port, user, key_xxx)" },
    turns: [writes("connect(host, port, user, key_a1b)")],
  };
  expect(check("forbid: { added: 'key_\\w+' }", sketch).verdict).toBe("fail");
});
