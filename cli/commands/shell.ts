import { type Command, Option } from "commander";
import { CAPTURE_CHOICES, type CaptureChoice } from "../../proxy/recorder/backends.js";
import { collectLabel, examples, type StoreOption } from "../options.js";
import { runShell } from "../shell.js";

interface Options extends StoreOption {
  workspace?: string;
  capture?: CaptureChoice;
  label?: Record<string, string>;
}

export function define(command: Command): void {
  command
    .usage("[options] [-c CMD [NAME [ARGS]] | SCRIPT [ARGS]]")
    .argument("[args...]", "passed to the shell, from the first that is not one of these options")
    .allowUnknownOption()
    .passThroughOptions()
    .helpOption(false)
    .option("--workspace <dir>", "the folder that snapshots cover (default: the current one)")
    .addOption(new Option("--capture <how>", "the back end").choices(CAPTURE_CHOICES))
    .option("--label <k=v>", "a label to group runs by; may be repeated", collectLabel)
    .addHelpText(
      "after",
      examples(
        "proctor shell",
        "proctor shell -c 'make && make test'",
        "SHELL=$(command -v proctor-shell) AGENT",
      ),
    )
    .action((args: string[], { label: labels, ...options }: Options) => {
      // Further along, these words belong to the command.
      if (args[0] === "--help" || args[0] === "-h") command.help();
      return runShell(args, { ...options, labels });
    });
}
