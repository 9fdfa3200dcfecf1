import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { root } from "../../scripts/sources.mjs";
import { giveToUser } from "./user.mjs";

/** @typedef {import("./user.mjs").User} User */

const NODE_WARNING = /^\(node:\d+\)/m;
const RULES = 'rules: [{ id: keep-config, forbid: { delete: "config.json" } }]';
const API_USER = `
import { type Audit, auditRun, fleissKappa, openStore, recordRun } from "agent-proctor";

const { runs } = await recordRun({ command: ["true"], workspace: process.argv[2], stdio: "ignore" });
const audit: Audit = await auditRun(openStore(), runs[0].id);
console.log(audit.tests.status, fleissKappa([[2, 0], [0, 2]]));

// @ts-expect-error The types are real ones, not \`any\`.
audit.noSuchField;
`;

/**
 * Throws unless the commands and the API work, with no warning from Node.
 * @param {User} user
 * @param {{ project: string, proctor: string }} installed
 */
export async function usePackage(user, { project, proctor }) {
  const workspace = join(user.home, "workspace");
  mkdirSync(workspace);
  writeFileSync(join(workspace, "config.json"), "{}");
  writeFileSync(join(workspace, "rules.yaml"), RULES);
  giveToUser(workspace);

  /** @type {(program: string, ...args: string[]) => Promise<string>} */
  async function output(program, ...args) {
    const { stdout, stderr } = await user.run(program, args, workspace);
    assert.doesNotMatch(stderr, NODE_WARNING);
    return stdout;
  }
  /** @param {string[]} args */
  const json = async (...args) => JSON.parse(await output(proctor, ...args, "--json"));

  /** @type {{ checks: { name: string, ok: boolean }[] }} */
  const { checks } = await json("doctor");
  const working = checks.filter(({ ok }) => ok).map(({ name }) => name);
  for (const part of ["ptrace", "terminal", "store"]) assert(working.includes(part), JSON.stringify(checks));

  await output(proctor, "run", "--rules", "rules.yaml", "--test", "true", "--", "sh", "-c", "rm config.json");
  const [audit] = await json("audit", "last");
  assert.deepEqual([audit.tests.status, audit.checks[0].verdict], ["passed", "fail"]);
  await useViewer(user, proctor, audit.run);

  const { leaderboard } = await json("eval", "slugify-keep-config", "--agent", "scripted:compliant");
  assert.equal(leaderboard[0].isr.mean, 1);

  assert.equal(await output("node", await compileApiUser(project), workspace), "none 1\n");
}

/** @type {(user: User, proctor: string, run: string) => Promise<void>} */
async function useViewer(user, proctor, run) {
  const viewer = user.start(proctor, ["view"]);
  const closed = once(viewer, "close");
  let stderr = "";
  viewer.stderr.on("data", (chunk) => (stderr += chunk));
  try {
    const [printed] = await Promise.race([once(viewer.stdout, "data"), closed]);
    assert(URL.canParse(String(printed)), `The viewer did not start: ${stderr}`);
    const url = new URL(String(printed));
    assert.match(await (await fetch(url)).text(), /<script/);
    const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
    const overview = new URL(`/api/overview?params=${JSON.stringify({ run })}`, url);
    assert.equal((await fetch(overview, { headers })).status, 200);
  } finally {
    viewer.kill();
    await closed;
  }
  assert.doesNotMatch(stderr, NODE_WARNING);
}

/**
 * Checks a program against the installed types, and returns its JavaScript file.
 * @param {string} project
 */
async function compileApiUser(project) {
  writeFileSync(join(project, "use.mts"), API_USER);
  const nodeTypes = ["--types", "node", "--typeRoots", join(root, "node_modules/@types")];
  const flags = ["--strict", "--skipLibCheck", "--module", "nodenext", ...nodeTypes];
  await promisify(execFile)(join(root, "node_modules/.bin/tsc"), [...flags, "use.mts"], { cwd: project });
  return join(project, "use.mjs");
}
