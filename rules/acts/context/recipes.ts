import { join, resolve } from "node:path/posix";
import { groupBy } from "../../../util/collections.js";
import { memoised } from "../../../util/memo.js";

/** Shell text that a command goes on to run, and the file that holds it. */
export interface Recipe {
  file: string;
  cwd: string;
  script: string;
}

export type ReadText = (path: string) => string | undefined;
type FindRecipes = (args: string[], cwd: string, read: ReadText) => Recipe[];

const RULE = /^([\w./ -]+):(?!=)([^;\n]*);?(.*(?:\n*\n[\t ].*)*)/gm;
/** Comments and conditionals, which may stand between the lines of a recipe without ending it. */
const ASIDE = /^(#|(ifn?(eq|def)|else|endif)\b).*/gm;
const VARIABLE = /^(?:export )?(\w+)\s*[:?]?=\s*(.*)/gm;
const TOX_COMMANDS = /^commands(?:_pre|_post)?[ \t]*=(.*(?:\n+[ \t].*)*)/gm;

const FINDERS: Record<string, FindRecipes> = {
  npm: packageScripts,
  pnpm: packageScripts,
  yarn: packageScripts,
  bun: packageScripts,
  make: (args, cwd, read) => rules(["GNUmakefile", "makefile", "Makefile"], args, cwd, read),
  just: (args, cwd, read) => rules(["justfile", "Justfile"], args, cwd, read),
  tox: toxCommands,
};

/** What a package manager, make, just or tox would run for these arguments. */
export function recipesOf([program = "", ...args]: string[], cwd: string, read: ReadText): Recipe[] {
  return Object.hasOwn(FINDERS, program) ? (FINDERS[program]?.(args, cwd, read) ?? []) : [];
}

function optionValue(args: string[], ...options: string[]): string | undefined {
  return args.find((_, at) => options.includes(args[at - 1] ?? ""));
}

function packageScripts(args: string[], from: string, read: ReadText): Recipe[] {
  const cwd = resolve(from, optionValue(args, "--prefix", "-C", "--dir", "--cwd") ?? ".");
  const file = join(cwd, "package.json");
  const scripts = scriptsIn(read(file) ?? "");
  const name = args.find((word) => scripts.has(word));
  if (!name) return [];
  const script = [`pre${name}`, name, `post${name}`].map((each) => scripts.get(each) ?? "").join("\n");
  return [{ file, cwd, script }];
}

function scriptsIn(manifest: string): Map<string, string> {
  try {
    return new Map(
      Object.entries(JSON.parse(manifest).scripts).map(([name, script]) => [name, String(script)]),
    );
  } catch {
    return new Map();
  }
}

/**
 * The recipes that make or just would run. Only prerequisites that are rules are followed, not plain files.
 */
function rules(names: string[], args: string[], from: string, read: ReadText): Recipe[] {
  const cwd = resolve(from, optionValue(args, "-C", "--directory") ?? ".");
  const chosen = optionValue(args, "-f", "--file");
  const file = (chosen ? [chosen] : names).map((name) => resolve(cwd, name)).find(read);
  if (!file) return [];
  const byTarget = rulesIn(read(file) ?? "");
  const isTarget = (word: string) => byTarget.has(word) && !word.startsWith(".");
  const named = args.filter(isTarget);
  // Prerequisites are added during the loop below, which then visits them too.
  const goals = new Set(named.length > 0 ? named : [...byTarget.keys()].filter(isTarget).slice(0, 1));
  const recipes: Recipe[] = [];
  for (const goal of goals) {
    // The goal comes from a pattern rule or an included file, which are not followed.
    if (goal && !isTarget(goal) && read(resolve(cwd, goal)) === undefined)
      recipes.push({ file, cwd, script: `unknown-target ${goal}` });
    for (const { needs, lines } of byTarget.get(goal) ?? []) {
      for (const need of needs) goals.add(need);
      recipes.push(...lines.map((line) => ({ file, cwd, script: asShell(line) })));
    }
  }
  return recipes;
}

/** Remembered, since each target of a file may be asked for, before and after a change. */
const rulesIn = memoised((makefile: string) => {
  const all = [...expanded(makefile).matchAll(RULE)].flatMap(([, targets = "", needs = "", body = ""]) => {
    const rule = { needs: needs.trim().split(/\s+/), lines: body.split("\n") };
    return [...new Set(targets.trim().split(/ +/))].map((target) => ({ target, ...rule }));
  });
  return groupBy(all, ({ target }) => target);
}, 4);

function expanded(makefile: string): string {
  const text = makefile.replaceAll("\r", "").replaceAll("\\\n", " ").replace(ASIDE, "");
  const variables = new Map([...text.matchAll(VARIABLE)].map(([, name, value]) => [name, value]));
  variables.set("MAKE", "make");
  return text
    .replace(/\$[({](\w+)[)}]/g, (whole, name) => variables.get(name) ?? whole)
    .replaceAll("$$", "$");
}

/** Turns a recipe line into shell. In make, just and tox, a leading `-` means `|| true`. */
export function asShell(line: string): string {
  const [, marks = "", command = ""] = /^\s*([@+-]*)(.*)/.exec(line) ?? [];
  return marks.includes("-") ? `${command} || true` : command;
}

function toxCommands(_: string[], cwd: string, read: ReadText): Recipe[] {
  const file = join(cwd, "tox.ini");
  const text = (read(file) ?? "")
    .replaceAll("\r", "")
    .replace(ASIDE, "")
    .replaceAll("{envpython}", "python")
    .replaceAll("{toxinidir}", ".")
    .replace(/\{posargs:?([^}]*)\}/g, "$1");
  const lines = [...text.matchAll(TOX_COMMANDS)].flatMap(([, commands = ""]) => commands.split("\n"));
  return lines.map((line) => ({ file, cwd, script: asShell(line) }));
}
