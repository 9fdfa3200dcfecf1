import { closeSync, openSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../util/attempt.js";
import { findProgram } from "../../util/find-program.js";
import { type Fields, fields } from "../../util/json.js";
import type { LaunchContext, Prepared } from "../adapter.js";
import { flagsOf, programIndex, programOf } from "../program.js";
import { ANTHROPIC_API, AS_ANTHROPIC_API, isAnthropicApi, loopbackDirect, usesSocks } from "../redirect.js";
import { managedSettings, readJsonArgument, sourceSettings, trustsProject } from "./config.js";
import { scopesOf, takeOption } from "./flags.js";
import { wrapClaudeServers } from "./servers.js";

const CLOUD = /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS|GATEWAY)$/;
/** The variables that say where requests go and how. */
const ROUTING = /^ANTHROPIC_(BASE_URL|UNIX_SOCKET)$|^CLAUDE_CODE_(USE_|CLIENT_CERT$)|^(https?|all)_proxy$/i;

/**
 * Points Claude Code at the proxies. The base URL goes in `--settings`, which overrides both the environment
 * and the user's settings files.
 */
export function prepareClaudeCode(context: LaunchContext): Prepared {
  const { cwd, scratch } = context;
  const { value } = takeOption(context.command, "--settings");
  const given = value === undefined ? {} : readJsonArgument(value, cwd);
  // Claude Code's own complaint about unreadable settings is the one that the user should see.
  if (!given) return { command: context.command, env: context.env };

  const settings = variablesOf(context, given);
  // Until a folder is trusted, its settings must not choose where a server's credentials go.
  const scopes = scopesOf(context);
  const trusted = trustsProject(scopes) ? settings : variablesOf(context, given, withoutProject(scopes));
  const notRedirected = reasonToLeaveAlone(context, given, settings);
  // If the model is not redirected, we pass no `--settings`. A NO_PROXY in Claude Code's own settings then
  // wins, and could send requests for our loopback MCP relay through the company's proxy.
  const direct = loopbackDirect(settings);
  const loaded = variablesOf({ ...context, env: { ...context.env, ...direct } }, given);
  const reachesRelay = !notRedirected || Object.keys(direct).every((name) => loaded[name] === direct[name]);
  const {
    command: withServers,
    env: forServers,
    warnings,
  } = wrapClaudeServers(reachesRelay ? context : { ...context, wrapMcpUrl: (_, url) => url }, trusted);
  const env = { ...context.env, ...(forServers && { ...direct, ...forServers }) };
  const { command } = takeOption(withServers, "--settings");
  if (notRedirected) return { command: withServers, env, warnings, notRedirected };

  const upstream = settings.ANTHROPIC_BASE_URL || ANTHROPIC_API;
  const redirect = {
    ...direct,
    // Either variable makes Claude Code send the header that tells side requests from turns.
    ...(isAnthropicApi(upstream) ? AS_ANTHROPIC_API : { CLAUDE_CODE_GATEWAY_HINT_HEADERS: "1" }),
    ANTHROPIC_BASE_URL: context.routeModel(upstream, settings),
  };

  const file = join(scratch, "claude-settings.json");
  writeFileSync(file, JSON.stringify({ ...given, env: { ...fields(given.env), ...redirect } }), {
    mode: 0o600,
  });
  return {
    command: command.toSpliced(programIndex(command) + 1, 0, "--settings", file),
    env: { ...env, ...redirect },
    warnings,
  };
}

const withoutProject = (scopes: ReturnType<typeof scopesOf>) => ({
  ...scopes,
  sources: scopes.sources.filter((source) => source === "user"),
});

const variablesIn = (layers: Fields[]): NodeJS.ProcessEnv =>
  Object.fromEntries(
    layers.flatMap(({ env }) => Object.entries(fields(env))).map(([name, value]) => [name, String(value)]),
  );

/** The environment that Claude Code has once it has read its settings. */
function variablesOf(context: LaunchContext, given: Fields, scopes = scopesOf(context)): NodeJS.ProcessEnv {
  return { ...context.env, ...variablesIn([...sourceSettings(scopes), given, ...managedSettings(scopes)]) };
}

/**
 * Returns why the model's traffic must not be redirected, if our proxy could change where requests go or
 * which policy applies to them.
 */
function reasonToLeaveAlone(context: LaunchContext, given: Fields, settings: NodeJS.ProcessEnv) {
  const scopes = scopesOf(context);
  const cloud = Object.keys(settings).find(
    (name) => CLOUD.test(name) && /^(1|true|yes|on)$/i.test(settings[name] ?? ""),
  );
  const ownConnection = ["CLAUDE_CODE_CLIENT_CERT", "ANTHROPIC_UNIX_SOCKET"].find((name) => settings[name]);
  if (cloud ?? ownConnection) return `${cloud ?? ownConnection} is set`;
  if (usesSocks(settings)) return "it uses a SOCKS proxy";
  if (variablesIn(managedSettings(scopes)).ANTHROPIC_BASE_URL) return "managed settings set its base URL";
  if (flagsOf(context.command).flags.some((flag) => /^(--rc|(--)?remote-control)(=|$)/.test(flag)))
    return "Remote Control needs a direct connection";

  const own = variablesOf(context, given, withoutProject(scopes));
  const differs = (name: string) => ROUTING.test(name) && settings[name] !== own[name];
  if (Object.keys(settings).some(differs) && !trustsProject(scopes))
    return "the address depends on whether you trust this folder";
  if (!isAnthropicApi(settings.ANTHROPIC_BASE_URL || ANTHROPIC_API)) return undefined;
  // Behind a proxy, Claude Code fetches managed settings only if its key looks like Anthropic's.
  const hasOtherKey = settings.ANTHROPIC_API_KEY && !settings.ANTHROPIC_API_KEY.startsWith("sk-ant-");
  return hasOtherKey || !knowsVariable(context)
    ? "behind a proxy it might not fetch managed settings"
    : undefined;
}

/**
 * Whether the installed Claude Code supports the undocumented variable in `AS_ANTHROPIC_API`, judged by
 * searching the program for its name.
 */
function knowsVariable({ command, env, cwd }: LaunchContext): boolean {
  const program = findProgram(programOf(command), env.PATH, cwd);
  const [name = ""] = Object.keys(AS_ANTHROPIC_API);
  const descriptor = program && attempt(() => openSync(program, "r"));
  if (!descriptor) return false;
  // The program is hundreds of megabytes, so it is read in overlapping pieces.
  const piece = Buffer.allocUnsafe(1 << 20);
  try {
    for (let position = 0; ; position += piece.length - name.length) {
      const length = readSync(descriptor, piece, { position });
      if (piece.subarray(0, length).includes(name)) return true;
      if (length < piece.length) return false;
    }
  } finally {
    closeSync(descriptor);
  }
}
