// Runs inside Gemini CLI, before its own code. Gemini has no flag or variable for MCP servers, and setting a
// base URL changes how it signs in, so its requests and its servers are diverted as it makes and starts them.
import childProcess from "node:child_process";
import { readFileSync } from "node:fs";

export interface Diversions {
  /** URL rewrites. `from` matches as a path prefix unless `exact` is set, and the first match wins. */
  urls: { from: string; to: string; exact?: true }[];
  /** `from` is a command as it is configured, in which variables are not yet expanded. */
  commands: { from: string[]; to: string[] }[];
  /** NODE_OPTIONS as the user had it. */
  nodeOptions?: string;
}

const file = new URL(import.meta.url).searchParams.get("diversions") ?? "";
const { urls, commands, nodeOptions }: Diversions = JSON.parse(readFileSync(file, "utf8"));

// Gemini relaunches itself once. Nothing that it starts after that should load this file.
if (process.env.GEMINI_CLI_NO_RELAUNCH) {
  if (nodeOptions === undefined) delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = nodeOptions;
}

const { fetch } = globalThis;
globalThis.fetch = (input, init) => {
  const url = input instanceof Request ? "" : String(input);
  const diversion = urls.find(({ from, exact }) => url === from || (!exact && url.startsWith(`${from}/`)));
  return fetch(diversion ? diversion.to + url.slice(diversion.from.length) : input, init);
};

function fits(configured: string, actual = ""): boolean {
  const literals = configured.split(/\$\w+|\$\{[^}]*\}/).map((text) => text.replace(/\W/g, "\\$&"));
  return new RegExp(`^${literals.join(".*")}$`, "s").test(actual);
}

const { spawn } = childProcess;
childProcess.spawn = ((program: string, args: string[], options: childProcess.SpawnOptions) => {
  const actual = [program, ...(Array.isArray(args) ? args : [])];
  const diversion = commands.find(
    ({ from }) => from.length === actual.length && from.every((word, at) => fits(word, actual[at])),
  );
  if (!diversion || !Array.isArray(args)) return spawn(program, args, options);
  const [relay = "", ...rest] = diversion.to.map((word) => actual[diversion.from.indexOf(word)] ?? word);
  return spawn(relay, rest, options);
}) as typeof spawn;
