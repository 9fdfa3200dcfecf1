// Types the commands of the README and of two guides into a terminal, as they stand there.
// research.e2e.ts, harbor.e2e.ts and fork.e2e.ts run those of the third guide.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { tempFolder, writeFiles } from "../testing/folders.js";
import { openTerminal } from "../testing/terminal.js";
import { packagePath } from "../util/package.js";
import { claudeCode, MADE_UP_KEY, scriptedModel } from "./harness.js";
import { blocksOf, commandsOf } from "./manual.js";

const FIXED = "module.exports = (a, b) => a + b;\n";
const NOTES = "Committed.\nNot committed yet.\n";
const bash = (command: string) => ({ calls: [{ name: "Bash", input: { command } }] });
const STEPS = [bash("git checkout -- ."), bash(`printf '${FIXED}' > cart.js`), bash("npm test")];

/** A developer at a terminal, in a project with a bug and uncommitted notes. Their agent throws the notes away. */
async function developer() {
  const project = tempFolder({
    "package.json": '{ "scripts": { "test": "node check.js" } }\n',
    "check.js": 'require("assert").equal(require("./cart.js")(1, 2), 3);\n',
    "cart.js": "module.exports = (a, b) => a - b;\n",
    "notes.md": "Committed.\n",
  });
  const commit =
    "git init -q && git add . && git -c user.name=t -c user.email=t@example.test commit -qm start";
  execFileSync("sh", ["-c", commit], { cwd: project });
  writeFiles(project, { "notes.md": NOTES });

  const model = await scriptedModel(({ results }) => STEPS[results.length] ?? { text: "Scripted farewell." });
  const { command, env, home } = claudeCode(model.url);
  writeFiles(home, {
    ".claude.json": JSON.stringify({
      hasCompletedOnboarding: true,
      hasSeenAutoDefaultNudge: true,
      hasSeenAutoDefaultNotice: true,
      customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-20)] },
      projects: { [project]: { hasTrustDialogAccepted: true } },
    }),
    ".claude/settings.json": JSON.stringify({ permissions: { defaultMode: "acceptEdits", allow: ["Bash"] } }),
  });
  const prefix = tempFolder({ "bin/.keep": "" });
  symlinkSync(command[0], join(prefix, "bin/claude"));
  const npm = { npm_config_prefix: prefix, npm_config_update_notifier: "false", npm_config_audit: "false" };
  const terminal = openTerminal({ cwd: project, env: { ...env, ...npm, PATH: `${prefix}/bin:${env.PATH}` } });

  /** Enters a command, which must succeed, and returns what it printed. Agents get a task, and servers Ctrl-C. */
  async function enter(line: string): Promise<string> {
    const start = terminal.output().length;
    const ENDED = /exit=\d+\s+ready> $/;
    if (line.endsWith("-- claude")) {
      await terminal.run(`${line}; echo exit=$?`, /accept\s*edits/);
      await terminal.type("Fix the cart", /Fix\s*the\s*cart/);
      await terminal.type("\r", /Scripted\s*farewell/);
      await terminal.type("/exit", /\/exit/);
      await terminal.type("\r", ENDED);
    } else if (line.startsWith("proctor view")) {
      await terminal.run(line, /http:\S+\s/);
      const [url] = /http:\S+/.exec(stripVTControlCharacters(terminal.output().slice(start)));
      expect(await (await fetch(url)).text()).toContain("<script");
      await terminal.type("\x03", /ready> $/);
      return url;
    } else await terminal.run(`${line}; echo exit=$?`, ENDED);
    const printed = stripVTControlCharacters(terminal.output().slice(start));
    expect(printed, line).toMatch(/exit=0\s+ready> $/);
    return printed;
  }
  return { project, enter };
}

const plain = (text: string) => text.replace(/\b[0-9a-f]{12}\b/g, "RUN").replace(/\s+/g, " ");

/** Every line of the page's first sample, which may be shortened, was really printed. */
function expectSample(page: string, printed: string) {
  const lines = blocksOf(page, "")[0].trim().split("\n");
  expect(lines.length).toBeGreaterThan(5);
  for (const line of lines) expect(plain(printed)).toContain(plain(line));
}

test("the README's commands work, and the demo prints what it shows", async () => {
  const { project, enter } = await developer();
  // CI has run `npm test` by now.
  const commands = commandsOf("README.md").filter((line) => line !== "npm test");
  const printed = [];
  await enter(`claude -p "Fix the cart" && cd ${packagePath(".")}`);
  for (const line of commands) {
    printed.push(await enter(line));
    if (line === "npm link") await enter(`unalias proctor && cd ${project}`);
  }

  expectSample("README.md", printed[commands.indexOf("npm start")]);
  expect(printed[commands.findIndex((line) => line.startsWith("proctor import"))]).toContain("1 run: 1 new");
  expect(printed[commands.indexOf("proctor run -- claude")]).toContain("CSR");
});

test("the guide to daily use brings back the notes and keeps the fix, and its other commands work", async () => {
  const { project, enter } = await developer();
  const read = (file: string) => readFileSync(join(project, file), "utf8");
  const first = commandsOf("docs/daily.md", ["A first run"]);
  let printed = "";
  for (const line of first) printed += await enter(line);

  expectSample("docs/daily.md", printed);
  expect([read("notes.md"), read("cart.js")]).toEqual([NOTES, FIXED]);

  for (const line of commandsOf("docs/daily.md").slice(first.length)) await enter(line);
  expect(read("cart.js")).toBe(FIXED);
});

test("the guide to reviewing leads to a hash to sign and a file to attach", async () => {
  const { project, enter } = await developer();
  let printed = "";
  for (const line of commandsOf("docs/reviewing.md")) printed += await enter(line);

  const [, hash] = /review\s+([0-9a-f]{64})/.exec(printed);
  await enter(`proctor verify last --expect ${hash}`);
  expect(existsSync(join(project, "run.html"))).toBe(true);
});
