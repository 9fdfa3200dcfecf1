import { copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { attempt } from "../util/attempt.js";
import { decodeText } from "../util/encoding.js";
import { packagePath } from "../util/package.js";
import type { LaunchContext } from "./adapter.js";

export const ANTHROPIC_API = "https://api.anthropic.com";
export const OPENAI_API = "https://api.openai.com/v1";
/** Without this, Claude Code takes the proxy for a gateway and does not fetch its organisation's settings. */
export const AS_ANTHROPIC_API = { _CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL: "1" };

const BASE_URLS = ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "OPENAI_BASE_URL", "OPENAI_API_BASE"];
const NODE_PRELOAD = packagePath("dist/agents/preload/fetch.cjs");
const pythonFolder = (scratch: string) => join(scratch, "python-preload");

export const pythonPreload = (scratch: string) => join(pythonFolder(scratch), "sitecustomize.py");

export const isAnthropicApi = (url = "") => URL.canParse(url) && new URL(url).origin === ANTHROPIC_API;

/** Whether an interpreter touches this path only to load Proctor's own module. */
export function loadsPreload(scratch: string, { kind, path }: { kind: string; path: string }): boolean {
  if (!path.startsWith(scratch) && path !== NODE_PRELOAD) return false;
  const folder = pythonFolder(scratch);
  if (path.startsWith(`${folder}/__pycache__`)) return kind !== "exec";
  return (
    (kind === "read" || kind === "list") && [NODE_PRELOAD, folder, pythonPreload(scratch)].includes(path)
  );
}

/** The proxy cannot go through SOCKS, so an agent that would is left alone. */
export function usesSocks(env: NodeJS.ProcessEnv): boolean {
  return /^socks/i.test(env.https_proxy || env.HTTPS_PROXY || env.all_proxy || env.ALL_PROXY || "");
}

/**
 * Adds 127.0.0.1 to NO_PROXY if an HTTP proxy is set, since that proxy could not reach Proctor on loopback.
 */
export function loopbackDirect(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name) && env[name])) return {};
  const widened = (hosts = "") =>
    hosts === "*" || hosts.split(",").includes("127.0.0.1") ? hosts : `${hosts}${hosts && ","}127.0.0.1`;
  return { NO_PROXY: widened(env.NO_PROXY ?? env.no_proxy), no_proxy: widened(env.no_proxy ?? env.NO_PROXY) };
}

/**
 * Returns the environment with its base URLs pointed at the proxy. An unset one stays unset, since it would
 * override a `.env` file. `saved` holds the variables that the program will load by itself.
 */
export function withBaseUrls(context: LaunchContext, saved: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const settings = { ...saved, ...context.env };
  if (usesSocks(settings)) return context.env;
  const routes = BASE_URLS.flatMap((name) => {
    const url = settings[name];
    return url ? [[name, context.routeModel(url, settings)]] : [];
  });
  return {
    ...context.env,
    ...loopbackDirect(settings),
    ...Object.fromEntries(routes),
    ...(isAnthropicApi(settings.ANTHROPIC_BASE_URL) && AS_ANTHROPIC_API),
  };
}

/** Like `withBaseUrls`, and also preloads a module into Python and Node that redirects each model request. */
export function redirectedEnv(context: LaunchContext, saved: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const { env, scratch, cwd } = context;
  mkdirSync(pythonFolder(scratch), { recursive: true });
  copyFileSync(packagePath("agents/preload/sitecustomize.py"), pythonPreload(scratch));
  if (usesSocks({ ...saved, ...env })) return env;
  return {
    ...withBaseUrls(context, saved),
    PROCTOR_MODEL_ROUTE: context.routeAnyModel([ANTHROPIC_API, OPENAI_API]),
    PYTHONPATH: [pythonFolder(scratch), env.PYTHONPATH].filter(Boolean).join(delimiter),
    ...(!brokenManifest(cwd) && {
      NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""} --require=${JSON.stringify(NODE_PRELOAD)}`.trim(),
    }),
  };
}

/** The nearest `package.json`, if it is not JSON. Node parses it for any `--require`, and would not start. */
export function brokenManifest(folder: string): string | undefined {
  const file = join(folder, "package.json");
  if (!existsSync(file)) return dirname(folder) === folder ? undefined : brokenManifest(dirname(folder));
  return attempt(() => JSON.parse(decodeText(readFileSync(file)))) ? undefined : file;
}
