interface Preset {
  program: string;
  flags: string[];
  env?: Record<string, string>;
}

const CODEX_FEATURES_OFF = [
  "apps",
  "browser_use",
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
    env: { CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1", CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1" },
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
        'web_search="disabled"',
        'history.persistence="none"',
        ...CODEX_FEATURES_OFF.map((feature) => `features.${feature}=false`),
      ].flatMap((setting) => ["-c", setting]),
    ],
  },
};
