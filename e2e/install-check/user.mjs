import { execFile, execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

/** @typedef {ReturnType<typeof createUser>} User */

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;
const NETWORK_VARIABLE = /^(https?_proxy|no_proxy|node_extra_ca_certs|ssl_cert_(file|dir))$/i;

/** @param {string} path */
export function giveToUser(path) {
  if (isRoot) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, path]);
}

/**
 * Someone who is not root, whose `home` is an empty npm project, and whose Node is the one in `node`.
 * @param {{ home: string, node: string, cache: string }} folders
 */
export function createUser({ home, node, cache }) {
  mkdirSync(home);
  writeFileSync(join(home, "package.json"), "{}");
  giveToUser(home);
  // Only when it is new, since another install may be using the cache.
  if (mkdirSync(cache, { recursive: true })) giveToUser(cache);

  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK_VARIABLE.test(name))),
    HOME: home,
    PATH: `${join(node, "bin")}:/usr/local/bin:/usr/bin:/bin`,
    npm_config_registry: execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim(),
    npm_config_cache: cache,
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
    // The native modules are really compiled, against this Node's headers. Optimising SQLite would take minutes.
    npm_config_build_from_source: "true",
    npm_config_nodedir: node,
    CFLAGS: "-O0",
    CXXFLAGS: "-O0",
    JOBS: "max",
  };
  const options = { env, ...(isRoot && { uid: NOBODY, gid: NOBODY }) };
  return {
    home,
    /** @type {(program: string, args: string[], cwd?: string) => Promise<{ stdout: string, stderr: string }>} */
    run(program, args, cwd = home) {
      const running = promisify(execFile)(program, args, { ...options, cwd, maxBuffer: Infinity });
      running.child.stdin?.end();
      return running;
    },
    /** @param {string} program @param {string[]} args */
    start: (program, args) =>
      spawn(program, args, { ...options, cwd: home, stdio: ["ignore", "pipe", "pipe"] }),
  };
}
