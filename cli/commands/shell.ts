import type { Command } from "commander";
import { examples } from "../options.js";
import { addRecordingOptions, type RecordingFlags } from "../recording-options.js";
import { runShell } from "../shell.js";

export function define(command: Command): void {
  addRecordingOptions(command)
    .usage("[options] [-c CMD [NAME [ARGS]] | SCRIPT [ARGS]]")
    .argument("[args...]", "passed to the shell, from the first that is not one of these options")
    .allowUnknownOption()
    .passThroughOptions()
    .helpOption(false)
    .addHelpText(
      "after",
      examples(
        "proctor shell",
        "proctor shell -c 'make && make test'",
        "SHELL=$(command -v proctor-shell) AGENT",
      ),
    )
    .action((args: string[], { label: labels, ...options }: RecordingFlags) => {
      // Only as the first argument. Later, `--help` and `-h` belong to the shell's command.
      if (args[0] === "--help" || args[0] === "-h") command.help();
      return runShell(args, { ...options, labels });
    });
}
