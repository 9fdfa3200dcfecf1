import { spawnSync } from "node:child_process";
import { canTellOwners } from "../../util/connection-owner.js";
import { messageOf } from "../../util/error.js";
import { type Fields, fields, string } from "../../util/json.js";
import type { LaunchContext, Prepared } from "../adapter.js";
import { relayUrl, unrecordedServer } from "../mcp-servers.js";
import { flagsOf, programIndex } from "../program.js";
import { loopbackDirect, OPENAI_API, usesSocks } from "../redirect.js";
import { codexConfig, savedVariables, usesApiKey } from "./config.js";

const LOCAL_PORTS: Fields = { ollama: 11434, lmstudio: 1234 };
const LOOPBACK_PROXIED = "NO_PROXY in its .env file lacks 127.0.0.1";
/** A reason not to redirect. It applies only where the proxies cannot identify and refuse other users. */
const ROUTE_SHOWN = "other users could read the proxy's address on its command line";

/** What to change about a launch. */
interface Changes {
  /** Config overrides by dotted key, such as `model_providers.NAME.base_url`. */
  settings?: Record<string, string | string[]>;
  env?: NodeJS.ProcessEnv;
  warning?: string;
  notRedirected?: string;
}

/** The environment from which Codex takes its HTTP proxy and certificates, including its `.env` file. */
function networkOf(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const settings = { ...env, ...savedVariables(env) };
  return { ...settings, SSL_CERT_FILE: env.CODEX_CA_CERTIFICATE || settings.SSL_CERT_FILE };
}

/**
 * Whether Codex's `.env` file sets a NO_PROXY without loopback. That file overrides the environment, so
 * Proctor cannot add loopback to it.
 */
function keepsLoopbackProxied(env: NodeJS.ProcessEnv): boolean {
  const saved = savedVariables(env);
  const exempt = saved.NO_PROXY ?? saved.no_proxy;
  return exempt !== undefined && (loopbackDirect(networkOf(env)).NO_PROXY ?? exempt) !== exempt;
}

function redirectModel(config: Fields, flags: string[], { env, routeModel }: LaunchContext): Changes {
  const settings = networkOf(env);
  if (usesSocks(settings)) return { notRedirected: "it uses a SOCKS proxy" };
  const local = flags.find((word) => Object.hasOwn(LOCAL_PORTS, word.replace("--local-provider=", "")));
  const localName = local?.replace("--local-provider=", "") ?? config.oss_provider ?? "ollama";
  const name = string(flags.includes("--oss") ? localName : config.model_provider) ?? "openai";
  if (LOCAL_PORTS[name]) {
    const port = env.CODEX_OSS_PORT || LOCAL_PORTS[name];
    const upstream = env.CODEX_OSS_BASE_URL || `http://localhost:${port}/v1`;
    return { env: { ...loopbackDirect(settings), CODEX_OSS_BASE_URL: routeModel(upstream, settings) } };
  }
  const provider =
    name === "openai" ? { base_url: config.openai_base_url } : fields(config.model_providers)[name];
  if (!provider || name.startsWith("amazon-bedrock")) return { notRedirected: `its provider is ${name}` };
  const configured = string(fields(provider).base_url);
  // With a ChatGPT login and the default address, Codex looks up its workspace's own address at start-up.
  // Redirecting would skip that lookup.
  const mayBeRouted = !configured || configured.includes("/backend-api");
  if (mayBeRouted && !usesApiKey(config, flags, env))
    return { notRedirected: "a ChatGPT workspace chooses its own address" };
  if (keepsLoopbackProxied(env)) return { notRedirected: LOOPBACK_PROXIED };
  if (!canTellOwners()) return { notRedirected: ROUTE_SHOWN };
  const key = name === "openai" ? "openai_base_url" : `model_providers.${name}.base_url`;
  return {
    env: loopbackDirect(settings),
    settings: { [key]: routeModel(configured ?? OPENAI_API, settings) },
  };
}

function wrapServer(name: string, server: Fields, context: LaunchContext): Changes {
  const unrecorded = (why: string) => ({ warning: unrecordedServer(name, why) });
  const { command, args = [], url } = server;
  if (server.enabled === false) return {};
  if (name.includes(".")) return unrecorded("its name has a dot");
  if (typeof command === "string" && Array.isArray(args)) {
    const [program = "", ...rest] = context.wrapMcpCommand(name, [command, ...args]);
    return { settings: { [`mcp_servers.${name}.command`]: program, [`mcp_servers.${name}.args`]: rest } };
  }
  if (typeof url !== "string") return {};
  const hasOwnCredentials = Boolean(
    server.bearer_token_env_var ?? server.http_headers ?? server.env_http_headers,
  );
  const network = networkOf(context.env);
  if (keepsLoopbackProxied(context.env)) return unrecorded(LOOPBACK_PROXIED);
  if (!canTellOwners()) return unrecorded(ROUTE_SHOWN);
  const relayed = relayUrl(context, { name, url, hasOwnCredentials }, network);
  return "why" in relayed
    ? unrecorded(relayed.why)
    : { env: loopbackDirect(network), settings: { [`mcp_servers.${name}.url`]: relayed.url } };
}

function changesFor(flags: string[], context: LaunchContext): Changes[] {
  let config: Fields;
  try {
    config = codexConfig(flags, context.env, context.cwd);
  } catch (error) {
    // Going on with the defaults could send a gateway's key to the wrong service.
    return [
      {
        warning: `MCP traffic is not recorded: ${messageOf(error)}.`,
        notRedirected: "its configuration cannot be read",
      },
    ];
  }
  const servers = Object.entries(fields(config.mcp_servers));
  return [
    redirectModel(config, flags, context),
    ...servers.map(([name, server]) => wrapServer(name, fields(server), context)),
  ];
}

/** Interactive Codex hands its tools to a shared daemon, outside the traced tree. Older versions have none. */
function usesDaemon({ command, env, cwd }: LaunchContext, flags: string[]): boolean {
  if (flags.some((word) => ["exec", "e", "--no-daemon"].includes(word))) return false;
  const [program = "", ...launcher] = command.slice(0, programIndex(command) + 1);
  const help = spawnSync(program, [...launcher, "--help"], { env, cwd, encoding: "utf8", timeout: 10_000 });
  return Boolean(help.stdout?.includes("--no-daemon"));
}

/** Codex ignores OPENAI_BASE_URL, so everything goes in `-c` overrides, after any that the user gave. */
export function prepareCodex(context: LaunchContext): Prepared {
  const { command, env } = context;
  const { flags, start, end } = flagsOf(command);
  const changes = changesFor(flags, context);
  const overrides = changes
    .flatMap(({ settings = {} }) => Object.entries(settings))
    .flatMap(([key, value]) => ["-c", `${key}=${JSON.stringify(value)}`]);
  const noDaemon = usesDaemon(context, flags) ? ["--no-daemon"] : [];
  return {
    command: command.toSpliced(end, 0, ...overrides).toSpliced(start, 0, ...noDaemon),
    env: Object.assign({}, env, ...changes.map((change) => change.env)),
    notRedirected: changes[0]?.notRedirected,
    warnings: changes.flatMap(({ warning }) => warning ?? []),
  };
}
