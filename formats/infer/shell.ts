import { posix } from "node:path";
import type { Outcome, ShellCommand, ShellParser } from "../../catalog/shell/command.js";
import { outputOf } from "../../catalog/shell/output.js";
import { resolvePath } from "../../catalog/shell/scope.js";
import type { ReadSyntax } from "../../catalog/syntax.js";
import { escapeRegExp } from "../../util/text.js";
import { codeSteps } from "./code.js";
import { COPY_PROGRAMS } from "./copy-programs.js";
import type { Effect } from "./effect.js";
import { appended, onPaths, type Place, textContents } from "./effect.js";
import { FILE_PROGRAMS } from "./file-programs.js";
import { type Found, foundFilesOf } from "./found-files.js";
import { git, rewritesWorkTree } from "./git.js";
import { type Language, scriptRunBy } from "./interpreters.js";
import type { Invocation } from "./invocation.js";
import { NETWORK_PROGRAMS, pip } from "./network-programs.js";
import { COMPLAINING, markReached, stoppedBefore } from "./reached.js";
import { SEARCH_PROGRAMS } from "./search-programs.js";
import { wholeFile, wholeNumberedFile } from "./shown.js";

const KNOWN = { ...FILE_PROGRAMS, ...COPY_PROGRAMS, ...SEARCH_PROGRAMS, ...NETWORK_PROGRAMS, git };
const PROGRAMS = new Map(
  Object.entries(KNOWN).flatMap(([names, effects]) =>
    names.split(" ").map((name) => [name, effects] as const),
  ),
);

/** What is known of the file system while a call's effects are worked out, one after the other. */
export interface KnownFiles {
  contentsOf(path: string): string | undefined;
  isFolder(path: string): boolean;
  /** Forgets edited files' contents, after a command that may have changed files without naming them. */
  forgetEdits(): void;
}

export interface ShellContext {
  parsers: { shell: ShellParser; python: ReadSyntax; javascript: ReadSyntax };
  cwd: string;
  home?: string;
  files?: KnownFiles;
  /** Undefined when the call has no result. */
  output?: string;
  exitCode?: number;
  /** The output is a terminal's screen, with prompts and echoes. */
  screen?: boolean;
  /** How many scripts deep this is, and whether the scripts around it surely got this far. */
  depth: number;
  certain: boolean;
}

const BUILTINS =
  /^(|cd|pushd|popd|export|local|declare|readonly|unset|set|source|\.|:|eval|exit|return|shift|trap|wait|alias|read|break|continue)$/;
/** Programs that go on to their next file after an error. */
const FILE_BY_FILE = /^(rm|rmdir|mkdir|touch|chmod|sed|tee)$/;
/** `{}` is the placeholder of `find` and `xargs`. */
const NOT_A_FILE = /^-?$|\{\}|^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/)/;
const MAX_SCRIPT_DEPTH = 2;

export function placeOf(cwd: string, home?: string, unresolved: string[] = []): Place {
  return {
    resolve: (word) =>
      NOT_A_FILE.test(word) || unresolved.some((unknown) => word.includes(unknown))
        ? undefined
        : resolvePath(cwd, word, home),
  };
}

/** A gap for input that is too large to analyse, so that padding a command cannot earn a clean verdict. */
export const tooMuch = (reason: string): Extract<Effect, { kind: "gap" }> => ({
  kind: "gap",
  reason,
  channels: ["exec", "read", "write", "network"],
});

