import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { ProctorError } from "../../util/error.js";
import { findProgram } from "../../util/find-program.js";

const LIKE_SH = /^(ba|da|k|mk|a)?sh$/;

/** Whether these arguments give a shell a command or a script, as opposed to leaving it to prompt. */
export function runsScript(args: string[]): boolean {
  return args.some((word) => !/^[-+]/.test(word));
}

export function shellCommand(args: string[], env: NodeJS.ProcessEnv): string[] {
  const shell = realShell(args, env);
  // Bash reads .bashrc when stdin is a socket, taking it for an SSH session, and Node's pipes are sockets.
  const skipsRc =
    basename(shell) === "bash" && runsScript(args) && !args.some((word) => /^-[a-z]*i/.test(word));
  return [shell, ...(skipsRc ? ["--norc"] : []), ...args];
}

/**
 * The shell that does the work: PROCTOR_SHELL, else the user's own, else bash or sh. A script is written
 * for sh, so a shell of another kind, such as zsh or fish, is used only at a prompt.
 */
function realShell(args: string[], env: NodeJS.ProcessEnv): string {
  const usable = (name: string | undefined) => {
    const path = name && findProgram(name, env.PATH);
    return path && basename(realpathSync(path)) !== "shell-main.js" ? path : undefined;
  };
  if (env.PROCTOR_SHELL) {
    const chosen = usable(env.PROCTOR_SHELL);
    if (!chosen)
      throw new ProctorError(`PROCTOR_SHELL is ${env.PROCTOR_SHELL}, which is not a shell that can be run`);
    return chosen;
  }
  const fits = !runsScript(args) || LIKE_SH.test(basename(env.SHELL ?? ""));
  return (fits ? usable(env.SHELL) : undefined) ?? usable("bash") ?? "/bin/sh";
}

/**
 * Makes bash run an empty subshell at each prompt. A turn ends when a child of the shell exits, so without
 * this a built-in such as `cd` would not end one.
 */
export function withTurnPerPrompt(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...env, PROMPT_COMMAND: ["(exit $?)", env.PROMPT_COMMAND].filter(Boolean).join("; ") };
}
