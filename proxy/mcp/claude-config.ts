import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { isRecord } from "../control/protocol.js";

export type ServerConfigs = Record<string, unknown>;

const recordOf = (value: unknown) => (isRecord(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A flag's value: JSON, or the path of a JSON file. Undefined if it cannot be read, which Claude Code reports. */
export function readJsonArgument(value: string, cwd: string): Record<string, unknown> | undefined {
  try {
    const text = value.trimStart().startsWith("{") ? value : readFileSync(resolve(cwd, value), "utf8");
    return recordOf(JSON.parse(text.replace(/^\uFEFF/, "")));
  } catch {
    return undefined;
  }
}

export interface ClaudeScopes {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Of `user`, `project` and `local`. */
  sources: string[];
  /** The value of `--settings`. */
  settings?: string;
}

/**
 * The servers that Claude Code would start from the user's and the project's files. A repository's own
 * .mcp.json counts only where the user has trusted the folder and approved the server: naming a server in
 * `--mcp-config` starts it without asking.
 */
export function configuredServers({ cwd, env, sources, settings }: ClaudeScopes): ServerConfigs {
  const read = (...path: string[]) => readJsonArgument(join(...path), cwd) ?? {};
  const from = (source: string, value: unknown) => (sources.includes(source) ? recordOf(value) : {});
  const home = env.HOME ?? homedir();
  const state = read(env.CLAUDE_CONFIG_DIR ?? home, ".claude.json");
  const folders = foldersUpFrom(cwd);
  const projects = recordOf(state.projects);
  const root = folders.find((folder) => existsSync(join(folder, ".git"))) ?? cwd;
  const project = recordOf(projects[root] ?? projects[cwd]);

  const choices = [
    project,
    from("user", read(env.CLAUDE_CONFIG_DIR ?? join(home, ".claude"), "settings.json")),
    from("project", read(cwd, ".claude/settings.json")),
    from("local", read(cwd, ".claude/settings.local.json")),
    recordOf(settings && readJsonArgument(settings, cwd)),
  ];
  const listed = (key: string, name: string) => choices.some((choice) => listOf(choice[key]).includes(name));
  const approvesAll = choices.findLast((choice) => "enableAllProjectMcpServers" in choice);
  const approved = (name: string) =>
    project.hasTrustDialogAccepted === true &&
    (listed("enabledMcpjsonServers", name) || approvesAll?.enableAllProjectMcpServers === true);

  const servers = { ...from("user", state.mcpServers) };
  for (const folder of folders.toReversed()) {
    for (const [name, server] of Object.entries(from("project", read(folder, ".mcp.json").mcpServers))) {
      if (listed("disabledMcpjsonServers", name)) continue;
      // Claude Code may yet load an unapproved server, so the one that it would replace is left alone too.
      servers[name] = approved(name) ? server : undefined;
    }
  }
  Object.assign(servers, from("local", project.mcpServers));
  return Object.fromEntries(Object.entries(servers).filter(([name]) => !listed("disabledMcpServers", name)));
}

function foldersUpFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}
