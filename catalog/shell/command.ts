export type Outcome = "ok" | "failed" | "unknown";

export interface Redirect {
  kind: "read" | "write" | "append";
  /** As written, after expansion: relative to the command's `cwd`. */
  target: string;
  /** 0 for standard input, 1 for output, 2 for errors. */
  descriptor: number;
}

/** One simple command that a command line would run. */
export interface ShellCommand {
  /** Quotes removed, known variables filled in, wrappers taken off. Empty for a bare redirection. */
  argv: string[];
  /** The base name of `argv[0]`. */
  program: string;
  /** The full argument list of each program that only starts the next, outermost first: `sudo`, `env`… */
  wrappers: string[][];
  /** Variables set for this command alone. */
  env: Record<string, string>;
  cwd: string;
  redirects: Redirect[];
  /** The redirections are those of a loop or a group, which other commands write to as well. */
  sharesRedirects?: boolean;
  /** The body of a here-document or here-string. */
  stdin?: string;
  /** The arguments, targets and `stdin` that still hold a variable or substitution of unknown value. */
  unresolved: string[];
  pipedFrom?: ShellCommand;
  /** What it reads, where the line itself spells that out. */
  input?: string;
  /** Its output goes to a pipe or a substitution, not to the caller. */
  captured: boolean;
  background: boolean;
  /** `success` follows `&&`, `failure` follows `||`, `branch` is inside `if`, `case` or a loop. */
  condition: "always" | "success" | "failure" | "branch";
  /** The command certainly ran, going by the line's structure, exit code and output. */
  certain: boolean;
  outcome: Outcome;
  /** The output says that the program, or the folder given to `cd`, does not exist. */
  notFound?: true;
  /** The container or host that it runs in, after `docker exec` or `ssh`. */
  remote?: string;
}

export interface ShellOptions {
  cwd?: string;
  home?: string;
  /** How the line ended and what it printed, where known. They settle which commands ran. */
  exitCode?: number;
  output?: string;
}

export interface ShellLine {
  /** In the order in which they start. Commands that cannot have run are left out. */
  commands: ShellCommand[];
  /** The shell's folder afterwards. */
  cwd: string;
  /** False when part of the line could not be parsed. */
  complete: boolean;
  /** The line is too long or too deeply nested, so some of its commands are missing. */
  tooLarge?: true;
}

export type ShellParser = (line: string, options?: ShellOptions) => ShellLine;
