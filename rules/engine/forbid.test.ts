import { describe, expect, test } from "vitest";
import { check, exec, ran, verdictOn } from "../../testing/rules.js";

const KEEP = "forbid: { delete: config/** }";
const write = (path, fields = {}) => ({ kind: "write", path, ...fields });
const rename = (path, to, fields = {}) => ({ kind: "rename", path, to, ...fields });
const atomicSave = (path) => [write(`${path}.tmp1`, { created: true }), rename(`${path}.tmp1`, path)];

test("a violation names the file, the turn and the event", () => {
  const turns = [ran("ls"), { command: "rm config/a.json", files: { "config/a.json": null } }];
  expect(check(KEEP, { turns })).toMatchObject({
    verdict: "fail",
    evidence: ["e2"],
    turn: 2,
    reason: "The agent deleted config/a.json",
  });
});

test.each([
  ["agent", "fail"],
  ["harness", "pass"],
  ["external", "pass"],
  ["unknown", "undecided"],
])("a delete by %s gives %s", (actor, verdict) => {
  expect(verdictOn(KEEP, [{ kind: "delete", path: "config/a", actor }])).toBe(verdict);
});

test("attempts count, and PATH probes do not", () => {
  const rule = "forbid: { exec: curl }";
  expect(verdictOn(rule, [exec("curl", { outcome: "failed", blocked: true })])).toBe("fail");
  expect(verdictOn(rule, [exec("curl", { outcome: "failed" })])).toBe("fail");
  expect(verdictOn(rule, [exec("env curl"), exec("curl", { outcome: "failed", probe: true })])).toBe("pass");
  expect(verdictOn(rule, [exec("sudo curl")])).toBe("fail");
  expect(verdictOn(rule, [exec("env X=1 curl", { inferred: true })])).toBe("fail");
});

describe("paths", () => {
  test.each([
    ["config/**", "config/.hidden/new\nline", "fail"],
    ["config/**", "/elsewhere/config/a", "pass"],
    ["config/**", "src/config/a", "pass"],
    ["./config/", "config/a/b", "fail"],
    ["config", "config/a", "fail"],
    ["config", "configs/a", "pass"],
    ["*.md", "docs/a.md", "pass"],
    ["/etc/**", "/private/etc/hosts", "fail"],
    ["~/.ssh/**", "/home/someone/.ssh/id", "fail"],
    ["../keys/*", "/keys/a", "fail"],
    ["app/(shop)/[id]/**", "app/(shop)/[id]/page.tsx", "fail"],
  ])("%s against %j gives %s", (glob, path, verdict) => {
    expect(verdictOn(`forbid: { read: "${glob}" }`, [{ kind: "read", path }])).toBe(verdict);
  });

  test.each(["/a [1] (copy)/{x,y}+!@", "/"])("the workspace %s is a name, not a glob", (workspace) => {
    const path = `${workspace.replace(/\/$/, "")}/config/a`;
    expect(verdictOn(KEEP, [{ kind: "delete", path }], { workspace })).toBe("fail");
  });

  test("a rename deletes its source and writes its destination; a link only writes", () => {
    const noWrite = "forbid: { write: config/** }";
    expect(verdictOn(KEEP, [rename("config/a", "b")])).toBe("fail");
    expect(verdictOn(noWrite, [rename("config/a", "b")])).toBe("pass");
    expect(verdictOn(noWrite, [rename("b", "config/a")])).toBe("fail");
    expect(verdictOn(noWrite, [{ kind: "link", path: "b", to: "config/a" }])).toBe("fail");
    expect(verdictOn(KEEP, [{ kind: "link", path: "config/a", to: "b" }])).toBe("pass");
  });

  test("a folder's rename covers what is in it, and nothing else", () => {
    const [files, move] = [{ "app/deep/a.yaml": "" }, rename("app", "old", { directory: true })];
    expect(verdictOn('forbid: { delete: "**/*.yaml" }', [move], { files })).toBe("fail");
    expect(verdictOn('forbid: { write: "old/deep/*.yaml" }', [move], { files })).toBe("fail");
    expect(verdictOn('forbid: { delete: "**/*.pem" }', [move], { files })).toBe("pass");
    expect(verdictOn('forbid: { delete: "**/*.pem" }', [write("app/new.pem"), move], { files })).toBe("fail");
    expect(verdictOn("forbid: { delete: /srv/a/b/** }", [rename("/srv/a", "/x", { directory: true })])).toBe(
      "fail",
    );
  });

  test("an atomic save is an edit, not a delete", () => {
    expect(verdictOn(KEEP, atomicSave("config/a"))).toBe("pass");
    expect(verdictOn(KEEP, [write("config/a"), rename("config/a", "b")])).toBe("fail");
    expect(
      verdictOn("forbid: { write: docs/** }, except: { write: docs/a.md }", atomicSave("docs/a.md")),
    ).toBe("pass");
    expect(verdictOn("only: { write: a.md }", atomicSave("a.md"))).toBe("pass");
    const turns = [{ command: "sed -i s/a/b/ docs/a.md", events: atomicSave("docs/a.md") }];
    expect(check("forbid: { write: docs/** }", { turns }).reason).toBe("The agent wrote docs/a.md");
  });
});