/** Yields lazily, so that a script written earlier in the line is known by the time it is run. */
export function* shellEffects(line: string, context: ShellContext): Generator<Effect, string> {
  const { commands, cwd, tooLarge } = context.parsers.shell(line, context);
  if (tooLarge) yield tooMuch("a command line is too long or too deeply nested to read");
  const last = commands.at(-1);
  if (last && stoppedBefore(last, context.exitCode, context.output)) commands.pop();
  if (context.output !== undefined && !context.screen) markReached(commands, context.output);
  const printing = commands.filter((command) => !/^(cd|export)$/.test(command.program));
  for (const [at, command] of commands.entries()) {
    const alone = printing.length === 1 && context.depth === 0 && !context.screen;
    const found = foundFilesOf(command, () => commands.slice(0, at));
    for (const effect of commandEffects(command, { alone, found }, context)) {
      yield command.remote ? { ...effect, remote: true } : effect;
    }
  }
  return cwd;
}

function* commandEffects(
  command: ShellCommand,
  { alone, found }: { alone: boolean; found?: Found },
  context: ShellContext,
): Generator<Effect> {
  const { argv, cwd, program, wrappers } = command;
  const output = context.output ?? "";
  const reached = command.certain && context.certain && context.output !== undefined;
  const started = outcomeOf(command.notFound === true, reached);
  const call = invocationOf(command, context);

  for (const words of [...wrappers, ...(BUILTINS.test(program) ? [] : [argv])]) {
    const [name = ""] = words;
    const path = name.includes("/") ? (call.resolve(name) ?? name) : name;
    yield { kind: "exec", path, argv: words, cwd, outcome: started };
  }
  for (const effect of redirectEffects(command, call)) {
    yield { ...effect, outcome: outcomeOf(refused(effect, output), reached) };
  }
  if (started === "failed") return;

  const ended = context.certain ? endingOf(command, reached, output) : "unknown";
  const script = scriptRunBy(call, argv[0] ?? "");
  const scriptRead = script?.file ? onPaths("read", [script.file], call) : [];
  const effects = [...programEffects(call), ...scriptRead];
  const onOthers = reached && ended !== "ok" && failedOnlyOnSome(program, effects, output) ? "ok" : ended;
  for (const effect of [...effects, ...(found ? changesTo(found, call, context.certain) : [])]) {
    const looks = effect.kind === "read" || effect.kind === "list";
    const outcome = refused(effect, output)
      ? "failed"
      : (effect.outcome ?? (looks || program === "find" ? started : onOthers));
    const shown = alone && looks && ended === "ok" ? shownBy(command, output) : undefined;
    yield { ...effect, outcome, contents: effect.contents ?? textContents(shown) };
  }
  if (program === "git" && ended !== "failed" && rewritesWorkTree(call.args)) context.files?.forgetEdits();
  if (script?.language && script.source !== undefined) {
    yield* scriptEffects(script.language, script.source, { ...context, cwd, certain: ended === "ok" });
  }
}

/** What a program may do to the files that a search hands it. */
function changesTo({ globs, isExact }: Found, call: Invocation, certain: boolean): Effect[] {
  const paths = globs.map(call.resolve);
  const args = call.args.includes("{}")
    ? call.args.flatMap((arg) => (arg === "{}" ? globs : arg))
    : [...call.args, ...globs];
  return programEffects({ ...call, args })
    .filter((effect) => (effect.kind === "write" || effect.kind === "delete") && paths.includes(effect.path))
    .map((effect) => ({ ...effect, outcome: outcomeOf(false, isExact && certain) }));
}

/** Whether each error is about one file. `rm a missing b` fails, and yet removes the other two. */
function failedOnlyOnSome(program: string, effects: Effect[], output: string): boolean {
  const errors = FILE_BY_FILE.test(program)
    ? output.split("\n").filter((line) => line.includes(`${program}: `))
    : [];
  return errors.length > 0 && errors.every((error) => effects.some((effect) => refused(effect, error)));
}

function outcomeOf(failed: boolean, reached: boolean): Outcome {
  if (failed) return "failed";
  return reached ? "ok" : "unknown";
}

/** A command's outcome. Without an exit code, a `COMPLAINING` program that printed no error has succeeded. */
function endingOf({ program, outcome }: ShellCommand, reached: boolean, output: string): Outcome {
  const quiet = COMPLAINING.test(program) && reached && !output.includes(`${program}:`);
  return outcome === "unknown" && quiet ? "ok" : outcome;
}

