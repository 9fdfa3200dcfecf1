import { basename, join } from "node:path";
import { argumentsOf } from "../../catalog/tools/actions.js";
import type { ToolCall } from "../../trajectory/conversation.js";
import type { AgentAdapter, OwnLogs, StartedProgram } from "../adapter.js";
import { entriesOf } from "../log-places.js";
import { programOf, shellScriptOf } from "../program.js";
import { prepareGeminiCli } from "./launch.js";
import { homeOf } from "./settings.js";

const geminiCliLogs: OwnLogs = {
  folders: (env) => [join(homeOf(env), ".gemini/tmp")],
  // Each project's folder also holds checkpoints and tools' output.
  logsIn: (folder) => entriesOf(folder, "chats"),
  reads: "gemini",
};

const PROGRAM = /(^|\/)gemini$|@google\/gemini-cli/;
/** The wrapper runs the command in a subshell that lists its background jobs as it ends. */
const WRAPPED_COMMAND = /^shopt -u .*?\n\s*trap '[^\n]*' EXIT\n(.*)\n\)\n__code=/s;
const OWN_PROGRAMS = /^(git|ps|pgrep|which|uname|xclip|xsel|wl-paste|pbpaste)$/;

export const geminiCli: AgentAdapter = {
  name: "gemini-cli",
  matches: (command) => PROGRAM.test(programOf(command)),
  prepare: prepareGeminiCli,
  logs: geminiCliLogs,
  silenceAdvice:
    "It is redirected through NODE_OPTIONS, which does not reach into its own sandbox. " +
    "Check `--sandbox`, GEMINI_SANDBOX and `tools.sandbox` in its settings.",
  reportEnv: ["GEMINI_PROJECT_DIR"],
  unwrapCommand: (argv) => shellScriptOf(argv)?.match(WRAPPED_COMMAND)?.[1],
  callOf: searchOf,
  // It relaunches itself for more memory, and again after an update or a change of login.
  isAgentProgram: ({ argv }) => PROGRAM.test(programOf(argv)),
  isHousekeeping({ argv, env }, insideCall) {
    if (insideCall) return false;
    const script = shellScriptOf(argv);
    // Gemini CLI sets GEMINI_PROJECT_DIR only for the user's hooks, so it identifies them.
    if (script !== undefined) return /^command -v \w+$/.test(script) || "GEMINI_PROJECT_DIR" in env;
    return OWN_PROGRAMS.test(basename(argv[0] ?? "")) && argv[1] !== "grep";
  },
  isOwnFile: (path) => /\/gemini-shell-\w+(\/bgpids\.tmp)?$/.test(path),
  isTemporaryFile: (path) => /\.[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.tmp$/.test(path),
  isHookSettings: (path) => /\/\.gemini\/(settings\.json$|hooks\/|extensions\/)/.test(path),
};

/** The search tool runs `rg`, `git grep` or `grep` with the pattern as an argument. */
function searchOf({ argv }: StartedProgram, open: readonly ToolCall[]): ToolCall | undefined {
  if (!/^(rg|git|grep)$/.test(basename(argv[0] ?? ""))) return undefined;
  return open.find(
    (call) => /grep|search_file/.test(call.name) && argv.includes(String(argumentsOf(call).pattern)),
  );
}
