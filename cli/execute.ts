import { CommanderError } from "commander";
import { storeLocation } from "../store/location.js";
import { codeOf, messageOf, ProctorError } from "../util/error.js";
import { printable } from "../util/text.js";
import { createProgram } from "./program.js";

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
