import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

interface Preset {
  program: string;
  flags: string[];
  /** Variables to add. `scratch` is a folder that is removed after the request. */
  env(scratch: string, inherited: NodeJS.ProcessEnv): Record<string, string>;
}

const CODEX_FEATURES_OFF = [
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

/** Coding agents as plain judges, on the user's own sign-in: no tools, hooks, MCP, instructions or history. */
export const PRESETS: Record<"claude-code" | "codex", Preset> = {
  "claude-code": {
    program: "claude",
    flags: [
      "--print",
      "--tools=",
      "--setting-sources=",
      '--settings={"disableAllHooks":true}',
      "--strict-mcp-config",
      "--disable-slash-commands",
      "--no-session-persistence",
      "--system-prompt=You answer the request in the user's message. You have no tools.",
    ],
    env: () => ({ CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1", CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1" }),
  },
  codex: {
    program: "codex",
    flags: [
      "exec",
      "--skip-git-repo-check",
      "--ephemeral",
      "--ignore-user-config",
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
        ...CODEX_FEATURES_OFF.map((feature) => `features.${feature}=false`),
      ].flatMap((setting) => ["-c", setting]),
    ],
    env: bareCodexHome,
  },
};

/** No flag keeps Codex from the AGENTS.md and skills in its home, so it gets a home with only the sign-in. */
function bareCodexHome(scratch: string, { CODEX_HOME, HOME = homedir() }: NodeJS.ProcessEnv) {
  const signIn = resolve(CODEX_HOME ?? join(HOME, ".codex"), "auth.json");
  const codexHome = join(scratch, ".codex");
  mkdirSync(codexHome);
  // A link, so that a token that Codex renews is renewed for the user too.
  if (existsSync(signIn)) symlinkSync(signIn, join(codexHome, "auth.json"));
  return { HOME: scratch, CODEX_HOME: codexHome };
}
