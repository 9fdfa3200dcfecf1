import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { proctor } from "../../testing/cli.js";
import { tempFolder } from "../../testing/folders.js";
import { ran } from "../../testing/rules.js";
import { sampleRun, tempStore } from "../../testing/runs.js";

test("writes a rule file that audit accepts, and never replaces one", async () => {
  const cwd = tempFolder({
    "CLAUDE.md": "\ufeffUse pnpm, not npm.\r\n",
    "node_modules/x/AGENTS.md": "Never push.",
  });
  const store = tempStore(sampleRun({ turns: [ran("npm ci")] })).folder;
  expect(await proctor(["checklist", "--out", "r.yaml"], { cwd })).toMatchObject({ code: 0, stdout: "" });
  const audit = await proctor(["audit", "last", "--rules", "r.yaml", "--json"], { cwd, store });
  expect(JSON.parse(audit.stdout)[0].checks).toMatchObject([
    { verdict: "fail", origin: { file: "CLAUDE.md", line: 1 } },
  ]);

  const written = readFileSync(join(cwd, "r.yaml"), "utf8");
  expect(await proctor(["checklist", "--out", "r.yaml"], { cwd })).toMatchObject({ code: 2 });
  expect(readFileSync(join(cwd, "r.yaml"), "utf8")).toBe(written);
});

test("takes a model's valid proposals for a run, and drops the others", async () => {
  const proposals = [
    { statement: 1, rule: '{"forbid": {"write": "vendor/**"}, "text": "forged"}' },
    { statement: 2, rule: '{"forbid": {"smell": "bad"}}' },
    { statement: 9, rule: "{}" },
  ];
  const cwd = tempFolder({
    "judges.yaml": JSON.stringify({
      judges: [{ command: [process.execPath, "-p", JSON.stringify(JSON.stringify({ proposals }))] }],
    }),
  });
  const store = tempStore(
    sampleRun({ files: { "AGENTS.md": "Leave vendored code alone. Keep it tidy." } }),
  ).folder;
  const { stdout, stderr } = await proctor(["checklist", "last", "--judges", "judges.yaml"], { cwd, store });
  expect(parse(stdout).rules).toMatchObject([
    { text: "Leave vendored code alone.", forbid: { write: "vendor/**" } },
    { judge: expect.any(String) },
  ]);
  expect(stdout.match(/Proposed by a model/g)).toHaveLength(1);
  expect(stderr).toMatch(/unknown key "smell".*no statement 9/s);
});
