import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../testing/folders.js";
import { makeSpawnHelperExecutable } from "./pty.js";

test("a helper that was shipped without the run bit can be started afterwards", () => {
  const helper = join(tempFolder({ "spawn-helper": "#!/bin/sh\nexit 7\n" }), "spawn-helper");
  expect(spawnSync(helper).error.code).toBe("EACCES");
  makeSpawnHelperExecutable(helper);
  expect(spawnSync(helper).status).toBe(7);
});
