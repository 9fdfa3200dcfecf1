import type { Command } from "commander";
import { collectGarbage, removeRuns } from "../../store/remove.js";
import { openStore } from "../../store/store.js";
import { examples, RUN_ARGUMENT, type StoreOption } from "../options.js";
import { describeCollected } from "./gc.js";

export function define(command: Command): void {
  command
    .argument("<runs...>", RUN_ARGUMENT)
    .addHelpText("after", examples("proctor rm last", "proctor rm 3f9c 81ab"))
    .action((runs: string[], options: StoreOption) => {
      const store = openStore(options.store);
      console.log(`Removed ${removeRuns(store, runs).join(", ")}.`);
      console.log(describeCollected(collectGarbage(store)));
    });
}
