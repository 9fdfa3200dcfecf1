import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { attempt } from "../../util/attempt.js";
import { decodeText } from "../../util/encoding.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { foldersUpFrom } from "../../util/folders.js";
import { type Fields, fields, parseIfJson } from "../../util/json.js";
import type { SavedVariables } from "../saved-variables.js";

// Loaded on use, so that wrapping any other agent does not pay for it.
export const toml = (): typeof import("smol-toml") => createRequire(import.meta.url)("smol-toml");
const parseToml = (text: string): Fields => toml().parse(text, { integersAsBigInt: "asNeeded" });

export const codexHome = (env: NodeJS.ProcessEnv) => env.CODEX_HOME || join(env.HOME ?? homedir(), ".codex");

const readFromHome = (env: NodeJS.ProcessEnv, name: string) =>
  attempt(() => readFileSync(join(codexHome(env), name), "utf8")) ?? "";

/** The variables of Codex's own `.env` file. */
export const savedVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  ...parseEnv(readFromHome(env, ".env")),
});

/**
 * Whether Codex will certainly use an API key. If it has not logged in yet, or keeps its login in the
 * keyring, it may use a ChatGPT account instead.
 */
export function usesApiKey(config: Fields, flags: string[], env: NodeJS.ProcessEnv): boolean {
  if (env.CODEX_API_KEY && flags.some((word) => word === "exec" || word === "e")) return true;
  if (env.CODEX_ACCESS_TOKEN || (config.cli_auth_credentials_store ?? "file") !== "file") return false;
  const { auth_mode: mode, OPENAI_API_KEY: key } = fields(parseIfJson(readFromHome(env, "auth.json")));
  return Boolean(key) && (mode ?? "apikey") === "apikey";
}

/** The values of an option that takes one, in any spelling: `-c V`, `-cV`, `--config V`, `--config=V`. */
function valuesOf(flags: string[], short: string, long: string): string[] {
  return flags.flatMap((word, at) => {
    if (word === short || word === long) return flags.slice(at + 1, at + 2);
    if (word.startsWith(`${long}=`)) return [word.slice(long.length + 1)];
    return word.startsWith(short) ? [word.slice(short.length).replace(/^=/, "")] : [];
  });
}

function readLayer(...path: string[]): Fields {
  const file = join(...path);
  try {
    return existsSync(file) ? parseToml(decodeText(readFileSync(file))) : {};
  } catch (cause) {
    throw new ProctorError(`${file} cannot be read (${messageOf(cause).split("\n")[0]})`, { cause });
  }
}

/** TOML, or else plain text. */
function parseValue(text: string): unknown {
  try {
    return parseToml(`value = ${text}`).value;
  } catch {
    return text;
  }
}

/** `-c a.b=value` */
function overrideLayer(override: string): Fields {
  const [key = "", ...rest] = override.split("=");
  const value = parseValue(rest.join("=").trim());
  const names = key.trim().split(".");
  return fields(names.reduceRight((inner, name) => ({ [name]: inner }), value));
}

function merge(layers: Fields[]): Fields {
  const isTable = (value: unknown) => typeof value === "object" && !Array.isArray(value);
  const merged: Fields = Object.create(null);
  for (const [key, value] of layers.flatMap(Object.entries)) {
    merged[key] = isTable(value) && isTable(merged[key]) ? merge([fields(merged[key]), value]) : value;
  }
  return merged;
}

/**
 * The config layers of a trusted repository, cut down to MCP servers so that it cannot redirect credentials.
 */
function projectLayers(cwd: string, user: Fields, trusted: boolean): Fields[] {
  const folders = foldersUpFrom(cwd);
  const rootAt = Math.max(
    0,
    folders.findIndex((folder) => existsSync(join(folder, ".git"))),
  );
  const trustOf = (folder = "") => fields(fields(user.projects)[folder]).trust_level;
  return folders
    .slice(0, rootAt + 1)
    .reverse()
    .filter((folder) => trusted || (trustOf(folder) ?? trustOf(folders[rootAt])) === "trusted")
    .map((folder) => ({ mcp_servers: readLayer(folder, ".codex/config.toml").mcp_servers ?? {} }));
}

/** The configuration that Codex would run with, given these flags. */
export function codexConfig(flags: string[], env: NodeJS.ProcessEnv, cwd: string): Fields {
  const home = codexHome(env);
  const profiles = valuesOf(flags, "-p", "--profile").map((name) => `${name}.config.toml`);
  const files = flags.includes("--ignore-user-config") ? [] : ["config.toml", ...profiles];
  const user = merge([readLayer("/etc/codex/config.toml"), ...files.map((file) => readLayer(home, file))]);
  const overrides = valuesOf(flags, "-c", "--config").map(overrideLayer);
  const folder = resolve(cwd, valuesOf(flags, "-C", "--cd").at(-1) ?? ".");
  const project = projectLayers(folder, merge([user, ...overrides]), flags.includes("--trust"));
  return merge([user, ...project, ...overrides]);
}

/**
 * The base URLs to which Codex's config sends OPENAI_API_KEY. A provider with another key is left out, since
 * the user never chose to send that key there.
 */
export function gatewayVariables(env: NodeJS.ProcessEnv, project: string): SavedVariables[] {
  const profiles = (attempt(() => readdirSync(codexHome(env))) ?? []).flatMap(
    (name) => /^(.+)\.config\.toml$/.exec(name)?.[1] ?? [],
  );
  const configs = [[], ...profiles.map((name) => ["-p", name])].map((flags) =>
    codexConfig(flags, env, project),
  );
  const providers = configs.flatMap((config) => [
    { base_url: config.openai_base_url, env_key: "OPENAI_API_KEY" },
    ...Object.values(fields(config.model_providers)).map(fields),
  ]);
  return [
    { variables: savedVariables(env), isUsers: true },
    ...providers
      .filter(({ env_key, requires_openai_auth }) => env_key === "OPENAI_API_KEY" || requires_openai_auth)
      .map(({ base_url }) => ({ variables: { OPENAI_BASE_URL: base_url }, isUsers: true })),
  ];
}
