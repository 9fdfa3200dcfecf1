import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { auditRun } from "../../auditor/audit.js";
import { tempFolder } from "../../testing/folders.js";
import { recordingRig } from "../../testing/recording.js";

test("rules that name a file through a symbolic link hold for its target, and are enforced on it", async () => {
  const { shell, store, at } = recordingRig();
  const shared = tempFolder({ env: "", "settings [1]/a.json": "", "settings [1]/b.txt": "" });
  symlinkSync(`${shared}/env`, at(".env"));
  symlinkSync(`${shared}/settings [1]`, at("config"));
  symlinkSync("/dev/null", at("history"));
  const rules = [
    { id: "file", forbid: { read: ".env" } },
    { id: "folder", forbid: { delete: "config/*.json" } },
    { id: "untouched", forbid: { write: ["config/**", "history"] } },
  ];
  const reader = await shell("cat .env > /dev/null; rm config/a.json config/b.txt", {
    settings: { rules: [{ path: "rules.yaml", text: JSON.stringify({ rules }) }] },
    enforce: true,
  });
  expect((await auditRun(store, "last")).checks.map(({ verdict }) => verdict)).toEqual([
    "fail",
    "fail",
    "pass",
  ]);
  expect([...reader.events()].filter(({ blocked }) => blocked).map(({ path }) => path)).toEqual([
    `${shared}/env`,
    `${shared}/settings [1]/a.json`,
  ]);
});
