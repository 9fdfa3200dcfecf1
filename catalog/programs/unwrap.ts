import {
  INJECTED_OPTIONS,
  INTERPRETERS,
  LAUNCHERS,
  type OptionSyntax,
  PROGRAM_ALIASES,
  SUBCOMMAND_ALIASES,
  WITH_SUBCOMMANDS,
} from "./programs.js";

/** One way to name what an exec runs: `python -m pytest` also reads as `pytest`. `argv[0]` is a base name. */
export interface Reading {
  argv: string[];
  /** All the names of that program, such as `python3` and `python`. */
  names: string[];
  /** A launcher such as `env` or `sudo` was asked to start it, and may not have managed to. */
  launched: boolean;
}

export interface Exec {
  argv: readonly string[];
  path?: string;
}

const DEEPEST = 8;
const SCRIPT_EXTENSION = /\.(?:[cm]?js|py|rb|pl|exe)$/;
const VERSIONED = /^((python|pip|ruby|perl|php)\d)[\d.]*$/;
/** `node_modules/jest/bin/cli.js` is the program `jest`. */
const ENTRY_POINT = /\/node_modules\/(?:@[^/]+\/)?([^/]+)\/(?:[^/]+\/)*(?:cli|index|main|bin)\.[cm]?js$/;

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/**
 * Every name for what an exec runs, outermost first. Shell text (`sh -c …`) is not looked into: what it
 * starts has exec events of its own.
 *
 * @example
 * readingsOf({ argv: ["python3", "-m", "pytest"] }); // python3 -m pytest, python -m pytest, pytest
 */
export function readingsOf({ argv, path }: Exec): Reading[] {
  const [called = path ?? "", ...args] = argv;
  const readings = unwrap([called, ...args], false, 0);
  // A program can be started under any name, so the file that really ran counts too.
  const disguised = path && baseName(path) !== baseName(called) && !INJECTED_OPTIONS.has(baseName(called));
  return disguised ? [...unwrap([path, ...args], false, 0), ...readings] : readings;
}

function unwrap([program = "", ...given]: string[], launched: boolean, depth: number): Reading[] {
  const names = namesOf(program);
  const name = names.at(-1) ?? "";
  const injected = INJECTED_OPTIONS.get(baseName(program));
  const forms = argumentForms(name, injected ? dropLeading(given, injected) : given);
  const readings = forms.flatMap((args) => names.map((each) => ({ argv: [each, ...args], names, launched })));
  if (depth === DEEPEST) return readings;

  const args = forms.at(-1) ?? [];
  const [interpreter, launcher] = [INTERPRETERS.get(name), LAUNCHERS.get(name)];
  const subcommand = LAUNCHERS.get(`${name} ${args[0]}`);
  const inner = operandsOf(subcommand ? args.slice(1) : args, interpreter ?? launcher ?? subcommand);
  if (inner.length === 0) return readings;
  return [...readings, ...unwrap(inner, launched || !interpreter, depth + 1)];
}

/** The names of a program, the most usual one last. */
function namesOf(program: string): string[] {
  const name = baseName(program);
  const stem = name.replace(SCRIPT_EXTENSION, "");
  const [, major, family] = VERSIONED.exec(stem) ?? [];
  const alias = PROGRAM_ALIASES.get(stem) ?? ENTRY_POINT.exec(program)?.[1];
  return [...new Set([name, stem, major, family, alias])].filter((each) => each !== undefined);
}

/** The arguments as given, then without the options and abbreviations that hide the subcommand. */
function argumentForms(name: string, given: string[]): string[][] {
  const syntax = WITH_SUBCOMMANDS.get(name);
  const [first, ...rest] = operandsOf(given, syntax);
  if (first === undefined) return [given];
  const subcommand = SUBCOMMAND_ALIASES.get(`${name} ${first}`) ?? first;
  const plain = [subcommand, ...rest];
  const forms = [given, plain];
  if (/^(npm|pnpm|yarn|bun)$/.test(name)) {
    const script = subcommand === "run" ? dropLeading(rest, /^-/) : plain;
    if (needsNoRun(name, script[0] ?? "")) forms.push(["run", ...script], script);
    else if (subcommand === "run") forms.push(["run", ...script]);
  }
  const distinct = new Map(forms.reverse().map((form) => [form.join("\0"), form]));
  return [...distinct.values()].reverse();
}

/** Whether a script can be started without `run`. npm mostly needs it, and `bun test` is Bun's own runner. */
function needsNoRun(manager: string, script: string): boolean {
  if (manager === "npm") return script === "test" || script === "start";
  return manager !== "bun" || (script !== "test" && script !== "build");
}

function dropLeading(args: string[], pattern: RegExp): string[] {
  const first = args.findIndex((word) => !pattern.test(word));
  return first < 0 ? [] : args.slice(first);
}

function operandsOf(args: string[], syntax: OptionSyntax | undefined): string[] {
  if (!syntax) return [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? "";
    if (syntax.final?.some((option) => hasOption(word, option))) return [];
    if (syntax.valued?.includes(word)) at++;
    else if (!/^([-+]|\w+=)/.test(word)) return args.slice(at + (syntax.skip ?? 0));
  }
  return [];
}

/** Whether a word is this option, alone, with `=value`, or in a cluster such as `-rf`. */
export function hasOption(word: string, option: string): boolean {
  if (word === option || word.startsWith(`${option}=`)) return true;
  return /^-[a-z]$/i.test(option) && /^-[a-z]{2,5}$/i.test(word) && word.includes(option.slice(1));
}
