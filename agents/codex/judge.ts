import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fields, string } from "../../util/json.js";
import { hostOf, type JudgePreset, linkFiles, optionsAmong, pick, type SignInContext } from "../judge.js";
import { codexConfig, codexHome, toml } from "./config.js";

const PROVIDER_KEY =
  /^(model|model_providers?|model_catalog_json|oss_provider|(openai|chatgpt)_base_url|forced_login_method|forced_chatgpt_workspace_id)($|[.= ])/;
const PROFILE = /^(-p|--profile)$/;
const FEATURES_OFF = [
  "apps",
  "browser_use",
  "code_mode_host",
  "computer_use",
  "goals",
  "hooks",
  "image_generation",
  "memories",
  "multi_agent",
  "plugins",
  "shell_snapshot",
  "shell_tool",
  "sleep_tool",
  "tool_suggest",
  "unbounded_connection_retries",
  "unified_exec",
  "view_image",
];
const FLAGS = [
  "exec",
  "--skip-git-repo-check",
  "--ephemeral",
  "--ignore-rules",
  "--sandbox=read-only",
  "--color=never",
  ...[
    "project_doc_max_bytes=0",
    "agents.enabled=false",
    "skills.include_instructions=false",
    "skills.bundled.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    'approval_policy="never"',
    'web_search="disabled"',
    'history.persistence="none"',
    ...FEATURES_OFF.map((feature) => `features.${feature}=false`),
  ].flatMap((setting) => ["-c", setting]),
];

const providerConfig = ({ args, env, project }: SignInContext) =>
  pick(codexConfig(args, env, project), PROVIDER_KEY);

export const codexJudge: JudgePreset = {
  title: "Codex",
  program: "codex",
  providerFlags: (flags) => [
    ...optionsAmong(flags, /^(-[pm]|--profile|--model|--local-provider)$/).flat(),
    ...optionsAmong(flags, /^(-c|--config)$/)
      .filter((words) => PROVIDER_KEY.test(words.at(-1)?.replace("--config=", "") ?? ""))
      .flat(),
    ...flags.filter((word) => word === "--oss"),
  ],
  provider(context) {
    if (context.args.includes("--oss")) return "your local model";
    const config = providerConfig(context);
    const name = string(config.model_provider) ?? "openai";
    if (name === "openai") return hostOf(config.openai_base_url ?? context.env.OPENAI_BASE_URL) ?? "OpenAI";
    return hostOf(fields(fields(config.model_providers)[name]).base_url) ?? name;
  },
  // The judge gets a temporary home with only the provider and sign-in, because no flag stops Codex from
  // loading the AGENTS.md and skills in its real home.
  launch(context, scratch) {
    const { args, env } = context;
    const home = join(scratch, ".codex");
    mkdirSync(home);
    linkFiles(resolve(codexHome(env)), home, ["auth.json", ".env"]);
    linkFiles(env.HOME ?? homedir(), scratch, [".aws"]);
    writeFileSync(join(home, "config.toml"), toml().stringify(providerConfig(context)), { mode: 0o600 });
    // Drop the provider and profile flags, which config.toml now covers. They may hold a key, which a command
    // line would show to everyone.
    const isMerged = (flag = "", value = "") =>
      PROFILE.test(flag) || (/^(-c|--config)$/.test(flag) && PROVIDER_KEY.test(value));
    const isInFile = (word: string, at: number) =>
      isMerged(args[at - 1], word) ||
      isMerged(word, args[at + 1]) ||
      isMerged(...(/^(--\w+)=(.*)/s.exec(word)?.slice(1) ?? []));
    return {
      args: [...FLAGS, ...args.filter((word, at) => !isInFile(word, at))],
      env: { HOME: scratch, CODEX_HOME: home },
    };
  },
};
