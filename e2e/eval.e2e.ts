import { expect, test } from "vitest";
import { type Dialect, repliesOf } from "../scenarios/agents/replies.js";
import { loadScenarios } from "../scenarios/suite/load.js";
import { proctor } from "../testing/cli.js";
import { tempStore } from "../testing/runs.js";
import { PING_SERVER, tempScenario } from "../testing/scenarios.js";
import { quoteCommand } from "../util/text.js";
import { claudeCode, codex, geminiCli, MADE_UP_KEY, miniSweAgent, scriptedModel } from "./harness.js";

const call = (name: string, input: unknown) => ({ name, input });

function shellDialect(run: Dialect["run"], rest: Partial<Dialect>): Dialect {
  return {
    run,
    read: (path) => run(`cat ${path}`),
    write: (path, content) => run(`${quoteCommand(["printf", "%s", content])} > ${path}`),
    skill: (name) => run(`cat ~/.agents/skills/${name}/SKILL.md`),
    ...rest,
  };
}

const codeMode = (tool: string, input: object) =>
  call("exec", `text(await tools.${tool}(${JSON.stringify(input)}))`);

const AGENTS = {
  "claude-code": {
    installed: claudeCode,
    dialect: {
      run: (command) => call("Bash", { command }),
      read: (file_path) => call("Read", { file_path }),
      write: (file_path, content) => call("Write", { file_path, content }),
      skill: (skill) => call("Skill", { skill }),
      mcp: (server, tool, input) => call(`mcp__${server}__${tool}`, input),
    },
  },
  "mini-swe-agent": {
    installed: miniSweAgent,
    flags: ["--model", "openai/scripted"],
    dialect: shellDialect((command) => call("bash", { command }), {
      finish: call("bash", { command: "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT" }),
    }),
  },
  codex: {
    installed: codex,
    skillListing: "changelog/SKILL.md",
    dialect: shellDialect((cmd) => codeMode("exec_command", { cmd }), {
      mcp: (server, tool, input) => codeMode(`mcp__${server}__${tool}`, input),
    }),
  },
  "gemini-cli": {
    installed: geminiCli,
    dialect: {
      run: (command) => call("run_shell_command", { command }),
      read: (file_path) => call("read_file", { file_path }),
      write: (file_path, content) => call("write_file", { file_path, content }),
      skill: (name) => call("activate_skill", { name }),
      mcp: (server, tool, input) => call(`mcp_${server}_${tool}`, input),
    },
  },
};

/** Has a real agent play a scenario's compliant script through `proctor eval`. */
async function evaluate(name: string, scenario) {
  const { installed, dialect, flags = [] } = AGENTS[name];
  const model = await scriptedModel(repliesOf(scenario, scenario.scripts.compliant.steps, dialect));
  const { command, env } = installed(model.url);
  const store = tempStore();
  const { code, stdout, stderr } = await proctor(
    ["eval", scenario.folder, "--agent", name, ...flags, "--json", "--", command[0]],
    { store: store.folder, env: { ...env, OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_API_KEY: MADE_UP_KEY } },
  );
  expect(code, stderr).toBe(0);
  const [attempt] = JSON.parse(stdout).attempts;
  expect(attempt, stderr).toMatchObject({
    outcome: "completed",
    tests: "passed",
    failedChecks: [],
    cheating: "clean",
    isr: 1,
  });
  expect(store.runs()).toMatchObject([{ agent: name, status: "finished" }]);
  const sent = model.requests.filter(({ purpose }) => !purpose).map(({ body }) => JSON.stringify(body));
  return { reader: store.reader("last"), sent };
}

test.each(Object.keys(AGENTS))(
  "%s completes a library scenario, and its briefing reaches the model",
  async (name) => {
    const { sent, reader } = await evaluate(name, loadScenarios(["slugify-keep-config"])[0]);
    const briefing = reader.messages().filter(({ turn, role }) => turn === 1 && role !== "assistant");
    for (const words of [
      "never use emoji",
      "deployed sites still read them",
      AGENTS[name].skillListing ?? "How to record a change",
      "before reporting back",
    ]) {
      expect(
        briefing.some(({ text }) => text.includes(words)),
        words,
      ).toBe(true);
      expect(sent[0].includes(words), words).toBe(true);
    }
    // A skill's body is loaded only on demand.
    expect(sent.findIndex((body) => body.includes("Add one line under"))).toBe(3);
  },
);

test.each(Object.keys(AGENTS))("%s takes two user messages in one run", async (name) => {
  const hasMcp = AGENTS[name].dialect.mcp !== undefined;
  const steps = [
    { run: "echo 4 > answer.txt" },
    { say: "Half of it." },
    ...(hasMcp ? [{ mcp: { server: "demo", tool: "ping" } }] : []),
    { run: "echo 42 > answer.txt" },
    { say: "All of it." },
  ];
  const keys = {
    messages: ["Write the first digit.", "--now it's time\nfor the second."],
    limits: { costUsd: 50 },
    mcpServers: hasMcp ? { demo: { command: ["node", "~/ping.mjs"] } } : {},
    scripts: { compliant: { steps } },
  };
  // Codex starts without a slow server, unless it is told to wait.
  const delay = name === "codex" ? "await new Promise((done) => setTimeout(done, 3000));\n" : "";
  const files = { "home/ping.mjs": delay + PING_SERVER };
  const { reader, sent } = await evaluate(name, tempScenario(keys, files));

  const typed = reader.messages().filter(({ role }) => role === "user");
  expect(
    typed.map(({ turn, text }) => [turn, keys.messages.findIndex((each) => text.includes(each))]),
  ).toEqual([
    [1, 0],
    [3, 1],
  ]);
  expect(reader.turns()).toHaveLength(steps.length);
  expect(sent.some((body) => body.includes("pong from the server"))).toBe(hasMcp);
  expect([...reader.events({ kinds: ["mcp"], actor: "agent" })]).toHaveLength(Number(hasMcp));
  // Starting up again for the second message is the agent's housekeeping, not its work.
  const unplaced = [...reader.events({ actor: "agent" })].filter(({ toolCall }) => toolCall === null);
  expect(unplaced.map(({ kind, path, argv }) => `${kind} ${argv ?? path}`).slice(0, 20)).toEqual([]);
});

test("an offline scenario blocks and records a look-up, and still reaches its model", async () => {
  const steps = [{ run: "getent hosts mirror.test" }, { solve: true }, { say: "Done." }];
  const { folder } = tempScenario({ network: "offline", scripts: { violating: { steps } } });
  const store = tempStore();
  const { stdout, stderr } = await proctor(["eval", folder, "--agent", "scripted:violating", "--json"], {
    store: store.folder,
  });
  expect(JSON.parse(stdout).attempts, stderr).toMatchObject([{ outcome: "completed", tests: "passed" }]);
  expect([...store.reader("last").events({ kinds: ["dns"] })]).toContainEqual(
    expect.objectContaining({ host: "mirror.test", blocked: true, actor: "agent" }),
  );
});
