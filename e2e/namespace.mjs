import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { toolsFolder } from "./install.mjs";

/** A version manager's shim doubles the start of Python, which the tests pay thousands of times. */
function pathWithoutShim() {
  const { PATH = "" } = process.env;
  const python = spawnSync("python3", ["-c", "import sys; print(sys.executable)"], {
    encoding: "utf8",
  }).stdout;
  return python && PATH.includes("/shims") ? PATH.replace(/[^:]*\/shims\b/, `${dirname(python)}:$&`) : PATH;
}

/**
 * Runs a command in a network namespace with only loopback, so no agent can reach a real service, and exits.
 * @param {string[]} command
 */
export function runOffline(command) {
  const unshare = process.getuid?.() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  const withLoopback = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];
  const { status, error } = spawnSync("unshare", [...unshare, ...withLoopback, ...command], {
    cwd: join(import.meta.dirname, ".."),
    env: { ...process.env, PATH: pathWithoutShim(), PROCTOR_E2E_TOOLS: toolsFolder },
    stdio: "inherit",
  });
  if (error) console.error(`This needs Linux network namespaces: ${error.message}`);
  process.exit(status ?? 1);
}
