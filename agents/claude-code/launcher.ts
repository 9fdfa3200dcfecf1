import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { flag, type Launcher, serverEntries } from "../launcher.js";
import { claudeCode } from "./adapter.js";

// Tools are allowed by name, because Claude Code refuses to skip permissions as root, and most images run as
// root.
const ALLOWED_TOOLS = ["Bash", "Read", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch", "Skill"];

export const claudeCodeLauncher: Launcher = {
  name: claudeCode.name,
  program: ["claude"],
  projectDoc: "CLAUDE.md",
  variables: /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|BASE_URL|CUSTOM_HEADERS)|CLAUDE_CODE_OAUTH_TOKEN)$/,
  keepsBudget: true,
  canFork: true,
  launch({ program, workspace, home, scratch, write, writeSkills, ...given }) {
    const { messages, systemPrompt, memory, mcpServers, model, budgetUsd } = given;
    writeSkills(join(home, ".claude/skills"));
    const project = workspace.replace(/[^a-zA-Z0-9]/g, "-");
    if (memory) write(home, `.claude/projects/${project}/memory/MEMORY.md`, `${memory}\n`);
    const entries = serverEntries(mcpServers, (url) => ({ type: "http", url }));
    write(scratch, "mcp.json", JSON.stringify({ mcpServers: entries }));

    const servers = Object.keys(mcpServers).map((name) => `mcp__${name}`);
    const flags = [
      ...flag("--model", model),
      ...flag("--append-system-prompt", systemPrompt),
      ...flag("--max-budget-usd", budgetUsd),
      ...flag("--mcp-config", servers.length > 0 ? join(scratch, "mcp.json") : undefined),
      ...flag("--allowedTools", [...ALLOWED_TOOLS, ...servers].join(",")),
      ...flag("--permission-mode", "acceptEdits"),
    ];
    const session = randomUUID();
    return {
      adapter: claudeCode,
      commands: messages.map((message, at) => [
        ...program,
        ...flags,
        ...flag(at === 0 ? "--session-id" : "--resume", session),
        ...["-p", "--", message],
      ]),
      env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_AUTOUPDATER: "1" },
    };
  },
};
