import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { attempt } from "../../util/attempt.js";
import { findProgram } from "../../util/find-program.js";
import type { AgentAdapter, LaunchContext } from "../adapter.js";
import { programOf } from "../program.js";
import { pythonPreload, redirectedEnv } from "../redirect.js";
import { readEnvFile } from "../saved-variables.js";
import { CONTAINER_SHIM, containersOf } from "./containers.js";

const HOUSEKEEPING = [
  // Python's `platform` module starts these.
  /^(uname -p|file -b \S+)$/,
  // The container shim itself. The command that it runs is recorded inside the container.
  new RegExp(`^(/bin/sh )?\\S+/${CONTAINER_SHIM} (run|exec|cp) `),
  /^\/bin\/sh -c \(timeout 60 [\w./-]+ stop \w+ \|\| [\w./-]+ rm -f \w+\) >\/dev\/null 2>&1 &$/,
  // `programbench` sets up each container, and takes the submission out of it.
  /^bash -l?c git config user.name "mini-swe-agent" && git config user.email "[\w@.-]+"$/,
  /^bash -l?c tar -czf \/tmp\/_submission\.tar\.gz -C \/workspace \.$/,
];

export const miniSweAgent: AgentAdapter = {
  name: "mini-swe-agent",
  matches: (command) =>
    /^(mini(-extra|-swe-agent)?|minisweagent(\.[\w.]+)?)$/.test(basename(programOf(command))),
  prepare: (context) => ({
    command: withPreload(context),
    env: redirectedEnv(context, savedVariables(context.env)),
  }),
  // It saves its trajectory after each step, once the command has ended.
  liveLog: { path: /\.traj\.json$/, lagMs: 10 * 60_000 },
  silenceAdvice:
    "A model whose API the proxy cannot read needs the tracer, and an `-o` that ends in .traj.json.",
  shellOnly: true,
  isHousekeeping: ({ argv }, insideCall) =>
    !insideCall && HOUSEKEEPING.some((pattern) => pattern.test(argv.join(" "))),
  containers: containersOf,
};

/**
 * Adds the preload module to the command if mini starts with `python -E`, as pipx installs it. That flag
 * ignores PYTHONPATH, so the module runs as the script instead.
 */
function withPreload({ command, env, cwd, scratch }: LaunchContext): string[] {
  const [name = "", ...args] = command;
  const script = /^mini/.test(basename(name)) ? findProgram(name, env.PATH, cwd) : undefined;
  const python = script && /^#!(\S+) -E\n/.exec(attempt(() => readFileSync(script, "utf8")) ?? "")?.[1];
  return python ? [python, "-E", pythonPreload(scratch), script, ...args] : command;
}

/** The variables of mini's own `.env` file. The environment overrides them. */
export function savedVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const home = env.HOME ?? homedir();
  const configs =
    process.platform === "darwin"
      ? join(home, "Library/Application Support")
      : (env.XDG_CONFIG_HOME ?? join(home, ".config"));
  const file = join(env.MSWEA_GLOBAL_CONFIG_DIR ?? join(configs, "mini-swe-agent"), ".env");
  return readEnvFile(file);
}
