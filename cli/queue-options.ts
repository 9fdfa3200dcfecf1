import { type Command, Option } from "commander";
import { ProctorError } from "../trajectory/error.js";

export interface QueueFlags {
  queue?: string;
  listen?: string;
  advertise?: string;
}

/** `local` names the options that have no meaning when workers do the work. */
export function addQueueOptions(command: Command, local: string[]): void {
  command
    .addOption(
      new Option(
        "--queue <url>",
        "leave the work to each `proctor worker` of this Redis or Valkey",
      ).conflicts(local),
    )
    .option("--listen <host[:port]>", "where workers fetch tasks and return runs (default: 127.0.0.1)")
    .option("--advertise <url>", "the URL by which workers reach that address, if it differs")
    .hook("preAction", () => {
      const { queue, listen, advertise } = command.opts<QueueFlags>();
      if (queue === undefined && (listen ?? advertise) !== undefined)
        throw new ProctorError("--listen and --advertise need --queue");
    });
}
