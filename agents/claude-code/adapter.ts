import { basename, join } from "node:path";
import { argumentsOf } from "../../catalog/tools/actions.js";
import type { AgentAdapter, LiveLog, OwnLogs, StartedProgram } from "../adapter.js";
import { programOf, shellScriptOf } from "../program.js";
import { configFolder } from "./config.js";
import { prepareClaudeCode } from "./launch.js";

const claudeCodeLogs: OwnLogs = {
  folders: (env) => [join(configFolder(env), "projects")],
  reads: "claude",
};

const claudeCodeLiveLog: LiveLog = {
  folder: (env) => join(configFolder(env), "projects"),
  path: /^[^/]+\/(?!agent-)[^/]+\.jsonl$/,
  lagMs: 3000,
  connectsFirst: true,
};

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
  prepare: prepareClaudeCode,
  addsFlags: true,
  logs: claudeCodeLogs,
  liveLog: claudeCodeLiveLog,
  silenceAdvice: "Where its traffic is not redirected, `--no-session-persistence` leaves no log to read.",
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
  // Claude Code sets CLAUDE_PROJECT_DIR only for the user's hooks and status line, so it identifies them.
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
