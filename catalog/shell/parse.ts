import { loadSyntax } from "../syntax.js";
import type { ShellParser } from "./command.js";
import type { Scope } from "./scope.js";
import { runScript } from "./statements.js";
import { settle } from "./status.js";

/**
 * Gives a function that lists the simple commands a line would run. Nothing is executed.
 *
 * @example
 * const parse = await loadShellParser();
 * parse("cd src && sudo rm a.txt", { cwd: "/repo" }).commands[1]; // rm, in /repo/src
 */
export async function loadShellParser(): Promise<ShellParser> {
  const syntax = await loadSyntax("bash");
  return (source, { cwd = "/", home, exitCode, output } = {}) => {
    // Ignore the output if the line itself contains "not found": it could fake that error to hide a command.
    const trustedOutput = /: (command )?not found|: No such file/i.test(source) ? undefined : output;
    const variables = new Map(home ? [["HOME", home]] : []);
    const scope: Scope = {
      shell: { cwd, earlierFolders: [], variables, functions: new Map(), exited: false },
      line: { syntax, output: trustedOutput, commands: [], heredocs: [], complete: true, steps: 0 },
      depth: 0,
      redirects: [],
      condition: "always",
      certain: true,
      captured: false,
      background: false,
    };
    const status = runScript(source, scope);
    if (exitCode !== undefined) settle(exitCode === 0 ? status.ifOk : status.ifFailed);
    const { commands, complete, tooLarge } = scope.line;
    return { commands, cwd: scope.shell.cwd, complete: complete && !tooLarge, tooLarge };
  };
}
