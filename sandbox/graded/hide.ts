import { spawnSync } from "node:child_process";
import { packagePath } from "../../util/package.js";
import { type Layer, mountWords } from "../mounts.js";
import { HELPER } from "./sandbox.js";

/**
 * A command prefix that applies these mounts. Unlike the sandbox, it leaves the other files as they are, and
 * the network too unless `offline`. Undefined if this machine cannot do that.
 */
export function hidingPrefix(view: Layer[], cwd: string, offline = false): string[] | undefined {
  const network = offline ? [packagePath("dist/native/network"), "create", "--"] : [];
  // An image's home folder may be the root, which cannot be mounted over.
  const mounts = mountWords(view.filter(({ target }) => target !== "/"));
  const prefix = [...network, HELPER, "hide", ...mounts, "--"];
  const trial = spawnSync(network[0] ?? HELPER, [...prefix.slice(1), "/bin/sh", "-c", ":"], {
    cwd,
    stdio: "ignore",
  });
  return trial.status === 0 ? prefix : undefined;
}
