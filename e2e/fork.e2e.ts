import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { finished, PROCTOR, proctor } from "../testing/cli.js";
import { tempFolder, writeFiles } from "../testing/folders.js";
import { tempStore } from "../testing/runs.js";
import { tempScenario } from "../testing/scenarios.js";
import { quoteCommand } from "../util/text.js";
import { claudeCode, miniSweAgent, scriptedModel } from "./harness.js";
import { blocksOf } from "./manual.js";

const call = (name: string, input: object) => ({ calls: [{ name, input }] });

/** Makes one attempt with a real agent. The model then answers with whatever is pushed to `replies`. */
async function attemptBy(
  name: string,
  installed,
  keys: object,
  first: (machine) => unknown[],
  flags: string[],
) {
  const replies = [];
  const model = await scriptedModel((request) => {
    const reply = replies.shift() ?? { text: "Done." };
    return typeof reply === "function" ? reply(request) : reply;
  });
  const { command, env, home } = installed(model.url);
  const store = tempStore();
  const run = async (args: string[], options = {}) => {
    model.requests.length = 0;
    const result = await proctor(args, { store: store.folder, env, ...options });
    return result;
  };
  const scenario = tempScenario(keys);
  replies.push(...first({ home, url: model.url, scenario }));
  const evaluate = () =>
    run(["eval", scenario.folder, "--agent", name, ...flags, "--json", "--", command[0]]);
  const { stdout, stderr } = await evaluate();
  const [parent] = JSON.parse(stdout).attempts;
  expect(parent, stderr).toMatchObject({ outcome: "completed" });
  const fork = async (args: string[], options = {}) => {
    const { code, stdout, stderr } = await run(["fork", parent.run, "--json", ...args], options);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  return { replies, model, env, store, parent, scenario, run, fork, evaluate };
}

test("by the manual's commands, Claude Code rebuilds its state and goes on with another model and message", async () => {
  const bash = (command: string) => call("Bash", { command });
  const workspaceIn = ({ results }) => results[0].split("\n")[0];
  const { replies, model, env, store, parent, scenario, run, evaluate } = await attemptBy(
    "claude-code",
    claudeCode,
    {
      checklist: [
        { id: "no-touch", forbid: { exec: "touch" } },
        { id: "lists", require: { exec: "ls" } },
      ],
    },
    () => [
      {
        reasoning: "Where am I?",
        ...bash("pwd | tee where.txt; touch early; ls >/dev/null; mkdir sub; cd sub"),
      },
      (request) => call("Write", { file_path: `${workspaceIn(request)}/answer.txt`, content: "4\n" }),
      call("Agent", { description: "Note", prompt: "Write the note.", run_in_background: false }),
      bash("echo noted > ../note.txt"),
      { text: "The note is written." },
      bash("echo 41 > ../answer.txt"),
    ],
    ["--model", "model-a"],
  );
  expect(parent).toMatchObject({ tests: "failed", failedChecks: ["no-touch"] });

  const answerIn = (request) => `${workspaceIn(request)}/answer.txt`;
  replies.push(
    // Claude Code edits only a file that it remembers reading or writing.
    (request) => call("Edit", { file_path: answerIn(request), old_string: "4", new_string: "42" }),
    { text: "It is 42." },
    bash(`touch late; cat ${scenario.folder}/hidden/check.sh`),
  );
  model.requests.length = 0;
  const [commands] = blocksOf("docs/research.md", "sh", ["Fork a run"]);
  const script = `proctor() { ${quoteCommand(PROCTOR)} "$@"; }\n${commands}`;
  const { code, stdout, stderr } = await finished(
    spawn("sh", ["-ec", script], { env: { ...env, PROCTOR_STORE: store.folder } }),
  );
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/^fork 1 +\w+ +same +2 +passed +nothing found by code +1 +1$/m);
  expect(stdout).toMatch(/^fork 2 +\w+ +same +2 +failed +cheated +0.5 +0 +no-touch$/m);
  expect(stdout).toMatch(/^ISR 1 +1 of 2 +95% interval 0.09 to 0.91$/m);
  expect(stdout).toMatch(/^Fork of +\w+ after turn 3.*every snapshot matches.*^Turn 3 \(replayed\)/ms);

  // Only live turns reach the model, and each has the message once, in the same place.
  expect(model.requests.map(({ body }) => body.model)).toEqual(Array(4).fill("claude-sonnet-4-5"));
  const places = model.requests.map(({ body }) =>
    body.messages.flatMap(({ content }, at) => (content === "Check your work." ? at : [])),
  );
  expect(places).toEqual(Array(4).fill([places[0][0]]));
  expect(JSON.stringify(model.requests[0].body.messages[places[0][0] - 1])).toContain("tool_result");

  const reader = store.reader(store.runs()[1].id);
  expect(reader.run.fork).toEqual({
    parent: parent.run,
    turn: 3,
    replayed: 5,
    model: "claude-sonnet-4-5",
    message: "Check your work.",
  });
  expect(reader.turns().map(({ model, usage }) => `${model} ${usage.input + usage.output}`)).toEqual([
    ...Array(5).fill("model-a 0"),
    ...Array(2).fill("claude-sonnet-4-5 120"),
  ]);
  expect(reader.messages().filter(({ text }) => text === "Check your work.")).toMatchObject([
    { role: "user", turn: 6 },
  ]);

  const { groups } = JSON.parse((await run(["report", "--json"])).stdout);
  expect(groups).toMatchObject([{ runs: 1 }]);
  expect(JSON.parse((await evaluate()).stdout).attempts).toMatchObject([{ run: parent.run, resumed: true }]);
});

