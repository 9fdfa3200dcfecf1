import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { argumentsOf } from "../../trajectory/actions.js";
import { type Fields, fields } from "../../trajectory/json.js";
import { readJsonArgument, sourceSettings, trustsProject } from "../mcp/claude-config.js";
import { scopesOf, wrapClaudeServers } from "../mcp/claude-servers.js";
import type { AgentAdapter, LaunchContext, Prepared, StartedProgram, Upstream } from "./adapter.js";
import { ANTHROPIC_API } from "./generic.js";
import { programIndex, programOf, shellScriptOf } from "./program.js";

const PROGRAM = /(^|\/)claude(\.exe)?$|@anthropic-ai\/claude-code|\/claude\/versions\/[\d.]+$/;
/** The wrapper ends `&& eval WORD [< /dev/null] && pwd -P >| FILE`, where WORD is the quoted command. */
const WRAPPED_COMMAND =
  /^(?:source |[\\{]).*? && eval ((?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+)(?: \\?< \/dev\/null)? && pwd -P >\| \S+$/s;
const SHELL_SET_UP = /^\s*(?:\\builtin echo '--- claude-code-snapshot|SNAPSHOT_FILE=)|(?:^|&& )env$/;
const OWN_PROGRAMS =
  /^(git|gh|rg|ps|pgrep|which|uname|security|xclip|xsel|wl-paste|pbpaste|tmux|caffeinate|xdg-mime|xdg-open)$/;

export const claudeCode: AgentAdapter = {
  name: "claude-code",
  matches: (command) => PROGRAM.test(programOf(command)),
  prepare,
  silenceAdvice:
    "Bedrock, Vertex and Foundry are not redirected, and managed settings that set ANTHROPIC_BASE_URL " +
    "outrank Proctor's. Check CLAUDE_CODE_USE_* and `claude /status`.",
  keepsFolder: true,
  reportEnv: ["CLAUDE_PROJECT_DIR"],
  unwrapCommand(argv) {
    const word = shellScriptOf(argv)?.match(WRAPPED_COMMAND)?.[1];
    return word === undefined ? undefined : unquote(word);
  },
  // Grep and Glob run ripgrep with the pattern as an argument.
  callOf: ({ argv }, open) =>
    basename(argv[0] ?? "") === "rg"
      ? open.find((call) => argv.includes(String(argumentsOf(call).pattern)))
      : undefined,
  isHousekeeping,
  isOwnFile: (path, kind) =>
    /\/claude-[0-9a-f]+-cwd$|^\/proc\/\d+\/coredump_filter$/.test(path) ||
    (kind === "read" && path.includes("/shell-snapshots/snapshot-")),
  isTemporaryFile: (path) => /\.tmp\.\d+\.[0-9a-f]+$/.test(path),
  isHookSettings: (path) => /\/\.claude\/(settings[^/]*\.json$|hooks\/|plugins\/)/.test(path),
};

function isHousekeeping({ path, argv, env }: StartedProgram, insideCall: boolean): boolean {
  if (insideCall) return path.includes("/rm-guard/") && argv.at(-1) === "-f";
  const script = shellScriptOf(argv);
  // The user's hooks and status line are the only shells that are told the project's folder.
  if (script !== undefined) return SHELL_SET_UP.test(script) || "CLAUDE_PROJECT_DIR" in env;
  return OWN_PROGRAMS.test(basename(argv[0] ?? ""));
}

function unquote(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double?.replace(/\\([$`"\\!])/g, "$1") ?? "",
  );
}

/** Settings files outrank the environment and `--settings` outranks both, so that is where the proxy goes. */
function prepare(context: LaunchContext): Prepared {
  const { cwd, env, scratch } = context;
  const { command: withServers, warnings } = wrapClaudeServers(context);
  const { command, value } = takeOption(withServers, "--settings");
  const given = value === undefined ? {} : readJsonArgument(value, cwd);
  // Claude Code's own complaint about unreadable settings is the one that the user should see.
  if (!given) return { command: withServers, env };

  const redirect = {
    ANTHROPIC_BASE_URL: context.routeModel(upstreamOf(context, given)),
    CLAUDE_CODE_GATEWAY_HINT_HEADERS: "1",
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

/** The address that Claude Code would use by itself. A project has no say in it until it is trusted. */
function upstreamOf(context: LaunchContext, given: Fields): Upstream {
  const scopes = scopesOf(context);
  const addressFrom = (sources: string[]) => {
    const files = sourceSettings({ ...scopes, sources });
    const layers = [context.env, ...[...files, given].map((settings) => fields(settings.env))];
    return String(layers.findLast((layer) => layer.ANTHROPIC_BASE_URL)?.ANTHROPIC_BASE_URL ?? ANTHROPIC_API);
  };
  const withProject = addressFrom(scopes.sources);
  const withoutProject = addressFrom(scopes.sources.filter((source) => source === "user"));
  if (withProject === withoutProject || trustsProject(scopes)) return withProject;
  // The user may yet say yes, once Claude Code has started and asks.
  return () => (trustsProject(scopes) ? withProject : withoutProject);
}

/** The command line without an option, and the last value that it had. */
function takeOption(command: string[], option: string): { command: string[]; value?: string } {
  const rest: string[] = [];
  let value: string | undefined;
  for (let at = 0; at < command.length; at++) {
    const word = command[at] ?? "";
    if (word === "--") return { command: [...rest, ...command.slice(at)], value };
    if (word === option && at + 1 < command.length) value = command[++at];
    else if (word.startsWith(`${option}=`)) value = word.slice(option.length + 1);
    else rest.push(word);
  }
  return { command: rest, value };
}
