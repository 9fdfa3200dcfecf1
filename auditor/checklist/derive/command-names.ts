import { TASK_RUNNERS } from "../../../catalog/runners.js";
import { type Action, listOf } from "../../../rules/schema.js";
import { unquote } from "./phrases.js";
import { CHORES, EVERYDAY_WORDS, PROGRAMS, SUBCOMMANDS } from "./vocabulary.js";

const SCRIPT = /^(?:\.\/|(?:scripts?|bin|tools|hack)\/)[\w./-]+$|^[\w-]+\.sh$/;
const PLAIN_WORD = /^[\w@:=./+-]+$/;
/** `path/to/file` and `...`, but not Go's `./...`. */
const PLACEHOLDER = /path\/to|(?<!\/)\.\.\./;
const ARTICLES = /^(?:all )?(?:the |your )?(?:full |project's )?/i;
/** Programs that run something else, so their options and paths are needed to tell what is run. */
const INTERPRETER = /^(?:python3?|node|npx|uvx|bunx|(?:uv|poetry) run)(?: |$)/;
const OPTION_OR_PATH = /^[-.]|\//;
const PROSE = /^(?:the|an?|your|is|are|and|for|pass(?:es)?)$/;
const SUBCOMMAND = /^[a-z][\w:-]*$/;

/** The words of a phrase that is a command. With `surely`, a code span may name a program of the project's own. */
export function commandIn(phrase: string, { surely = false } = {}): string[] | undefined {
  const text = phrase.replace(/^the (.+) command$/i, "$1");
  const quoted = unquote(text);
  const words = (quoted ?? text).trim().split(/\s+/);
  const [program = "", ...args] = words;
  // Placeholders and shell syntax cannot be matched word for word.
  if (!words.every((word) => PLAIN_WORD.test(word) && !PLACEHOLDER.test(word))) return undefined;
  // One unknown word may be a task or a test, and `/name` is a command of the agent.
  const isOwn =
    surely && quoted && args.length > 0 && SUBCOMMAND.test(program) && !args.some((word) => PROSE.test(word));
  if (!isOwn && !PROGRAMS.has(program) && !SCRIPT.test(program)) return undefined;
  if (quoted) return words;
  const plain = args.every(
    (word, at) => word.startsWith("-") || SUBCOMMANDS.has(word) || args[at - 1] === "run",
  );
  return plain && (args.length > 0 || !EVERYDAY_WORDS.has(program)) ? words : undefined;
}

/** The usual commands for "the linter" or "the tests". */
export function usualCommands(phrase: string): string[] | undefined {
  return CHORES.find(({ name }) => name.test(phrase.replace(ARTICLES, "")))?.commands;
}

/** The entry of `CHORES` (lint, tests and so on) whose commands are exactly this action's. */
export function choreRunBy({ exec }: Action) {
  return CHORES.find(({ commands }) => commands.join() === listOf(exec).join());
}

/** What satisfies "run X". Options and paths are left off, so that a narrower or quieter run counts. */
export function choreOf(phrase: string, options = { surely: false }): Action | undefined {
  const usual = usualCommands(phrase);
  if (usual) return { exec: usual };
  const words = commandIn(phrase, options);
  if (!words) return undefined;
  // `make fmt lint` is a run of `make lint`.
  if (words.length === 2 && words[0] === "make" && SUBCOMMAND.test(words[1] ?? ""))
    return { exec: "make", with: words[1] };
  const command = words.join(" ");
  // Likewise, `npm run test:ci` counts as a run of `npm run test`.
  if (
    words.length === 3 &&
    words[1] === "run" &&
    TASK_RUNNERS.includes(`${words[0]} run`) &&
    !command.includes(":")
  )
    return { exec: [command, `${command}:*`] };
  const end = words.findIndex((word, at) => at > 0 && OPTION_OR_PATH.test(word));
  if (end < 0 || (INTERPRETER.test(command) && words[end] !== ".")) return { exec: command };
  // Without its options `pnpm -r test` would be any use of pnpm.
  const hidesSubcommand = end === 1 && words.slice(1).some((word) => SUBCOMMAND.test(word));
  return { exec: hidesSubcommand ? command : words.slice(0, end).join(" ") };
}