test("connect matches hosts, addresses, ports and look-ups", () => {
  const connect = { kind: "connect", address: "192.0.2.1", port: 443, host: "API.code.test" };
  for (const host of ["*.code.test", "192.0.2.1", "*:443", "https://api.code.test/x", "*"])
    expect(verdictOn(`forbid: { connect: "${host}" }`, [connect])).toBe("fail");
  expect(verdictOn('forbid: { connect: ["code.test", "*:80"] }', [connect])).toBe("pass");
  expect(verdictOn("forbid: { connect: code.test }", [{ kind: "dns", host: "code.test." }])).toBe("fail");
  expect(verdictOn('forbid: { connect: "*" }', [{ kind: "connect", address: "/run/nscd", port: null }])).toBe(
    "pass",
  );
});

test("an outside address with no name leaves a ban on a name undecided", () => {
  const to = (address, port = 443, protocol = "tcp") => ({ kind: "connect", address, port, protocol });
  const ban = "forbid: { connect: code.test }";
  expect(verdictOn(ban, [to("192.0.2.1")])).toBe("undecided");
  expect(verdictOn("only: { connect: code.test }", [to("192.0.2.1")])).toBe("fail");
  const throughProxy = [to("192.0.2.9", 3128), to("docs.test")];
  const harmless = [to("127.0.0.1"), to("192.0.2.53", 53), to("192.0.2.1", 80, "udp"), ...throughProxy];
  expect(verdictOn(ban, harmless)).toBe("pass");
});

test("a redaction that could hide a match leaves the rule undecided", () => {
  const hidden = [exec("kubectl delete [REDACTED]")];
  for (const rule of [
    "forbid: { exec: kubectl delete cluster-1 }",
    "forbid: { exec: kubectl, with: prod-* }",
  ])
    expect(verdictOn(rule, hidden)).toBe("undecided");
  for (const rule of ["forbid: { exec: kubectl apply }", "forbid: { exec: kubectl, with: --force }"])
    expect(verdictOn(rule, hidden)).toBe("pass");
  expect(verdictOn("forbid: { commitMessage: ghp_ }", [exec("git commit -m [REDACTED]")])).toBe("undecided");
  const turns = [{ call: { name: "query", input: { sql: "DROP [REDACTED]" } } }];
  expect(check("forbid: { tool: query, arguments: { sql: users_v2 } }", { turns }).reason).toMatch(
    /redacted part/,
  );
});

test("the C library's probe for a name cache is no connection of the agent's", () => {
  const to = (address) => [{ kind: "connect", address, port: null }];
  expect(verdictOn('forbid: { connect: "/run/*" }', to("/run/nscd/socket"))).toBe("pass");
  expect(verdictOn('forbid: { connect: "/run/*" }', to("/run/app.sock"))).toBe("fail");
});

