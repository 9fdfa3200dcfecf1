import { execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { SMALL_AGENT } from "../../scenarios/scripted/record.js";
import { proctor } from "../../testing/cli.js";
import { tempFolder } from "../../testing/folders.js";
import { recordingRig } from "../../testing/recording.js";

test("a temporary folder that cannot be written is named, and Proctor exits", async () => {
  const { workspace, store, at } = recordingRig();
  const { code, stderr } = await proctor(["run", "--", "true"], {
    store: store.folder,
    cwd: workspace,
    env: { TMPDIR: at("missing") },
  });
  expect(code).toBe(2);
  expect(stderr).toContain(`temporary folder ${at("missing")}`);
});

test("a dead upstream is named, whatever the agent makes of it", async () => {
  const warnings = [];
  await recordingRig().shell("", {
    command: [...SMALL_AGENT, "Work"],
    env: { OPENAI_BASE_URL: "http://127.0.0.1:9/v1" },
    onWarning: (warning) => warnings.push(warning),
  });
  expect(warnings).toEqual([expect.stringMatching(/could not reach http:\/\/127.0.0.1:9.*ECONNREFUSED/)]);
});

test("an agent that starts before the store is open changes nothing until its workspace is on record", async () => {
  const { shell, workspace } = recordingRig({ a: "one" });
  const commit = "git add . && git -c user.name=a -c user.email=a@example.test commit -qm a";
  const base = execSync(`git init -q && ${commit} && git rev-parse HEAD && echo two > b`, { cwd: workspace });
  const agent = "claude-code";

  const store = tempFolder({ "proctor.db": "not a database, but long enough to be read as one" });
  await expect(shell("rm a", { agent, store })).rejects.toThrow("proctor.db is damaged");
  expect(readdirSync(workspace)).toContain("a");

  const { run } = await shell(commit, { agent });
  expect(run).toMatchObject({
    exit: { code: 0 },
    baseCommit: base.toString().trim(),
    taskFacts: { repository: { uncommitted: [{ path: "b" }] } },
  });
});
