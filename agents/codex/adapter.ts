import { basename, join } from "node:path";
import type { ToolCall } from "../../trajectory/conversation.js";
import type { AgentAdapter, LiveLog, OwnLogs, StartedProgram } from "../adapter.js";
import { programOf, shellScriptOf } from "../program.js";
import { codexHome } from "./config.js";
import { prepareCodex } from "./launch.js";

const codexLogs: OwnLogs = {
  folders: (env) => ["sessions", "archived_sessions"].map((name) => join(codexHome(env), name)),
  reads: "agents",
};

const codexLiveLog: LiveLog = {
  folder: (env) => join(codexHome(env), "sessions"),
  path: /(^|\/)rollout-[^/]+\.jsonl$/,
  lagMs: 3000,
};

const PROGRAM = /(^|\/)codex(\.js|-(x86_64|aarch64)-[\w-]+)?$|^@openai\/codex(@|$)/;
const SHELL_SNAPSHOT = /echo '# Snapshot file'|^set -e; \. "[^"]*\/shell_snapshots\/[^"]*"$/;
const OWN_PROGRAMS = /^(git|lsb_release|getconf|sw_vers|uname)$/;

export const codex: AgentAdapter = {
  name: "codex",
  matches: (command) => PROGRAM.test(programOf(command)),
  prepare: prepareCodex,
  addsFlags: true,
  logs: codexLogs,
  liveLog: codexLiveLog,
  silenceAdvice:
    "Where its traffic is not redirected, `--ephemeral`, `--cloud` and `--remote` leave no log to read.",
  reportEnv: ["CODEX_TOOL_CALL_ID", "CODEX_THREAD_ID"],
  callOf,
  threadOf: ({ env }) => env.CODEX_THREAD_ID,
  isSandbox,
  isAgentProgram: ({ path }) => basename(path) === "codex-code-mode-host",
  isHousekeeping({ argv, env }, insideCall) {
    if (insideCall || env.CODEX_TOOL_CALL_ID) return false;
    return OWN_PROGRAMS.test(basename(argv[0] ?? "")) || SHELL_SNAPSHOT.test(shellScriptOf(argv) ?? "");
  },
  isOwnFile: (path, kind) => kind === "read" && path.includes("/shell_snapshots/"),
  isHookSettings: (path) => /\/\.codex\/(config\.toml|hooks\.json)$/.test(path),
};

/**
 * Finds the tool call by CODEX_TOOL_CALL_ID. In code mode that id names one step of a script rather than a
 * call, so this falls back to the script call that the thread is running.
 */
function callOf({ argv, env }: StartedProgram, open: readonly ToolCall[]): ToolCall | undefined {
  const { CODEX_TOOL_CALL_ID: id, CODEX_THREAD_ID: thread } = env;
  if (!id) return undefined;
  const scripts = open.filter(({ name }) => name === "exec" || name === "wait");
  const ofSubAgent = scripts.filter((call) => call.thread === thread);
  const candidates = ofSubAgent.length > 0 ? ofSubAgent : scripts.filter((call) => !call.thread);
  const command = /exec '[^']+' -l?c '(.*)'$/s.exec(argv.at(-1) ?? "")?.[1] ?? argv.at(-1) ?? "";
  return (
    open.find((call) => call.id === id) ??
    candidates.find(({ input }) => String(input).includes(command)) ??
    candidates[0]
  );
}

/** The stages are: process set-up, the sandbox launcher, bubblewrap, and the launcher again inside it. */
function isSandbox({ path, argv }: StartedProgram, startedBy?: StartedProgram): boolean {
  const nameOf = (words: string[]) => basename(words[0] ?? "");
  const isLauncher = nameOf(argv) === "codex-linux-sandbox";
  if (!startedBy) return isLauncher || argv[1] === "--codex-run-as-process-setup";
  // Codex first tests bubblewrap by running `true` in it.
  if (nameOf(startedBy.argv) === "bwrap") return isLauncher || /^(\/usr)?\/bin\/true$/.test(argv.join(" "));
  if (nameOf(startedBy.argv) !== "codex-linux-sandbox") return isLauncher && path === startedBy.path;
  // Whatever the inner launcher starts is the model's command, even if it is named `bwrap`.
  return nameOf(argv) === "bwrap" && !startedBy.argv.includes("--apply-seccomp-then-exec");
}
