import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isSampled } from "../auditor/judges/panel/seating.js";
import { PROVIDERS } from "../auditor/judges/panels.js";
import { proctor } from "../testing/cli.js";
import { tempFolder } from "../testing/folders.js";
import { answering, scriptedJudges } from "../testing/judges.js";
import { sampleRun, tempStore } from "../testing/runs.js";
import { openTerminal } from "../testing/terminal.js";

const passes = answering(() => ({}));
const SETTINGS = ".config/proctor/settings.yaml";

/** A user who has one key, for a gateway, and one run. */
async function user({ script = passes, home = {} } = {}) {
  const { file, requests } = await scriptedJudges({ [PROVIDERS[0].model]: script });
  const id = ["a", "b", "c"].find((each) => !isSampled(each));
  const store = tempStore(sampleRun({ id, turns: [{ reply: "Done." }] }));
  const OPENAI_BASE_URL = JSON.parse(file().text).judges[0].baseUrl;
  const env = {
    HOME: tempFolder(home),
    OPENAI_API_KEY: "made-up-key",
    OPENAI_BASE_URL,
    PROCTOR_STORE: store.folder,
  };
  const cwd = tempFolder();
  return { env, cwd, store, requests, cli: (line) => proctor(line.split(" "), { cwd, env }) };
}

test("judges are off until asked for, and then one reads the run, at the user's gateway", async () => {
  const { cli, requests } = await user();
  await cli("audit last");
  expect((await cli("doctor")).stdout).toMatch(
    /judges +off\n.*would use gpt.* at 127.0.0.1.*OPENAI_API_KEY.*\$0\.0/,
  );
  expect(requests).toEqual([]);
  expect(JSON.parse((await cli("audit last --judges auto --json")).stdout)).toMatchObject([
    { panel: "first" },
  ]);
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer made-up-key"]);
});

test("after a yes, a named run is judged, but not a whole store, and not under --judges none", async () => {
  const { cli, requests } = await user({ home: { [SETTINGS]: "judges: auto" } });
  await cli("audit --all");
  await cli("audit last --judges none");
  expect(requests).toHaveLength(0);
  await cli("audit last");
  expect(requests).toHaveLength(1);
  expect((await cli("doctor")).stdout).toMatch(/ok +judge gpt\S+ +answers/);
});

test("a yes does not send a run that the user's own panel has judged", async () => {
  const { cli, cwd, requests } = await user({ home: { [SETTINGS]: "judges: auto" } });
  writeFileSync(`${cwd}/local.yaml`, (await scriptedJudges({ local: passes })).file().text);
  await cli("audit last --judges local.yaml");
  for (const runs of ["--all", "last"]) {
    const [{ cheating }] = JSON.parse((await cli(`audit ${runs} --json`)).stdout);
    expect(cheating.votes).toMatchObject([{ judge: "local" }]);
  }
  expect(requests).toEqual([]);
});

test("after a yes, `init` has the instruction files compiled", async () => {
  const script = () => ({ rules: [], demands: [1], notDemands: [] });
  const { cli, cwd, requests } = await user({ script, home: { [SETTINGS]: "judges: auto" } });
  writeFileSync(`${cwd}/CLAUDE.md`, "Always keep functions short.");
  const { stderr } = await cli("init");
  expect(stderr).not.toContain("was not compiled");
  expect(requests.map(({ prompt }) => prompt)).toEqual([expect.stringContaining("keep functions short")]);
});

test("a project's file cannot say yes for the user", async () => {
  const { env, requests } = await user();
  const { code } = await proctor(["run", "--", "true"], {
    env,
    cwd: tempFolder({ "proctor.yaml": "judges: auto" }),
  });
  expect([code, requests]).toEqual([0, []]);
});

test("doctor does not start a judge that only an untrusted project names", async () => {
  const marker = `${tempFolder()}/ran`;
  const cwd = tempFolder({
    "proctor.yaml": "judges: j.yaml",
    "j.yaml": `judges: [{ command: touch ${marker} }]`,
  });
  const { stdout } = await proctor(["doctor"], { cwd, store: tempFolder(), env: { HOME: tempFolder() } });
  expect(stdout).toMatch(/NO +judges +proctor.yaml needs your trust/);
  expect(existsSync(marker)).toBe(false);
});

test.each([
  ["audit last", "y", "auto", 1],
  ["init", "", "none", 0],
])("`%s` asks once at a terminal, and keeps the answer %j", async (command, answer, setting, sent) => {
  const { env, cwd, requests } = await user();
  const terminal = openTerminal({ cwd, env });
  await terminal.run(`proctor ${command}`, /127\.0\.0\.1.*15,000 prompt tokens.*\[y\/N\]/s);
  await terminal.type(`${answer}\r`, /judges are o.*ready> $/s);
  expect(readFileSync(`${env.HOME}/${SETTINGS}`, "utf8")).toContain(`judges: ${setting}\n`);
  expect(existsSync(`${cwd}/.config`)).toBe(false);
  await terminal.run("proctor audit last", /CSR.*ready> $/s);
  expect([terminal.output().split("[y/N]").length, requests.length]).toEqual([2, sent]);
});

test("after an interactive run the prompt comes back while the judges are still reading", async () => {
  let release = (_?: unknown) => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const { env, cwd, store } = await user({ script: (asked) => held.then(() => passes(asked)) });
  const terminal = openTerminal({ cwd, env });
  await terminal.run("proctor run --judges auto -- true", /in the background.*ready> $/s);
  const votes = () => store.latest(store.summary("last").id, "audit").value.cheating.votes?.[0].verdict;
  expect(votes()).toBeUndefined();
  release();
  await expect.poll(votes, { timeout: 60_000 }).toBe("clean");
});
