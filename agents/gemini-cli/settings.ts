import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { foldersUpFrom } from "../../util/folders.js";
import { type Fields, fields } from "../../util/json.js";
import { readEnvFile, readSettings } from "../saved-variables.js";

const SYSTEM_SETTINGS =
  process.platform === "darwin"
    ? "/Library/Application Support/GeminiCli/settings.json"
    : "/etc/gemini-cli/settings.json";

export const homeOf = (env: NodeJS.ProcessEnv) => env.GEMINI_CLI_HOME || env.HOME || homedir();

/** Every MCP server that Gemini CLI might start. Whether it trusts one remains its own decision. */
export function possibleServers(env: NodeJS.ProcessEnv, cwd: string): [string, Fields][] {
  const folder = join(homeOf(env), ".gemini");
  const extensions = join(folder, "extensions");
  const installed = existsSync(extensions) ? readdirSync(extensions) : [];
  return [
    env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || SYSTEM_SETTINGS,
    join(cwd, ".gemini/settings.json"),
    join(folder, "settings.json"),
    ...installed.map((name) => join(extensions, name, "gemini-extension.json")),
  ]
    .map(readSettings)
    .flatMap(({ mcpServers }) => Object.entries(fields(mcpServers)))
    .map(([name, server]) => [name, fields(server)]);
}

/** The variables of each `.env` file that Gemini CLI might load. */
export function possibleEnvFiles(env: NodeJS.ProcessEnv, cwd: string): NodeJS.ProcessEnv[] {
  return [...foldersUpFrom(cwd), homeOf(env)]
    .flatMap((folder) => [join(folder, ".gemini/.env"), join(folder, ".env")])
    .map(readEnvFile);
}
