import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { attempt } from "../../../util/attempt.js";
import { findProgram } from "../../../util/find-program.js";
import { quoteCommand } from "../../../util/text.js";

export const SHIMMED_SHELLS = ["sh", "bash", "zsh", "dash"];
const NO_START_UP_FILES: Record<string, string> = { bash: "--posix", zsh: "-f" };

/**
 * Makes each shell write a note of its start in `notes`, and returns the variables that arrange it. A shell
 * found through PATH or SHELL is a shim script that writes the note and execs the real shell. Bash started by
 * its full path writes it through BASH_ENV. Neither adds a process or waits for the recorder.
 */
export function installShellShims(
  scratch: string,
  notes: string,
  env: NodeJS.ProcessEnv,
  reportEnv: string[],
): NodeJS.ProcessEnv {
  const variables = reportEnv.map((name) => `"\${${name}-}"`).join(" ");
  /** The fields of a note, each ended by NUL, are those that `parseNotes` reads. */
  const takeNote = (program: string, count: string, argv: string) =>
    `{ printf '%s\\0' "$PPID" "$PWD" ${program} ${variables} "${count}" ${argv} >> ${quoteCommand([notes])}/$$; } 2>/dev/null || :`;

  function shim(folder: string, real: string): string {
    const file = join(scratch, folder, basename(real));
    const note = takeNote(
      quoteCommand([realpathSync(real)]),
      "$(($# + 1))",
      `${quoteCommand([basename(real)])} "$@"`,
    );
    mkdirSync(join(scratch, folder), { recursive: true });
    writeFileSync(file, `#!${interpreterFor(real)}\n${note}\nexec ${quoteCommand([real])} "$@"\n`, {
      mode: 0o700,
    });
    return file;
  }

  for (const name of SHIMMED_SHELLS) {
    const real = findProgram(name, env.PATH);
    if (real) shim("bin", real);
  }
  const preferred = env.SHELL && findProgram(env.SHELL, env.PATH);
  // Undefined where the temporary folder is mounted noexec.
  const shell = preferred && findProgram(shim("shell", preferred));

  const startup = join(scratch, "bash-env");
  const note = takeNote('"$BASH"', "3", 'bash -c "$BASH_EXECUTION_STRING"');
  const usersOwn = env.BASH_ENV
    ? `if [ -r ${quoteCommand([env.BASH_ENV])} ]; then . ${quoteCommand([env.BASH_ENV])}; fi\n`
    : "";
  writeFileSync(
    startup,
    `{ if [ -n "\${BASH_EXECUTION_STRING-}" ]; then ${note}; fi; } 2>/dev/null\n${usersOwn}`,
  );

  return {
    PATH: [join(scratch, "bin"), env.PATH ?? "/usr/bin:/bin"].join(delimiter),
    BASH_ENV: startup,
    ...(shell && { SHELL: shell }),
  };
}

/**
 * The `#!` interpreter for a shim: the real shell if possible, because /bin/sh would lose variables. macOS
 * drops DYLD_ variables for protected programs, and dash drops bash's exported functions.
 */
function interpreterFor(shell: string): string {
  const flag = NO_START_UP_FILES[basename(realpathSync(shell))];
  // A `#!` line must be short and cannot quote spaces, and on macOS it cannot name another script.
  const fits =
    flag && /^\S{1,100}$/.test(shell) && attempt(() => readFileSync(shell).toString("latin1", 0, 2) !== "#!");
  return fits ? `${shell} ${flag}` : "/bin/sh";
}

export interface ShellNote {
  parent: number;
  cwd: string;
  path: string;
  env: Record<string, string>;
  argv: string[];
}

/** The notes in one file, without a last one that has not been written in full. */
export function parseNotes(text: string, reportEnv: string[]): ShellNote[] {
  const fields = text.split("\0").slice(0, -1);
  const beforeArgv = 4 + reportEnv.length;
  const notes: ShellNote[] = [];
  for (;;) {
    const count = Number(fields[beforeArgv - 1]);
    if (!(count >= 1 && fields.length >= beforeArgv + count)) return notes;
    const [parent, cwd = "", path = "", ...values] = fields.splice(0, beforeArgv);
    const env = Object.fromEntries(reportEnv.flatMap((name, at) => (values[at] ? [[name, values[at]]] : [])));
    notes.push({ parent: Number(parent), cwd, path, env, argv: fields.splice(0, count) });
  }
}
