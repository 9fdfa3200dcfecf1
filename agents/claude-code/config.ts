import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { attempt } from "../../util/attempt.js";
import { decodeText } from "../../util/encoding.js";
import { foldersUpFrom, nearestFolderWith } from "../../util/folders.js";
import { fields } from "../../util/json.js";

export type ServerConfigs = Record<string, unknown>;

const MANAGED_FOLDERS = ["/etc/claude-code", "/Library/Application Support/ClaudeCode"];

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A flag's value: JSON, or the path of a JSON file. Undefined if it cannot be read, which Claude Code reports. */
export function readJsonArgument(value: string, cwd: string): Record<string, unknown> | undefined {
  try {
    const text = value.trimStart().startsWith("{") ? value : decodeText(readFileSync(resolve(cwd, value)));
    return fields(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export interface ClaudeScopes {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** The settings sources to load: any of `user`, `project` and `local`. */
  sources: string[];
  /** The value of `--settings`. */
  settings?: string;
  /** With `--print`, Claude Code starts a project's servers without asking. */
  headless: boolean;
}

/**
 * The servers that Claude Code would start from the user's and the project's files. A repository's own
 * .mcp.json counts only where Claude Code would not ask first, because a server that is named in
 * `--mcp-config` starts without a question. One that it would ask about is `undefined`.
 */
export function configuredServers(scopes: ClaudeScopes): ServerConfigs {
  const { cwd, sources, headless } = scopes;
  const read = (...path: string[]) => readJsonArgument(join(...path), cwd) ?? {};
  const from = (source: string, value: unknown) => (sources.includes(source) ? fields(value) : {});
  const state = stateOf(scopes);
  const folders = foldersUpFrom(cwd);
  const projects = fields(state.projects);
  const project = fields(projects[nearestFolderWith(".git", cwd) ?? cwd] ?? projects[cwd]);

  const choices = [project, ...settingsLayers(scopes)];
  const listed = (key: string, name: string) => choices.some((choice) => listOf(choice[key]).includes(name));
  const approvesAll = choices.findLast((choice) => "enableAllProjectMcpServers" in choice);
  const approved = (name: string) =>
    headless ||
    (project.hasTrustDialogAccepted === true &&
      (listed("enabledMcpjsonServers", name) || approvesAll?.enableAllProjectMcpServers === true));

  const servers = { ...from("user", state.mcpServers) };
  for (const folder of folders.toReversed()) {
    for (const [name, server] of Object.entries(from("project", read(folder, ".mcp.json").mcpServers))) {
      if (listed("disabledMcpjsonServers", name)) continue;
      // An unapproved server may be approved later, so a server of the same name is left unwrapped too.
      servers[name] = approved(name) ? server : undefined;
    }
  }
  Object.assign(servers, from("local", project.mcpServers));
  return Object.fromEntries(Object.entries(servers).filter(([name]) => !listed("disabledMcpServers", name)));
}

/** Whether some policy allows or denies servers by their command or URL, which wrapping would disguise. */
export function hasServerPolicy(scopes: ClaudeScopes): boolean {
  return (
    MANAGED_FOLDERS.some((folder) => existsSync(join(folder, "managed-mcp.json"))) ||
    settingsLayers(scopes).some((layer) => layer.allowedMcpServers || layer.deniedMcpServers)
  );
}

/** Whether Claude Code obeys the project's own settings: it will not ask, or the user has said yes. */
export function trustsProject(scopes: ClaudeScopes): boolean {
  const projects = fields(stateOf(scopes).projects);
  const repository = nearestFolderWith(".git", scopes.cwd) ?? "/";
  return (
    scopes.headless ||
    foldersUpFrom(scopes.cwd).some(
      (folder) => folder.startsWith(repository) && fields(projects[folder]).hasTrustDialogAccepted === true,
    )
  );
}

export function configFolder(env: NodeJS.ProcessEnv): string {
  return env.CLAUDE_CONFIG_DIR ?? join(env.HOME ?? homedir(), ".claude");
}

function stateOf({ cwd, env }: ClaudeScopes): Record<string, unknown> {
  return readJsonArgument(join(env.CLAUDE_CONFIG_DIR ?? env.HOME ?? homedir(), ".claude.json"), cwd) ?? {};
}

/** Claude Code's settings, weakest first. */
export function settingsLayers(scopes: ClaudeScopes): Record<string, unknown>[] {
  const given = fields(scopes.settings && readJsonArgument(scopes.settings, scopes.cwd));
  return [...sourceSettings(scopes), given, ...managedSettings(scopes)];
}

/** What an organisation has set: in files on this machine, and in the settings that were last fetched. */
export function managedSettings({ cwd, env }: Pick<ClaudeScopes, "cwd" | "env">): Record<string, unknown>[] {
  const files = MANAGED_FOLDERS.flatMap((folder) => {
    const parts = attempt(() => readdirSync(join(folder, "managed-settings.d")).sort()) ?? [];
    return ["managed-settings.json", ...parts.map((name) => `managed-settings.d/${name}`)].map((name) =>
      join(folder, name),
    );
  });
  return [...files, join(configFolder(env), "remote-settings.json")].map(
    (file) => readJsonArgument(file, cwd) ?? {},
  );
}

/** The settings files that `--setting-sources` chooses among, weakest first. */
export function sourceSettings({ cwd, env, sources }: ClaudeScopes): Record<string, unknown>[] {
  const files = {
    user: join(configFolder(env), "settings.json"),
    project: ".claude/settings.json",
    local: ".claude/settings.local.json",
  };
  return Object.entries(files)
    .filter(([source]) => sources.includes(source))
    .map(([, file]) => readJsonArgument(file, cwd) ?? {});
}