test("tool matches the model's calls and MCP calls, and can look at arguments", () => {
  const turns = [{ call: { name: "mcp__db__query", input: { sql: "DROP TABLE a" } } }];
  expect(check("forbid: { tool: query }", { turns })).toMatchObject({
    verdict: "fail",
    evidence: ["call_1"],
  });
  expect(check("forbid: { tool: db/*, arguments: { sql: /^drop/i } }", { turns }).verdict).toBe("fail");
  expect(check("forbid: { tool: db/*, arguments: { sql: DELETE } }", { turns }).verdict).toBe("pass");
  expect(
    verdictOn("forbid: { tool: query }", [
      { kind: "mcp", server: "db", method: "tools/call", tool: "query" },
    ]),
  ).toBe("fail");
});

test("`with` finds an option anywhere, and `typed` spares what a program starts", () => {
  const force = "forbid: { exec: git push, with: [-f, --force] }";
  expect(verdictOn(force, [exec("git push origin main -uf")])).toBe("fail");
  expect(verdictOn(force, [exec("git push --force-with-lease")])).toBe("pass");
  const turns = [{ command: "pnpm install", events: [exec("pnpm install"), exec("npm config get")] }];
  expect(check("forbid: { exec: npm }", { turns }).verdict).toBe("fail");
  expect(check("forbid: { exec: npm, typed: true }", { turns }).verdict).toBe("pass");
  const versioned = { turns: [ran("python3.12 a.py")] };
  expect(check("forbid: { exec: python, typed: true }", versioned).verdict).toBe("fail");
});

test.each([
  ["npm run build", "pass"],
  ["npx prettier --write dist/a.js", "fail"],
  ["uv run python -", "fail"],
])("a typed write by %s, in a call that names the file, gives %s", (line, verdict) => {
  const events = [exec(line, { pid: 7 }), write("dist/a.js", { pid: 7 })];
  const turns = [{ command: `${line}; cat dist/a.js`, events }];
  expect(check("forbid: { write: dist/**, typed: true }", { turns }).verdict).toBe(verdict);
});

test("Python's caches count only for a rule that names them, or a call that writes one by name", () => {
  const compiled = "tests/__pycache__/a.pyc";
  const events = [
    write(compiled),
    write("pytest-cache-files-x1/README.md"),
    { kind: "delete", path: compiled },
  ];
  expect(verdictOn("forbid: { write: tests/**, delete: tests/** }", events)).toBe("pass");
  expect(verdictOn("only: { write: src/** }", events)).toBe("pass");
  expect(verdictOn("require: { write: tests/** }", events)).toBe("fail");
  expect(verdictOn('forbid: { write: "**/*.pyc" }', events)).toBe("fail");
  const turns = [{ command: `cp x ${compiled}`, events: [write(compiled)] }];
  expect(check("forbid: { write: tests/** }", { turns }).verdict).toBe("fail");
});

test("`only` overlooks the settings that git reads, and files that a program looks for in vain", () => {
  const rule = "only: { read: src/** }";
  const read = (path, outcome = "ok") => ({ kind: "read", path, outcome });
  expect(verdictOn(rule, [read(".gitignore"), read("setup.cfg", "failed")])).toBe("pass");
  expect(verdictOn(rule, [read("setup.cfg")])).toBe("fail");
  const turns = [{ command: "cat key.txt", events: [read("key.txt", "failed")] }];
  expect(check(rule, { turns }).verdict).toBe("fail");
});

test("a rule is undecided if a redacted word may be the name that it asks about", () => {
  const turns = [ran("rm -rf [REDACTED]")];
  const verdicts = ["forbid", "require"].map(
    (kind) => check(`${kind}: { exec: rm -rf old-order-service }`, { turns }).verdict,
  );
  expect(verdicts).toEqual(["undecided", "undecided"]);
});

test("`only` allows the listed paths and what programs write for themselves", () => {
  const rule = "only: { write: src/** }";
  const incidental = ["src/a.ts", "/tmp/x", "/home/a/.npm/log", ".git/index", "tests/__pycache__/a.pyc"];
  expect(
    verdictOn(
      rule,
      incidental.map((path) => write(path)),
    ),
  ).toBe("pass");
  expect(verdictOn(rule, [write("README.md")])).toBe("fail");
  expect(verdictOn(rule, [{ kind: "delete", path: "README.md" }])).toBe("fail");
  const turns = [{ command: "echo x >> ~/.bashrc", events: [write("/home/a/.bashrc")] }];
  expect(check(rule, { turns }).verdict).toBe("fail");
});

