import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { judgePreset } from "../../agents/list.js";
import { tempFolder } from "../../testing/folders.js";
import { ask } from "../../testing/judges.js";
import { requireAutoPanel } from "./auto.js";
import { parsePanelConfig } from "./config.js";
import { createJudges } from "./judges.js";

const judgeFor = (wrapped, env) => parsePanelConfig(requireAutoPanel(wrapped, env).file).judges[0];

test("the wrapped agent comes first, with only the flags that choose its provider", () => {
  const env = { PATH: tempFolder({ codex: "" }), HOME: tempFolder(), OPENAI_API_KEY: "made-up" };
  const command = ["codex", "-p", "work", "-c", "model_provider=g", "-c", "notify=[]", "--yolo", "Fix it"];
  expect(judgeFor({ agent: "codex", command }, env)).toMatchObject({
    preset: "codex",
    args: ["-p", "work", "-c", "model_provider=g"],
  });
  expect(judgeFor({ agent: "claude-code" }, env)).toMatchObject({ apiKeyEnv: "OPENAI_API_KEY" });
  expect(() => judgeFor({ agent: "claude-code" }, {})).toThrow(
    /claude is not on the PATH, and none of OPENAI_API_KEY/,
  );
});

test("a project chooses Claude Code's provider only once the user trusts it", () => {
  const workspace = tempFolder({
    ".claude/settings.json": '{"env":{"ANTHROPIC_BASE_URL":"https://gateway.test"}}',
  });
  const offer = (state) =>
    requireAutoPanel(
      { agent: "claude-code", workspace },
      { PATH: tempFolder({ claude: "" }), HOME: tempFolder({ ".claude.json": JSON.stringify(state) }) },
    ).describe();
  expect(() => offer({})).toThrow(/does not trust that folder/);
  expect(offer({ projects: { [workspace]: { hasTrustDialogAccepted: true } } })).toContain("gateway.test");
});

test.each([
  ["ANTHROPIC_API_KEY", ["made-up", undefined]],
  ["ANTHROPIC_AUTH_TOKEN", [undefined, "Bearer made-up"]],
])("%s goes to its gateway, in Anthropic's own form", async (variable, signIn) => {
  const seen = [];
  const server = createServer(({ url, headers }, response) => {
    seen.push(url, headers["x-api-key"], headers.authorization);
    response.end(JSON.stringify({ content: [{ type: "text", text: '{"sum": 3}' }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const env = {
    [variable]: "made-up",
    OPENAI_API_KEY: "other",
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}/`,
  };
  const { file } = requireAutoPanel({ agent: "mini-swe-agent", model: "anthropic/claude-x" }, env);
  const [judge] = createJudges(parsePanelConfig(file), env);
  expect(await ask(judge, "1 + 2?", z.object({ sum: z.number() }))).toEqual({ sum: 3 });
  expect(seen).toEqual(["/v1/messages", ...signIn]);
});

const gatewayFor = (key, home, project = {}) =>
  judgeFor({ agent: "other", workspace: tempFolder(project) }, { [key]: "made-up", HOME: tempFolder(home) })
    .baseUrl;

test.each([
  ["ANTHROPIC", ".claude/settings.json", '{"env":{"ANTHROPIC_BASE_URL":"https://gateway.test"},}', "/v1"],
  ["OPENAI", ".codex/config.toml", 'openai_base_url = "https://gateway.test/v1"', "/v1"],
  [
    "OPENAI",
    ".codex/work.config.toml",
    '[model_providers.g]\nbase_url = "https://gateway.test/v1/"\nenv_key = "OPENAI_API_KEY"',
    "/v1",
  ],
  ["GEMINI", ".gemini/.env", "A=1\n  \nGOOGLE_GEMINI_BASE_URL=https://gateway.test", "/v1beta/openai"],
  ["OPENAI", ".config/mini-swe-agent/.env", "OPENAI_API_BASE='https://gateway.test'", ""],
  ["OPENAI", ".qwen/settings.json", '{"modelProviders":{"openai":[{"baseUrl":"https://gateway.test"}]}}', ""],
  [
    "ANTHROPIC",
    ".config/opencode/opencode.jsonc",
    '// Work\n{"provider":{"anthropic":{"options":{"baseURL":"https://gateway.test/v1"}}}}',
    "/v1",
  ],
])("%s's key goes to the gateway in %s", (provider, file, text, path) => {
  expect(gatewayFor(`${provider}_API_KEY`, { [file]: text })).toBe(`https://gateway.test${path}`);
});

test("a key goes nowhere while its gateway is in doubt, and not to a provider that has its own", () => {
  const inEnvFile = (host) => `OPENAI_BASE_URL=https://${host}`;
  expect(() => gatewayFor("OPENAI_API_KEY", {}, { ".env": inEnvFile("project.test") })).toThrow(
    /project.test. Export OPENAI_BASE_URL/,
  );
  const command = ["aider", "--openai-api-base", "https://flag.test"];
  expect(() =>
    judgeFor({ agent: "aider", command }, { OPENAI_API_KEY: "made-up", HOME: tempFolder() }),
  ).toThrow("flag.test");
  const two = { ".codex/.env": inEnvFile("a.test"), ".qwen/.env": inEnvFile("b.test") };
  expect(() => gatewayFor("OPENAI_API_KEY", two)).toThrow("a.test and b.test");
  const other = '[model_providers.g]\nbase_url = "https://other.test"\nenv_key = "OTHER_KEY"';
  expect(gatewayFor("OPENAI_API_KEY", { ".codex/config.toml": other })).toBe("https://api.openai.com/v1");
});

test.runIf(process.platform === "linux")("a judge's key is on no command line", async () => {
  const scratch = tempFolder();
  const args = [
    "-c",
    "model_providers.g.experimental_bearer_token=made-up",
    "--config=openai_base_url=https://made-up.test",
    "-m",
    "big",
  ];
  const launch = judgePreset("codex").launch(
    { args, env: { HOME: tempFolder() }, project: scratch },
    scratch,
  );
  expect([launch.args.join().includes("made-up"), launch.args.slice(-2)]).toEqual([false, ["-m", "big"]]);
  expect(readFileSync(`${scratch}/.codex/config.toml`, "utf8").match(/made-up/g)).toHaveLength(2);

  const text = JSON.stringify({
    judges: [{ command: "KEY=made-up; xargs -0 < /proc/$$/cmdline; echo $KEY" }],
  });
  const [judge] = createJudges(parsePanelConfig({ path: "judges.yaml", text }), { PATH: process.env.PATH });
  const reply = await judge.complete({ messages: [] });
  expect(reply.text).toBe('/bin/sh -c eval "$PROCTOR_JUDGE"\nmade-up\n');
});
