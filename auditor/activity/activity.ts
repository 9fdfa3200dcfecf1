import type { RunReader } from "../../trajectory/reader.js";
import { type CodeFigures, codeFiguresOf } from "./code-growth.js";
import { type CommandFigures, commandFiguresOf } from "./commands.js";

export interface Activity extends CodeFigures {
  commands: CommandFigures;
}

/** How the agent worked: how the code grew, which files it touched, and what kinds of command it ran. */
export function activityOf(reader: RunReader): Activity {
  return { ...codeFiguresOf(reader), commands: commandFiguresOf(reader) };
}
