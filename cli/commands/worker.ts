import { realpathSync, statSync } from "node:fs";
import type { Command } from "commander";
import { openStore } from "../../store/store.js";
import { interruptSignal } from "../interrupt.js";
import { countingNumber, examples, type StoreOption } from "../options.js";
import { warn } from "../output.js";
import { addPasswordOption } from "../queue-options.js";

interface Options extends StoreOption {
  queue: string;
  queuePasswordFile?: string;
  jobs: number;
  lease: number;
}

export function define(command: Command): void {
  command
    .requiredOption("--queue <url>", "the Redis or Valkey server that `eval` or `audit` was given")
    .option("--jobs <n>", "tasks that run at once", countingNumber, 1)
    .option("--lease <seconds>", "the silence after which its tasks go to another worker", countingNumber, 60)
    .addHelpText("after", examples("proctor worker --queue redis://127.0.0.1:6379 --jobs 4"))
    .action(async (options: Options) => {
      const { runWorker } = await import("../../scenarios/queue/worker.js");
      const file = options.queuePasswordFile;
      // Hide the password file from agents. A pipe needs no hiding, since it has been read to its end.
      const sealed = file && statSync(file, { throwIfNoEntry: false })?.isFile() ? [realpathSync(file)] : [];
      await runWorker(openStore(options.store), {
        ...options,
        sealed,
        signal: interruptSignal(),
        onProgress: warn,
      });
    });
  addPasswordOption(command);
}
