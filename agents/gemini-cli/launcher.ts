import { join } from "node:path";
import { flag, type Launcher, paragraphs, serverEntries } from "../launcher.js";
import { geminiCli } from "./adapter.js";

export const geminiCliLauncher: Launcher = {
  name: geminiCli.name,
  program: ["gemini"],
  projectDoc: "GEMINI.md",
  variables: /^(GEMINI_API_KEY|GOOGLE_GEMINI_BASE_URL)$/,
  launch({ messages, systemPrompt, memory, mcpServers, model, program, home, write, writeSkills }) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      mcpServers: serverEntries(mcpServers, (httpUrl) => ({ httpUrl })),
    };
    write(home, ".gemini/settings.json", JSON.stringify(settings));
    writeSkills(join(home, ".gemini/skills"));
    // Gemini CLI cannot extend its system prompt by a flag, but it appends GEMINI.md to it.
    const notes = memory && `## Gemini Added Memories\n\n${memory}`;
    const global = paragraphs(systemPrompt, notes);
    if (global) write(home, ".gemini/GEMINI.md", `${global}\n`);
    return {
      adapter: geminiCli,
      commands: messages.map((message, at) => [
        ...program,
        "--yolo",
        ...flag("--model", model),
        ...flag("--resume", at === 0 ? undefined : "latest"),
        `--prompt=${message}`,
      ]),
      env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
    };
  },
};
