import { type Command, InvalidArgumentError } from "commander";
import { scoreTables } from "../../scenarios/kinds/summary.js";
import { openStore } from "../../store/store.js";
import { printable } from "../../util/text.js";
import { startViewer } from "../../viewer/server.js";
import { examples, RUN_ARGUMENT, type StoreOption, wholeNumber } from "../options.js";

export function define(command: Command): void {
  command
    .argument("[run]", `start at this run: ${RUN_ARGUMENT}`)
    .option("--port <n>", "the port on 127.0.0.1 (default: a free one)", portNumber)
    .addHelpText("after", examples("proctor view", "proctor view last --port 7788"))
    .action(async (run: string | undefined, options: StoreOption & { port?: number }) => {
      const store = openStore(options.store);
      const firstRun = run === undefined ? undefined : store.summary(run).id;
      const { url } = await startViewer({ store, port: options.port, summarise: scoreTables, firstRun });
      console.log(firstRun ? `${url}#/runs/${firstRun}` : url);
      console.error(`Showing the runs in ${printable(store.folder)}. Press Ctrl-C to stop.`);
    });
}

function portNumber(value: string): number {
  if (wholeNumber(value) > 65_535) throw new InvalidArgumentError("A port is at most 65535.");
  return Number(value);
}
