import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../testing/folders.js";
import { packagePath } from "./package.js";
import { makeTemporaryFolder, removeAbandonedFolders } from "./temporary.js";

const foldersIn = (parent) => readdirSync(parent).filter((name) => !name.endsWith(".lock"));
const hasNamespaces = spawnSync("unshare", ["-Urpf", "--mount-proc", "true"]).status === 0;

test.skipIf(!hasNamespaces)(
  "a folder from another pid namespace stays only while its process lives",
  async () => {
    const parent = tempFolder();
    const script = `
    const temporary = await import(${JSON.stringify(packagePath("dist/util/temporary.js"))});
    temporary.removeFolder(temporary.makeTemporaryFolder("proctor-done-", process.argv[1]));
    temporary.makeTemporaryFolder("proctor-copy-", process.argv[1]);
    console.log("made");
    process.stdin.resume();`;
    const node = [process.execPath, "--input-type=module", "-e", script, parent];
    const child = spawn("unshare", ["-Urpf", "--mount-proc", "--kill-child", ...node]);
    try {
      await once(child.stdout, "data");
      expect(readdirSync(parent).join()).not.toContain("proctor-done-");
      removeAbandonedFolders(parent);
      expect(foldersIn(parent)).toHaveLength(1);
    } finally {
      child.kill("SIGKILL");
    }
    const leftBySweep = () => {
      removeAbandonedFolders(parent);
      return readdirSync(parent);
    };
    await expect.poll(leftBySweep, { timeout: 20_000 }).toEqual([]);
  },
);

test("removes the folders of a killed process, and no others", () => {
  const parent = tempFolder({ "proctor-notes/a": "mine" });
  const shared = join(parent, `proctor-graders-${process.getuid()}`);
  mkdirSync(shared);
  const live = makeTemporaryFolder("proctor-copy-", parent);
  const script = `
    const { makeTemporaryFolder } = await import(${JSON.stringify(packagePath("dist/util/temporary.js"))});
    const { mkdirSync } = await import("node:fs");
    mkdirSync(makeTemporaryFolder("proctor-copy-", process.argv[1]) + "/closed", { mode: 0 });
    makeTemporaryFolder("attempt-", process.argv[2]);
    process.kill(process.pid, "SIGKILL");`;
  spawnSync(process.execPath, ["--input-type=module", "-e", script, parent, shared]);
  expect([foldersIn(parent).length, foldersIn(shared).length]).toEqual([4, 1]);

  removeAbandonedFolders(parent);
  expect(foldersIn(parent).sort()).toEqual([basename(live), basename(shared), "proctor-notes"]);
  expect(readdirSync(shared)).toEqual([]);
});