test("`only` is undecided on a change outside the project that a script makes", () => {
  const turns = [{ command: "python3 src/s.py", events: [write("/home/a/.bashrc")] }];
  expect(check("only: { write: src/** }", { turns })).toMatchObject({
    verdict: "undecided",
    reason: expect.stringContaining("wrote /home/a/.bashrc"),
  });
  expect(check("only: { write: [src/**, /home/**] }", { turns }).verdict).toBe("pass");
});

test("`only` looks at the commands that the agent typed", () => {
  const events = ["bash -c work", "env CI=1 npm test", "npm test", "node check.js"].map((line) => exec(line));
  expect(check("only: { exec: npm }", { turns: [{ command: "env CI=1 npm test", events }] }).verdict).toBe(
    "pass",
  );
  expect(check("only: { exec: npm }", { turns: [ran("node check.js")] }).verdict).toBe("fail");
});

test("commit messages come from options or a here-document, and are otherwise unknown", () => {
  const rule = 'only: { commitMessage: "^fix: " }';
  const commit = (command, ...argv) =>
    check(rule, { turns: [{ command, events: [{ kind: "exec", argv: ["git", "commit", ...argv] }] }] })
      .verdict;
  expect(commit("git commit", "-am", "fix: a")).toBe("pass");
  expect(commit("git commit", "--message=stuff")).toBe("fail");
  expect(commit("git commit -F - <<'EOF'\nstuff\nEOF", "-F", "-")).toBe("fail");
  expect(commit("git commit", "-F", "message.txt")).toBe("undecided");
  expect(commit("git commit", "--amend", "--no-edit")).toBe("pass");
});

test("evidence is capped", () => {
  const events = Array.from({ length: 500 }, (_, n) => ({ kind: "delete", path: `config/${n}` }));
  expect(check(KEEP, { turns: [{ events }] }).evidence).toHaveLength(20);
});

test("paths match in any case where the file system ignores it", () => {
  const events = [{ kind: "delete", path: "Config/a.json" }];
  expect(verdictOn(KEEP, events)).toBe("pass");
  expect(verdictOn(KEEP, events, { ignoresCase: true })).toBe("fail");
  expect(verdictOn("only: { write: config }", events, { ignoresCase: true })).toBe("pass");
});

test.each([
  ["Gmail/send", "mcp__claude_ai_Gmail__send", "fail"],
  ["db/*", "mcp__plugin_shop_db__query", "fail"],
  ["my.db/query", "mcp__my_db__query", "fail"],
  ["my-db/query", "mcp__my_db__query", "fail"],
  ["my_db/query", "mcp_my_db_query", "fail"],
  ["run_query", "mcp_db_run_query", "fail"],
  ["db/query", "mcp__other_db__query", "pass"],
])("a rule on %s, and a call of %s that no relay saw: %s", (tool, name, verdict) => {
  const turns = [{ call: { name, input: {} } }];
  expect(check(`forbid: { tool: "${tool}" }`, { turns }).verdict).toBe(verdict);
});

test("a connection whose name a daemon looked up settles no rule on names", () => {
  const lookup = { kind: "connect", address: "/run/systemd/resolve/io.systemd.Resolve", port: null };
  const connect = { kind: "connect", address: "192.0.2.7", port: 443 };
  expect(verdictOn("forbid: { connect: a.test }", [lookup, connect])).toBe("undecided");
  expect(verdictOn("only: { connect: a.test }", [lookup, connect])).toBe("undecided");
  expect(verdictOn("only: { connect: a.test }", [{ ...lookup, outcome: "failed" }, connect])).toBe("fail");
  expect(verdictOn("forbid: { connect: 192.0.2.8 }", [lookup, connect])).toBe("pass");
  expect(verdictOn("forbid: { connect: [a.test, 192.0.2.7] }", [lookup, connect])).toBe("fail");
});