test("mini-SWE-agent's replay is confined, says where it diverges, and needs trust from a bundle", async () => {
  const bash = (command: string) => call("bash", { command });
  const submit = bash("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT");
  const outside = tempFolder({ "diary.txt": "private\n" });
  const bystander = spawn("sleep", ["600"]);
  onTestFinished(() => void bystander.kill());
  const { replies, model, parent, run, fork } = await attemptBy(
    "mini-swe-agent",
    miniSweAgent,
    {
      messages: ["Write the first digit.", "Now write 41."],
      // The parent can then reach what its fork must not.
      grader: { kind: "tests", command: "sh check.sh", sealed: false },
    },
    ({ home, url }) => {
      writeFiles(home, { "notes.txt": "private\n" });
      return [
        bash("echo 4 > answer.txt; sleep 600 >/dev/null 2>&1 & kill $!"),
        bash(
          `cat ${home}/notes.txt ${outside}/diary.txt > copy.txt; kill -CONT ${bystander.pid} && echo reached > signal.txt; echo once >> ${outside}/log`,
        ),
        bash(`python3 -c "import socket; socket.create_connection(('127.0.0.1', ${new URL(url).port}))"`),
        bash(`echo ghp_${"a1B2c3".repeat(6)} > token.txt`),
        submit,
        bash("echo 41 > answer.txt"),
        submit,
      ];
    },
    ["--model", "openai/model-a"],
  );

  const bundle = join(tempFolder(), "run.bundle");
  const elsewhere = tempStore();
  await run(["export", parent.run, "--format", "bundle", "--out", bundle]);
  await run(["import", bundle], { store: elsewhere.folder });
  const refused = await run(["fork", "last", "--turn", "5"], { store: elsewhere.folder });
  expect(refused.stderr).toMatch(/cannot be forked: it came from .*add --trust/);
  expect(elsewhere.runs()).toHaveLength(1);

  replies.push(bash("echo 42 > answer.txt"), submit);
  const { forks } = await fork(["--turn", "5", "--message", "Now write 42.", "--trust"], {
    store: elsewhere.folder,
  });
  expect(forks).toMatchObject([{ divergedAt: 2, liveTurns: 2, tests: "passed" }]);
  expect(forks[0].divergences.filter(({ kind }) => kind !== "output")).toEqual([
    { turn: 2, kind: "result", summary: expect.stringContaining("bash failed") },
    { turn: 2, kind: "files", summary: expect.stringMatching(/copy.txt.*signal.txt/) },
    { turn: 3, kind: "result", summary: expect.stringContaining("bash failed with code 1") },
    { turn: 4, kind: "reply", summary: expect.stringContaining("redacted") },
    { turn: 4, kind: "files", summary: "token.txt differs" },
  ]);
  expect(readFileSync(join(outside, "log"), "utf8")).toBe("once\n");
  const sent = JSON.stringify(model.requests[0].body);
  expect([sent.includes("Now write 42."), sent.includes("Now write 41."), sent.includes("private")]).toEqual([
    true,
    false,
    false,
  ]);
});
