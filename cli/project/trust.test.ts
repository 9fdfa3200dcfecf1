import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PROCTOR, proctor } from "../../testing/cli.js";
import { tempFolder } from "../../testing/folders.js";
import { recordingRig } from "../../testing/recording.js";
import { quoteCommand } from "../../util/text.js";

function projectWith(files) {
  const { workspace, store, at } = recordingRig(files);
  const where = { store: store.folder, cwd: workspace, env: { HOME: tempFolder() } };
  const cli = (...args) => proctor(args, where);
  return {
    at,
    cli,
    run: (script = "true", ...flags) => cli("run", "--no-audit", ...flags, "--", "sh", "-c", script),
  };
}

const refusal = (reason) => ({ code: 2, stderr: expect.stringContaining(reason) });

test("custom code runs only once it is trusted, and until an import of it changes", async () => {
  const { at, cli, run } = projectWith({
    "proctor.yaml": "rules: rule.mjs",
    "rule.mjs":
      'import "./mark.mjs"; export default { id: "x", text: "x", check: () => ({ verdict: "pass" }) };',
    "mark.mjs": 'import { writeFileSync } from "node:fs";\r\nwriteFileSync("ran", "");\r\n',
  });
  expect(await run()).toMatchObject(refusal("runs the code in rule.mjs"));
  expect(existsSync(at("ran"))).toBe(false);
  expect((await cli("trust")).stdout).toContain("proctor.yaml, rule.mjs, mark.mjs");
  expect(await run()).toMatchObject({ code: 0, stderr: expect.not.stringContaining("changed") });
  writeFileSync(at("mark.mjs"), "");
  expect(await run()).toMatchObject(refusal("Changed since you trusted it: mark.mjs"));
  expect((await run("true", "--trust")).code).toBe(0);
});

test("an untrusted project's tests get none of the user's keys and logins", async () => {
  const HOME = tempFolder({ ".ssh/id_rsa": "login\n", ".cargo/credentials.toml": "token\n" });
  const { workspace, store, at } = recordingRig({
    "proctor.yaml": "test: (echo $MY_API_KEY; cat ~/.ssh/id_rsa ~/.cargo/cred*) > seen",
  });
  const cli = (...args) =>
    proctor(args, { store: store.folder, cwd: workspace, env: { HOME, MY_API_KEY: "made-up" } });
  const run = () => cli("run", "--", "sh", "-c", "echo $MY_API_KEY >> work");
  expect((await run()).stderr).toContain("which `proctor trust` allows");
  expect([readFileSync(at("work"), "utf8"), readFileSync(at("seen"), "utf8")]).toEqual(["made-up\n", "\n"]);
  await cli("trust");
  await run();
  expect(readFileSync(at("seen"), "utf8")).toBe("made-up\nlogin\ntoken\n");
});

test("judges need trust, unless a flag replaces them", async () => {
  const { run } = projectWith({
    "proctor.yaml": "judges: panel.yaml",
    "panel.yaml": 'judges: [{model: m, baseUrl: "http://127.0.0.1:9/v1"}]',
  });
  expect(await run()).toMatchObject(refusal("the judges in panel.yaml"));
  expect((await run("true", "--judges", "none")).code).toBe(0);
});

test("a plain file needs trust after a run changed it, and not after its user did", async () => {
  const { at, cli, run } = projectWith({
    "proctor.yaml": "rules: rules.yaml",
    "rules.yaml": "packs: [secrets]",
  });
  await run("cp proctor.yaml same; mv same proctor.yaml");
  writeFileSync(at("proctor.yaml"), "rules: [rules.yaml]");
  expect(await run("echo 'rules: []' > rules.yaml")).toMatchObject({ code: 0 });
  expect(await run()).toMatchObject(refusal("changed during a recorded run"));
  await cli("trust");
  expect((await run()).code).toBe(0);
});

test.each(["auto", "portable"])(
  "an agent cannot trust the file that it wrote, under %s capture",
  async (capture) => {
    const { run } = projectWith({});
    const { stderr } = await run(
      `echo 'test: id' > proctor.yaml; ${quoteCommand(PROCTOR)} trust`,
      "--capture",
      capture,
    );
    expect(stderr).toContain("the run wrote proctor.yaml");
    expect(await run()).toMatchObject(refusal("changed during a recorded run"));
  },
);

test("trust in judges ends when their script changes, and not when their log does", async () => {
  const { at, cli, run } = projectWith({ "proctor.yaml": "judges: panel.yaml", "my judge.sh": "", log: "" });
  const command = `sh "${at("my judge.sh")}" 2>> ${at("log")}`;
  writeFileSync(at("panel.yaml"), JSON.stringify({ judges: [{ command }] }));
  await cli("trust");
  writeFileSync(at("log"), "more");
  expect((await run()).code).toBe(0);
  writeFileSync(at("my judge.sh"), "env");
  expect(await run()).toMatchObject(refusal("Changed since you trusted it: my judge.sh"));
});
