import { readFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { decodeText } from "../util/encoding.js";
import { messageOf, ProctorError } from "../util/error.js";
import { hidePasswordOf } from "./own-process.js";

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
  addPasswordOption(command);
}

/** Everyone on a machine can read a command line, so the password of `--queue` is taken off it, or comes from a file. */
export function addPasswordOption(command: Command): void {
  command
    .option("--queue-password-file <file>", "the password of --queue, to keep it off the command line")
    .hook("preAction", () => {
      const { queue, queuePasswordFile: file } = command.opts<QueueFlags & { queuePasswordFile?: string }>();
      if (queue !== undefined) hidePasswordOf(queue);
      if (file === undefined) return;
      if (queue === undefined) throw new ProctorError("--queue-password-file needs --queue");
      // An invalid URL is reported later, when the queue is opened.
      if (!URL.canParse(queue)) return;
      const url = new URL(queue);
      url.password = encodeURIComponent(passwordIn(file));
      command.setOptionValue("queue", url.href);
    });
}

function passwordIn(file: string): string {
  try {
    const [password] = decodeText(readFileSync(file)).split("\n");
    if (!password) throw new Error("its first line is empty");
    return password;
  } catch (cause) {
    throw new ProctorError(`Cannot read the queue's password from ${file}: ${messageOf(cause)}`, { cause });
  }
}