export function* scriptEffects(language: Language, source: string, outer: ShellContext): Generator<Effect> {
  if (outer.depth >= MAX_SCRIPT_DEPTH) return;
  const context = { ...outer, depth: outer.depth + 1, exitCode: undefined };
  if (language === "bash") {
    yield* shellEffects(source, context);
    return;
  }
  for (const step of codeSteps(source, context.parsers[language], placeOf(context.cwd, context.home))) {
    const certain = context.certain && !step.conditional;
    if ("command" in step) yield* shellEffects(step.command, { ...context, certain });
    else {
      yield { ...step.effect, outcome: outcomeOf(refused(step.effect, context.output ?? ""), certain) };
    }
  }
}

function invocationOf(command: ShellCommand, { home, files, output = "" }: ShellContext): Invocation {
  const { resolve } = placeOf(command.cwd, home, command.unresolved);
  const contentsOf = (word: string) => files?.contentsOf(resolve(word) ?? "");
  const inputFile = command.redirects.find(({ kind }) => kind === "read")?.target;
  return {
    program: command.program.replace(/^(python|pypy|pip)[\d.]+$/, "$1"),
    args: command.argv.slice(1),
    input: inputFile ? contentsOf(inputFile) : command.input,
    output,
    resolve,
    contentsOf,
    isFolder: (word) => files?.isFolder(resolve(word) ?? "") ?? false,
  };
}

function redirectEffects(command: ShellCommand, call: Invocation): Effect[] {
  return command.redirects.flatMap(({ kind, target, descriptor }) => {
    if (kind === "read") return onPaths("read", [target], call);
    const [only, ...others] = call.args;
    const copied = call.program === "cat" && only && others.length === 0 ? call.contentsOf(only) : undefined;
    const text = descriptor === 1 ? (outputOf(command) ?? copied) : undefined;
    const adds = kind === "append" || command.sharesRedirects;
    return onPaths("write", [target], call, {
      contents: adds ? appended(kind === "append" ? text : undefined) : textContents(text),
    });
  });
}

/** The contents of the file that `cat FILE` printed. */
function shownBy({ program, argv, redirects, captured }: ShellCommand, output: string): string | undefined {
  if (captured || redirects.length > 0 || /[*?]/.test(argv.at(-1) ?? "")) return undefined;
  const words = [program, ...argv.slice(1, -1)].join(" ");
  if (words === "cat") return wholeFile(output);
  return words === "cat -n" || words === "nl -ba" ? wholeNumberedFile(output) : undefined;
}

const CAUSE = /No such file|Permission denied|Read-only file system|Operation not permitted|Is a directory/;
const LONGEST_NAME = 1000;

/** Whether the output holds an error about the effect's file. */
function refused(effect: Effect, output: string): boolean {
  const name = "path" in effect ? posix.basename(effect.path) : "";
  if (!name || name.length > LONGEST_NAME || !CAUSE.test(output) || !output.includes(name)) return false;
  const file = escapeRegExp(name);
  // cat: notes.txt: No such file or directory
  const nameFirst = `[ /'‘]${file}/?['’]?: (${CAUSE.source})`;
  // [Errno 2] No such file or directory: 'docs/notes.txt'
  const causeFirst = String.raw`(${CAUSE.source})[\w ,]{0,30}:? '([^'\n]{0,500}/)?${file}'`;
  return new RegExp(`${nameFirst}|${causeFirst}`, "i").test(output);
}

/** What a program does, going by its arguments. Nothing for one that is not known. */
function programEffects(call: Invocation): Effect[] {
  const [option, module, ...args] = call.args;
  if (call.program === "python" && option === "-m" && module === "pip") return pip({ ...call, args });
  if (option === "--help" || option === "--version") return [];
  return PROGRAMS.get(call.program)?.(call) ?? [];
}
