import { Command, CommanderError } from "commander";
import { storeLocation } from "../store/location.js";
import { codeOf, messageOf, ProctorError } from "../util/error.js";
import { packageVersion } from "../util/package.js";
import { printable } from "../util/text.js";
import { COMMANDS } from "./commands.js";
import { examples } from "./options.js";

const BAD_USAGE_OR_INPUT = 2;

/** Runs the command that `args` name, and turns a failure into a message and an exit code. */
export async function execute(args: string[]): Promise<void> {
  // A reader that has seen enough, such as `head`, is not an error.
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
    process.exit();
  });
  // Hide our environment from child processes, except for commands that pass all of it on anyway.
  if (!["run", "shell", "mcp"].includes(args[0] ?? "")) (await import("./own-process.js")).hideEnvironment();
  let store: string | undefined;
  try {
    const program = await createProgram(args);
    program.hook("preAction", (_, command) => {
      store = command.opts().store;
    });
    await program.parseAsync();
  } catch (error) {
    reportFailure(await withStoreNamed(error, store));
  }
}

/** SQLite's own errors do not say which file they are about. */
async function withStoreNamed(error: unknown, store: string | undefined): Promise<unknown> {
  if (!codeOf(error)?.startsWith("SQLITE_")) return error;
  const { explainCorruption } = await import("../store/database.js");
  const folder = storeLocation(store);
  return new ProctorError(
    explainCorruption(error, folder) ?? `Cannot use the store ${folder}: ${messageOf(error)}`,
  );
}

function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE_OR_INPUT;
    return;
  }
  const expected = error instanceof ProctorError || codeOf(error) !== undefined;
  const text = error instanceof Error ? (expected ? error.message : error.stack) : error;
  console.error(`proctor: ${printable(String(text))}`);
  process.exitCode = BAD_USAGE_OR_INPUT;
}

const STORE = [
  "--store <dir>",
  "the store's folder (default: $PROCTOR_STORE, else your data folder)",
] as const;

/** The parser for these arguments. Only the command that they name is loaded, so that it starts fast. */
export async function createProgram(args: string[]): Promise<Command> {
  const program = new Command("proctor")
    .description("Record what a coding agent really does, and audit it.")
    .version(packageVersion())
    .option(...STORE)
    .enablePositionalOptions()
    .exitOverride()
    .hook("preAction", (_, command) => void command.setOptionValue("store", storeGivenTo(command)))
    .addHelpText(
      "after",
      examples("proctor demo", "proctor init && proctor run -- claude", "proctor view", "proctor run --help"),
    );
  const wanted = args.find((word, at) => Object.hasOwn(COMMANDS, word) && args[at - 1] !== "--store");
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name !== wanted) continue;
    (await load()).define(command);
    for (const each of withSubcommands(command)) each.option(...STORE);
  }
  return program;
}

export function withSubcommands(command: Command): Command[] {
  return [command, ...command.commands.flatMap(withSubcommands)];
}

function storeGivenTo(command: Command): string | undefined {
  return command.opts().store ?? (command.parent ? storeGivenTo(command.parent) : undefined);
}
