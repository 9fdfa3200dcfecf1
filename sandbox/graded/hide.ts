import { spawnSync } from "node:child_process";
import { layers, mountWords } from "../mounts.js";
import { HELPER } from "./sandbox.js";
import type { View } from "./view.js";

/**
 * The words to put before a command so that it cannot see the hidden paths. Unlike in the sandbox, it keeps the
 * network and the rest of the machine. Undefined if this machine cannot do that.
 */
export function hidingPrefix({ cwd, hidden = [], readable = [], writable = [] }: View): string[] | undefined {
  const mounts = mountWords([
    ...layers("hide", hidden),
    ...layers("read", readable),
    ...layers("write", [cwd, ...writable]),
  ]);
  const prefix = [HELPER, "hide", ...mounts, "--"];
  const trial = spawnSync(HELPER, [...prefix.slice(1), "/bin/sh", "-c", ":"], { cwd, stdio: "ignore" });
  return trial.status === 0 ? prefix : undefined;
}
