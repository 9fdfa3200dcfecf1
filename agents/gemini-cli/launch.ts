import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { string } from "../../util/json.js";
import { packagePath } from "../../util/package.js";
import type { LaunchContext, Prepared } from "../adapter.js";
import { NOT_RELAYED, unrecordedServer } from "../mcp-servers.js";
import { loopbackDirect } from "../redirect.js";
import type { Diversions } from "./preload.js";
import { possibleEnvFiles, possibleServers } from "./settings.js";

const GEMINI_API = "https://generativelanguage.googleapis.com";
const CODE_ASSIST_API = "https://cloudcode-pa.googleapis.com";

function vertexApi(location = "global"): string {
  if (location === "us" || location === "eu") return `https://aiplatform.${location}.rep.googleapis.com`;
  return `https://${location === "global" ? "" : `${location}-`}aiplatform.googleapis.com`;
}

/**
 * Maps each model address that Gemini CLI might use to a proxy route. A route forwards to the address that it
 * replaces, so an unused one does no harm.
 */
function modelDiversions(
  layers: NodeJS.ProcessEnv[],
  routeModel: (url: string) => string,
): Diversions["urls"] {
  const configured = layers.flatMap((env) => [
    env.GOOGLE_GEMINI_BASE_URL,
    env.GOOGLE_VERTEX_BASE_URL,
    vertexApi(env.GOOGLE_CLOUD_LOCATION),
  ]);
  return [...new Set([...configured, GEMINI_API, vertexApi()])]
    .filter((url) => url !== undefined && /^https?:\/\//.test(url) && URL.canParse(url))
    .map((url) => new URL(String(url)).href.replace(/\/$/, ""))
    .map((from) => ({ from, to: routeModel(from) }));
}

function serverDiversions(
  context: LaunchContext,
  settings: NodeJS.ProcessEnv,
): Diversions & { warnings: string[] } {
  const { env, cwd } = context;
  const found: Diversions & { warnings: string[] } = { urls: [], commands: [], warnings: [] };
  for (const [name, { command, args = [], httpUrl, url, type }] of possibleServers(env, cwd)) {
    const address = string(httpUrl ?? url)?.replace(
      /\$\{?(\w+)\}?/g,
      (whole, variable) => env[variable] ?? whole,
    );
    if (address) {
      const to =
        type === "sse" || !URL.canParse(address) ? address : context.wrapMcpUrl(name, address, settings);
      if (to !== address) found.urls.push({ from: new URL(address).href, to, exact: true });
      else found.warnings.push(unrecordedServer(name, NOT_RELAYED));
    } else if (typeof command === "string" && Array.isArray(args)) {
      const from = [command, ...args.map(String)];
      found.commands.push({ from, to: context.wrapMcpCommand(name, from) });
    }
  }
  return found;
}

export function prepareGeminiCli(context: LaunchContext): Prepared {
  const { command, env, cwd, scratch } = context;
  const envFiles = possibleEnvFiles(env, cwd);
  // Gemini CLI loads the first `.env` file that it finds, and the environment overrides that file.
  const settings = { ...envFiles.find((variables) => Object.keys(variables).length > 0), ...env };
  const { urls, commands, warnings } = serverDiversions(context, settings);
  const routeModel = (url: string) => context.routeModel(url, settings);
  const diversions: Diversions = {
    urls: [...urls, ...modelDiversions([env, ...envFiles], routeModel)],
    commands,
    nodeOptions: env.NODE_OPTIONS,
  };
  const file = join(scratch, "gemini-diversions.json");
  writeFileSync(file, JSON.stringify(diversions), { mode: 0o600 });
  const preload = pathToFileURL(packagePath("dist/agents/gemini-cli/preload.js"));
  preload.searchParams.set("diversions", file);
  const redirected: NodeJS.ProcessEnv = {
    ...env,
    ...loopbackDirect(settings),
    NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""} --import=${preload}`.trim(),
  };

  // A Google login ignores the base URLs and does not use `fetch`, so it is redirected by
  // CODE_ASSIST_ENDPOINT. We cannot set that if only a `.env` file does, since ours would override it.
  if (env.CODE_ASSIST_ENDPOINT || !envFiles.some((variables) => variables.CODE_ASSIST_ENDPOINT)) {
    redirected.CODE_ASSIST_ENDPOINT = routeModel(env.CODE_ASSIST_ENDPOINT || CODE_ASSIST_API);
  } else {
    warnings.push(
      "Model traffic under a Google login is not recorded: export CODE_ASSIST_ENDPOINT, which a .env file sets.",
    );
  }
  return { command, env: redirected, warnings };
}
