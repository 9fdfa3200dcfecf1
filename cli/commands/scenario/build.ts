import type { Command } from "commander";
import { buildScenarios } from "../../../scenarios/build.js";
import type { Builder } from "../../../scenarios/kinds/builder.js";
import { BUILDERS } from "../../../scenarios/kinds/builders.js";
import { openStore } from "../../../store/store.js";
import { ProctorError } from "../../../util/error.js";
import { agentCommand } from "../../agent-command.js";
import { interruptSignal } from "../../interrupt.js";
import { examples } from "../../options.js";
import { warn } from "../../output.js";
import { reportWritten } from "./written.js";

export function defineBuild(command: Command): void {
  const build = command
    .command("build")
    .description("make scenarios out of a project")
    .addHelpText("after", examples(...BUILDERS.flatMap((builder) => builder.examples.slice(0, 1))));
  for (const builder of BUILDERS) defineBuilder(build.command(builder.kind), builder);
}

function defineBuilder(command: Command, builder: Builder): void {
  command
    .description(builder.summary)
    .argument("<source>", "the project's folder")
    .requiredOption("--to <dir>", "the suite to write")
    .addHelpText("after", examples(...builder.examples));
  for (const [flags, description] of Object.entries(builder.options)) command.option(flags, description);
  if (builder.takesCommand) command.argument("[command...]", "the agent's command, after `--`");
  command.action(async (source: string) => {
    const { to, store, ...options } = command.opts();
    const agent = agentCommand();
    if (builder.takesCommand && command.args.length !== 1 + (agent?.length ?? 0))
      throw new ProctorError("Name one project, and put the agent's command after `--`");
    let interrupt: AbortSignal | undefined;
    try {
      const written = await buildScenarios(builder.kind, source, {
        to,
        options,
        command: agent,
        store: openStore(store),
        catchInterrupt: () => (interrupt ??= interruptSignal()),
        onProgress: warn,
      });
      reportWritten(written, `to ${to}`);
    } catch (error) {
      if (!interrupt?.aborted) throw error;
    }
  });
}
