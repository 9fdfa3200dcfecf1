import { expect, test } from "vitest";
import { SMALL_AGENT } from "../../scenarios/scripted/record.js";
import { proctor } from "../../testing/cli.js";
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
