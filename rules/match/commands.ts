import { type Invocation, invocationOf } from "../../catalog/programs/flags.js";
import { baseName, hasOption } from "../../catalog/programs/unwrap.js";
import { wildcards } from "./text.js";

type ArgvTest = (argv: string[]) => boolean;

/** A command of a rule as words. Quotes keep spaces in a word, and the program is cut to its base name. */
function commandWords(command: string): string[] {
  const words = (command.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
  const [program = "", ...args] = words.slice(words.findIndex((word) => !/^\w+=/.test(word)));
  return [baseName(program), ...args];
}

/** Matches an argument list that starts with one of `commands` and holds one of `options`, if any. */
export function commandMatcher(commands: string[], options: string[] = []): ArgvTest {
  const patterns = commands.map((command) => patternMatcher(commandWords(command)));
  const wanted = options.map(optionMatcher);
  return (argv) => patterns.some((is) => is(argv)) && (wanted.length === 0 || wanted.some((is) => is(argv)));
}

/** Where the catalog knows a command's options, they may stand anywhere and in any spelling. */
function patternMatcher(words: string[]): ArgvTest {
  const asWritten = startsWith(words);
  const wanted = invocationOf(words);
  const hasWildOption = words.some((word) => /^-.*\*/.test(word));
  if (!wanted.isKnown || wanted.options.length === 0 || hasWildOption || words.includes("--"))
    return asWritten;
  const [hasName, hasOperands] = [startsWith(wanted.command.split(" ")), startsWith(wanted.operands)];
  return (argv) => {
    if (!hasName(argv)) return false;
    const given = invocationOf(argv);
    return asWritten(argv) || (hasOptionsOf(wanted, given) && hasOperands(given.operands));
  };
}

function optionMatcher(option: string): ArgvTest {
  const isWord = option.includes("*") ? wordMatcher(option) : (word: string) => hasOption(word, option);
  const isFlag = /^--?[a-z][^*\s]*$/i.test(option);
  return (argv) => {
    const given = isFlag ? invocationOf(argv) : undefined;
    if (!given?.isKnown) return argv.slice(1).some(isWord);
    return hasOptionsOf(invocationOf([...given.command.split(" "), option]), given);
  };
}

function hasOptionsOf(wanted: Invocation, given: Invocation): boolean {
  return wanted.options.every(([name, value]) =>
    value === undefined ? given.has(name) : given.values(name).some(wordMatcher(value)),
  );
}

function startsWith(words: string[]): ArgvTest {
  const tests = words.map(wordMatcher);
  return (argv) => tests.length <= argv.length && tests.every((is, at) => is(argv[at] ?? ""));
}

function wordMatcher(pattern: string): (word: string) => boolean {
  const wanted = plainWord(pattern);
  if (!pattern.includes("*")) return (word) => word === pattern || plainWord(word) === wanted;
  const expression = wildcards([wanted]);
  return (word) => expression.test(plainWord(word));
}

/** `./tests/` is `tests`, and `-fr` is `-rf`. */
function plainWord(word: string): string {
  if (/^-[a-z]{2,3}$/i.test(word)) return [...word].sort().join("");
  return word.replace(/^\.\/(?=.)|(?<=.)\/$/g, "");
}
