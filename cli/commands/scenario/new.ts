import type { Command } from "commander";
import { newScenario } from "../../../scenarios/suite/write.js";
import { printable } from "../../../util/text.js";
import { examples } from "../../options.js";

export function defineNew(command: Command): void {
  command
    .command("new")
    .description("start a scenario from a working example")
    .argument("<dir>", "a folder that does not exist yet")
    .addHelpText("after", examples("proctor scenario new suite/my-task"))
    .action((folder: string) => {
      newScenario(folder);
      console.log(printable(`Edit ${folder}/scenario.yaml, then run: proctor scenario check ${folder}`));
    });
}
