// Runs the end-to-end tests in a network namespace with only loopback, so no agent can reach a real service.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { installTools, toolsFolder } from "./install.mjs";

installTools();

const unshare = process.getuid() === 0 ? ["--net"] : ["--net", "--map-root-user"];
const withLoopback = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];
const vitest = ["node_modules/.bin/vitest", "run", "--config", "e2e/vitest.config.ts"];
const { status, error } = spawnSync(
  "unshare",
  [...unshare, ...withLoopback, ...vitest, ...process.argv.slice(2)],
  {
    cwd: join(import.meta.dirname, ".."),
    env: { ...process.env, PROCTOR_E2E_TOOLS: toolsFolder },
    stdio: "inherit",
  },
);
if (error) console.error(`The end-to-end tests need Linux network namespaces: ${error.message}`);
process.exit(status ?? 1);
