import { existsSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fields, isRecord, string } from "../../util/json.js";
import type { LaunchContext } from "../adapter.js";
import { MAY_SIGN_IN, relayUrl, unrecordedServer } from "../mcp-servers.js";
import { flagsOf } from "../program.js";
import {
  type ClaudeScopes,
  configFolder,
  configuredServers,
  hasServerPolicy,
  readJsonArgument,
  type ServerConfigs,
  settingsLayers,
} from "./config.js";
import { scopesOf, valuesOf } from "./flags.js";

const IGNORES_FILES = ["--strict-mcp-config", "--bare", "--safe-mode", "--restricted"];
/**
 * How long the first turn of `--print` waits for servers that are still starting. Any server in `--mcp-config`
 * raises that to 30 s, so Proctor's own use of the flag sets it back. A value in the settings outranks this.
 */
const WAIT = "CLAUDE_CODE_MCP_STARTUP_WAIT_MS";
const USUAL_WAIT_MS = "2000";

type Context = Omit<LaunchContext, "routeModel">;

export interface WrappedClaude {
  command: string[];
  /** Variables to add to its environment. */
  env?: NodeJS.ProcessEnv;
  /** One sentence for each server that may be started and whose messages will not be recorded. */
  warnings: string[];
}

/**
 * Claude Code's command line with its MCP servers behind the recording proxy. A server named in
 * `--mcp-config` replaces its namesake, so the wrapped ones go into a private file that is named last.
 * `settings` is the environment that Claude Code has once it has read its settings.
 */
export function wrapClaudeServers(context: Context, settings = context.env): WrappedClaude {
  const { command, cwd, env, scratch } = context;
  const { flags, start, end } = flagsOf(command);
  const given = valuesOf(flags, "--mcp-config");
  const scopes = scopesOf(context);
  if (hasServerPolicy(scopes))
    return {
      command,
      warnings: ["MCP messages are not recorded: Claude Code has a policy on which servers may start."],
    };

  const ignoresFiles = env.CLAUDE_CODE_SIMPLE || flags.some((flag) => IGNORES_FILES.includes(flag));
  const servers: ServerConfigs = ignoresFiles ? {} : configuredServers(scopes);
  const plugins = ignoresFiles ? [] : pluginsWithServers(scopes, valuesOf(flags, "--plugin-dir"));
  const warnings = plugins.map(
    (name) => `The messages of plugin ${name}'s MCP servers are not recorded: a plugin starts them itself.`,
  );
  let waitsForAll = false;
  for (const value of given) {
    const { mcpServers } = readJsonArgument(value, cwd) ?? {};
    waitsForAll ||= Object.values(fields(mcpServers)).some((server) => fields(server).type !== "sdk");
    if (isRecord(mcpServers)) Object.assign(servers, mcpServers);
    else
      warnings.push("A value of --mcp-config is not JSON with `mcpServers`, so no server in it is recorded.");
  }

  const wrapped: ServerConfigs = {};
  for (const [name, server] of Object.entries(servers)) {
    const result = wrapServer(name, server, context, settings);
    if (typeof result !== "string") wrapped[name] = result;
    else warnings.push(unrecordedServer(name, result));
  }
  if (Object.keys(wrapped).length === 0) return { command, warnings };

  const file = join(scratch, "claude-mcp.json");
  writeFileSync(file, JSON.stringify({ mcpServers: wrapped }), { mode: 0o600 });
  // With `=`, the flag takes this one value and cannot swallow a prompt or a subcommand.
  return {
    command: command.toSpliced(given.length > 0 ? end : start, 0, `--mcp-config=${file}`),
    env: waitsForAll || WAIT in env ? {} : { [WAIT]: USUAL_WAIT_MS },
    warnings,
  };
}

/** The wrapped configuration, or the reason why there is none. */
function wrapServer(
  name: string,
  server: unknown,
  context: Context,
  settings: NodeJS.ProcessEnv,
): object | string {
  if (server === undefined) return "it is in .mcp.json and has not been approved yet";
  if (!isRecord(server)) return "its configuration is not an object";
  const { type = "stdio", command, args = [], url } = server;

  if (type === "stdio") {
    if (typeof command !== "string" || !Array.isArray(args)) return "it has no command";
    // Variables are left for Claude Code to expand, as it does in any file.
    const [program, ...rest] = context.wrapMcpCommand(name, [command, ...args]);
    return { ...server, command: program, args: rest };
  }
  if (type !== "http" && type !== "streamable-http") return `its transport is ${String(type)}`;
  if (server.oauth) return MAY_SIGN_IN;
  const hasOwnCredentials = server.headers !== undefined || server.headersHelper !== undefined;
  const address = expandVariables(String(url), settings);
  if (settings.CLAUDE_CODE_CLIENT_CERT && /^https:/i.test(address)) return "it may need a client certificate";
  const relayed = relayUrl(context, { name, url: address, hasOwnCredentials }, settings);
  return "why" in relayed ? relayed.why : { ...server, url: relayed.url };
}

/** `${NAME}` and `${NAME:-default}`. */
function expandVariables(text: string, env: NodeJS.ProcessEnv): string {
  return text.replace(
    /\$\{(\w+)(?::-([^}]*))?\}/g,
    (whole, name, fallback) => env[name] ?? fallback ?? whole,
  );
}

/** The names of the plugins that bring MCP servers: the enabled ones, and those in the `given` folders. */
function pluginsWithServers(scopes: ClaudeScopes, given: string[]): string[] {
  const { cwd, env } = scopes;
  const enabled = Object.assign({}, ...settingsLayers(scopes).map((layer) => fields(layer.enabledPlugins)));
  const list = readJsonArgument(join(configFolder(env), "plugins/installed_plugins.json"), cwd);
  const installed = Object.entries(fields(list?.plugins))
    .filter(([name]) => enabled[name])
    .filter(([, copies]) => [copies].flat().some((copy) => bringsServers(string(fields(copy).installPath))))
    .map(([name]) => name);
  const folders = given.map((folder) => resolve(cwd, folder)).filter(bringsServers);
  return [...installed, ...folders.map((folder) => basename(folder))];
}

function bringsServers(plugin: string | undefined): boolean {
  if (plugin === undefined) return false;
  const manifest = readJsonArgument(".claude-plugin/plugin.json", plugin);
  return manifest?.mcpServers !== undefined || existsSync(join(plugin, ".mcp.json"));
}
