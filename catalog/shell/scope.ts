import { posix } from "node:path";
import type { ReadSyntax } from "../syntax.js";
import type { Redirect, ShellCommand } from "./command.js";
import type { Heredoc } from "./heredocs.js";
import type { Word } from "./words.js";

/** The state of one shell process. A subshell works on a copy. */
export interface Shell {
  cwd: string;
  earlierFolders: string[];
  variables: Map<string, string>;
  /** The source of each function's body. */
  functions: Map<string, string>;
  exited: boolean;
}

/** What a statement inherits from the statements around it. */
export interface Scope extends Pick<ShellCommand, "condition" | "certain" | "captured" | "background"> {
  shell: Shell;
  /** Shared by the whole line. */
  line: {
    syntax: ReadSyntax;
    output?: string;
    commands: ShellCommand[];
    heredocs: Heredoc[];
    complete: boolean;
    tooLarge?: true;
    steps: number;
  };
  depth: number;
  redirects: (Redirect & { known: boolean })[];
  sharesRedirects?: boolean;
  stdin?: Word;
  pipedFrom?: ShellCommand;
  remote?: string;
}

// Limits on recursion and loop unrolling, since a command line is untrusted input.
const MAX_DEPTH = 200;
const MAX_STEPS = 10_000;

/** A hundred words count as one step more. */
const WORDS_PER_STEP = 100;

/** Counts a step, and says whether the line has passed a limit. */
export function isOverLimit({ line, depth }: Scope, words = 0): boolean {
  line.steps += 1 + words / WORDS_PER_STEP;
  if (line.steps <= MAX_STEPS && depth <= MAX_DEPTH) return false;
  line.tooLarge = true;
  return true;
}

export function subshell(scope: Scope, changes: Partial<Scope> = {}): Scope {
  const { shell } = scope;
  return {
    ...scope,
    shell: {
      ...shell,
      earlierFolders: [...shell.earlierFolders],
      variables: new Map(shell.variables),
      functions: new Map(shell.functions),
    },
    ...changes,
  };
}

/** Applies what a built-in command does to its own shell. */
export function applyBuiltin(command: ShellCommand, shell: Shell): void {
  const target = command.argv.slice(1).find((arg) => !/^-[LP-]$/.test(arg));
  if (command.program === "exit") shell.exited ||= command.certain;
  else if (command.program === "unset" || command.program === "read") {
    for (const name of command.argv.slice(1)) shell.variables.delete(name);
  } else if (command.program === "popd" || (command.program === "cd" && target === "-")) {
    shell.cwd = shell.earlierFolders.pop() ?? shell.cwd;
  } else if (command.program === "cd" || command.program === "pushd") {
    shell.earlierFolders.push(shell.cwd);
    if (target && command.unresolved.includes(target)) return;
    shell.cwd = resolvePath(shell.cwd, target ?? shell.variables.get("HOME") ?? "~");
  }
}

/** An absolute path. `C:\a` becomes `/c/a`. Where the home folder is not known, `~` becomes `/~`. */
export function resolvePath(cwd: string, path: string, home = "/~"): string {
  const drive = /^([a-z]):[\\/]/i.exec(path)?.[1];
  if (drive) return posix.resolve(`/${drive.toLowerCase()}/${path.slice(3).replaceAll("\\", "/")}`);
  const expanded = path.replace(/^~(?=\/|$)/, () => home);
  return posix.resolve("/", cwd, expanded);
}
