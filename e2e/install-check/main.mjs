// Installs the package outside the checkout in each of the ways below, or those named as arguments, and uses
// it. npm and Proctor both run as an ordinary user, on a Node from conda-forge.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { root } from "../../scripts/sources.mjs";
import { installConda, installDebian } from "../install.mjs";
import { packAndCheck } from "./contents.mjs";
import { usePackage } from "./use.mjs";
import { createUser, giveToUser } from "./user.mjs";

/**
 * @typedef {object} Way
 * @property {string} node
 * @property {(user: import("./user.mjs").User) => Promise<{ project: string, proctor: string }>} install
 */

const scratch = mkdtempSync(join(tmpdir(), "proctor-install-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
chmodSync(scratch, 0o755);

/** @param {string} project */
const inProject = (project) => ({ project, proctor: join(project, "node_modules/.bin/proctor") });

/** @type {Record<string, Way>} */
const WAYS = {
  /** From the last commit, on the oldest Node that the package accepts. */
  git: {
    node: "20.19",
    async install({ home, run }) {
      const repository = join(home, "proctor.git");
      execFileSync("git", ["clone", "--quiet", "--bare", "--no-local", root, repository]);
      giveToUser(repository);
      await run("npm", ["install", `git+file://${repository}`]);
      return inProject(home);
    },
  },
  global: {
    node: "22",
    async install({ home, run }) {
      const prefix = join(home, "global");
      await run("npm", ["install", "--global", "--prefix", prefix, tarball]);
      return { project: join(prefix, "lib"), proctor: join(prefix, "bin/proctor") };
    },
  },
  /** npm 12 skips install scripts that nobody has allowed. */
  "scripts-blocked": {
    node: "24",
    async install({ home, run }) {
      await run("npm", ["exec", "--yes", "--", "npm@12", "install", tarball]);
      const installed = inProject(home);
      await assert.rejects(run(installed.proctor, ["run", "--", "true"]), {
        code: 2,
        stderr: /^proctor: .*`proctor doctor --build`.*\n$/,
      });
      await run(installed.proctor, ["doctor", "--build"]);
      return installed;
    },
  },
};

/** @param {string} name */
async function check(name) {
  const way = WAYS[name];
  if (!way) throw new Error(`Choose from: ${Object.keys(WAYS).join(", ")}`);
  const node = join(scratch, `node-${name}`);
  installConda(node, [`nodejs=${way.node}`]);
  const user = createUser({ home: join(scratch, name), node, cache: join(scratch, "npm-cache") });
  await usePackage(user, await way.install(user));
  console.log(`ok  ${name}, Node ${way.node}: run, audit, view, eval and the typed API work`);
}

installDebian(["git", "g++", "make", "python3"]);
const tarball = packAndCheck(scratch);
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS);
await pLimit(2).map(names, (name) =>
  check(name).catch((error) => {
    console.error(`FAILED  ${name}:`, error);
    process.exitCode = 1;
  }),
);
