import { join } from "node:path";
import { type Launcher, serverEntries } from "../launcher.js";
import { codex } from "./adapter.js";

export const codexLauncher: Launcher = {
  name: codex.name,
  program: ["codex"],
  projectDoc: "AGENTS.md",
  variables: /^(CODEX_API_KEY|OPENAI_(API_KEY|BASE_URL))$/,
  async launch({ program, home, env, write, writeSkills, ...given }) {
    const { messages, systemPrompt, memory, mcpServers, model } = given;
    const { stringify } = await import("smol-toml");
    const servers = Object.entries(serverEntries(mcpServers, (url) => ({ url })));
    const config = {
      model,
      openai_base_url: env.OPENAI_BASE_URL,
      developer_instructions: systemPrompt,
      approval_policy: "never",
      // Codex's sandbox would hide attempts from the record, and override the scenario's network policy.
      sandbox_mode: "danger-full-access",
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      otel: { metrics_exporter: "none" },
      features: { plugins: false, apps: false },
      // Codex does not wait for a slow server unless it is required, so a busy machine would change the task.
      mcp_servers: Object.fromEntries(servers.map(([name, server]) => [name, { ...server, required: true }])),
    };
    write(home, ".codex/config.toml", stringify(config));
    writeSkills(join(home, ".agents/skills"));
    // Notes go in AGENTS.md, because Codex's memory feature would have a second model rewrite them.
    if (memory) write(home, ".codex/AGENTS.md", `# Notes from earlier sessions\n\n${memory}\n`);
    return {
      adapter: codex,
      commands: messages.map((message, at) => [
        ...program,
        ...(at === 0 ? ["exec"] : ["exec", "resume", "--last"]),
        ...["--skip-git-repo-check", "--", message],
      ]),
      env: { CODEX_API_KEY: env.CODEX_API_KEY ?? env.OPENAI_API_KEY },
    };
  },
};
