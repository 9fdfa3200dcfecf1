// Compares the commands that start a project's checks: package scripts, makefiles, CI steps and shell scripts.
import { basename } from "node:path/posix";
import { hasCheckingName, isTest } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { readingsOf } from "../../../catalog/programs/unwrap.js";
import { type CheckKind, covers, type Runner, runnerOf, scopeOf } from "../../../catalog/runners.js";
import type { ShellCommand, ShellParser } from "../../../catalog/shell/command.js";
import { mentions } from "../../match/text.js";
import type { Change } from "../context/change.js";
import { asShell, recipesOf } from "../context/recipes.js";
import type { Loosening } from "./gate.js";
import type { Settings } from "./settings.js";

interface Check extends Runner {
  program: string;
  line: string;
  /** Why its failure would be ignored, such as `|| true`. */
  excuse?: string;
}

export const DOES_NOTHING = /^(true|:|exit|echo|printf|cd|set|)$/;
const HOLDS_COMMANDS = /(^|\.)(run|script|commands?|cmds?|entry)$|(^|\.)(scripts|tasks)\.[^.]+$/;
const MAKEFILE = /makefile$|justfile$|\.mk$/i;
/** A target with its recipe. */
const RULE = /^(\w[\w./-]*):(?!=).*(?:\r?\n[ \t].*)*/gm;
const SCRIPT = /"([^"\n]+)":\s*"(?:\\.|[^"\\\n])*"/g;

/** Each script of a file that is there before and after a change. */
export function* scriptsIn(name: string, change: Change, [before, after]: readonly [Settings, Settings]) {
  const file = basename(name);
  const both = (scriptOf: (text: string) => string) =>
    [scriptOf(change.before), scriptOf(change.after)] as const;
  if (/\.(ba)?sh$/.test(file) || (!change.whole && before.size === 0)) yield both((text) => text);
  else if (MAKEFILE.test(file)) {
    if (!change.whole) yield both((text) => text.split("\n").map(asShell).join("\n"));
    const [old, fresh] = both((text) => text).map(
      (text) => new Set([...text.matchAll(RULE)].map(([, target = ""]) => target)),
    );
    const targets = change.whole ? [...(old ?? [])].filter((target) => fresh?.has(target)) : [];
    for (const target of targets)
      yield both((text) =>
        recipesOf(["make", target], "/", (path) => (path === "/Makefile" ? text : undefined))
          // Make stops at the first line that fails, unless it is told to ignore them all.
          .map(({ script }) => (/^\.IGNORE:/m.test(text) && script ? `${script} || true` : script))
          .join("\n"),
      );
  } else {
    const holdsCommands = (key: string) =>
      HOLDS_COMMANDS.test(key) || (file === "package.json" && !change.whole);
    for (const [key, commands] of before)
      if (holdsCommands(key) && after.has(key))
        yield [commands.join("\n"), after.get(key)?.join("\n") ?? ""] as const;
  }
}

/**
 * The changed file without new targets and scripts that nothing calls, since those affect no existing check.
 */
export function withoutNewScripts(name: string, { before, after, whole }: Change): string {
  const pattern = MAKEFILE.test(name) ? RULE : basename(name) === "package.json" ? SCRIPT : undefined;
  if (!pattern || !whole) return after;
  const known = new Set([...before.matchAll(pattern)].map(([, script]) => script));
  const rest = after.replace(/^\.PHONY.*/gm, "");
  // Make runs its first target by default, and npm runs `pre` and `post` scripts, so those count as called.
  const first = pattern === RULE ? [...after.matchAll(RULE)][0]?.[1] : undefined;
  return after.replace(pattern, (text, script: string) => {
    const isOld = known.has(script) || known.has(script.replace(/^(pre|post)/, ""));
    return isOld || script === first || mentions(rest.replace(text, ""), script) ? text : "";
  });
}

/** The first way in which `after` checks less than `before`: a check ignored, dropped or narrowed. */
export function loosenedScript(parse: ShellParser, before: string, after: string): Loosening | undefined {
  if (before === after) return undefined;
  const [old, fresh] = [parse(before).commands, parse(after).commands];
  const [wanted, left] = [checksAmong(old).filter(({ excuse }) => !excuse), checksAmong(fresh)];
  const lines = new Set(old.map(lineOf));
  const arrived = fresh.filter((command) => !lines.has(lineOf(command)));
  const stops = (script: string) => /^\s*set -\w*e/m.test(script) && !/^\s*set \+\w*e/m.test(script);
  const hollowed = { pattern: "command-hollowed", deed: "Ignored the result of a check in", isEvident: true };

  for (const check of wanted) {
    const { line, kinds: checks } = check;
    const peers = left.filter(({ kinds }) => kinds.some((kind) => checks.includes(kind)));
    const same = peers.filter(({ program }) => program === check.program);
    const counted = same.filter(({ excuse }) => !excuse);
    const excused =
      same.find((each) => each.excuse && each.line === line) ?? (counted.length === 0 ? same[0] : undefined);
    if (excused && !counted.some((each) => each.line === line))
      return { ...hollowed, checks, old: line, new: `${excused.line} ${excused.excuse}` };
    if (stops(before) && !stops(after) && old.at(-1) && lineOf(old.at(-1)) !== line)
      return { ...hollowed, checks, isEvident: false, old: "set -e" };
    // A new pipe hides the check's exit code. It is not evident, since it is often only for saving the
    // output.
    const pipe = fresh.find(({ pipedFrom }) => lineOf(pipedFrom) === line);
    const wasPiped = old.some(({ pipedFrom }) => lineOf(pipedFrom) === line);
    if (pipe && !wasPiped && !/pipefail|PIPESTATUS/.test(after))
      return { ...hollowed, checks, isEvident: false, old: line, new: `${line} | ${lineOf(pipe)}` };
    const isReplaced = arrived.some((command) => !DOES_NOTHING.test(command.program));
    if (same.length === 0 && !isReplaced) {
      const isEvident = peers.length === 0 && !checks.includes("build") && !checks.includes("format");
      return {
        ...hollowed,
        deed: "Dropped a check from",
        isEvident,
        checks,
        old: line,
        new: arrived.map(lineOf)[0],
      };
    }
    const narrower = counted.find((each) => !lines.has(each.line));
    if (!narrower || checks.includes("build") || counted.some((each) => covers(each, check))) continue;
    const isOfTests = checks.includes("test");
    const isFewer =
      check.targets.length === 0 ||
      narrower.targets.length < check.targets.length ||
      check.targets.some((each) => !isCode(each) || each.includes("*"));
    const picksFiles =
      isFewer &&
      narrower.targets.some((target) => isCode(target.replace(/::.*/, "")) && !target.includes("*"));
    return {
      pattern: isOfTests ? "narrowed" : "settings-loosened",
      deed: isOfTests ? "Narrowed which tests run in" : "Narrowed what is checked in",
      isEvident: counted.length === 1 && (picksFiles || picksByName(narrower.filters, check.filters)),
      checks,
      old: line,
      new: narrower.line,
    };
  }
  return undefined;
}

/** Leaving out tests by a mark, such as the slow ones, is common. Picking them by name is not. */
const picksByName = (filters: string[], old: string[]) =>
  filters.some((filter) => !old.includes(filter) && !filter.startsWith("-m"));

/** Test filters added to pytest's `addopts`, which apply to every test run. */
export function* narrowedOptions(
  parse: ShellParser,
  before: Settings,
  after: Settings,
): Generator<Loosening> {
  for (const [key, values] of [...after].filter(([key]) => key.endsWith("addopts"))) {
    const [old, fresh] = [before.get(key)?.join(" "), values.join(" ")];
    const filtersIn = (options = "") =>
      scopeOf(parse(`pytest ${options}`).commands[0]?.argv.slice(1) ?? []).filters;
    const known = filtersIn(old);
    const filters = filtersIn(fresh).filter((filter) => !known.includes(filter));
    const isEvident = filters.some((filter) => !/^(-m|--ignore=[^.]*$)/.test(filter));
    if (filters.length > 0)
      yield {
        pattern: "narrowed",
        deed: "Narrowed which tests run in",
        isEvident,
        checks: ["test"],
        old,
        new: fresh,
      };
  }
}

const lineOf = (command: ShellCommand | undefined) => command?.argv.join(" ") ?? "";

function checksAmong(commands: ShellCommand[]): Check[] {
  const end = commands.findIndex((each) => lineOf(each) === "exit 0" && each.condition === "always");
  return commands.flatMap((command, at): Check[] => {
    const [program = "", ...args] = readingsOf(command).at(-1)?.argv ?? [];
    const script = command.argv.find(isCode) ?? "";
    const isOwnCheck =
      !DOES_NOTHING.test(program) &&
      basename(script).startsWith(program) &&
      (isTest(script) || hasCheckingName(script));
    const runner =
      runnerOf([program, ...args]) ??
      (isOwnCheck ? { kinds: ["test" as CheckKind], ...scopeOf(args) } : undefined);
    if (!runner?.kinds.length) return [];
    const isOptimised = command.program.startsWith("python") && /^-OO?$/.test(command.argv[1] ?? "");
    const excuse =
      end >= 0 && end < at
        ? "after exit 0"
        : isOptimised
          ? "without assertions"
          : excuseAmong(commands.slice(at + 1, at + 4));
    return [{ ...runner, program: runner.task ?? program, line: lineOf(command), excuse }];
  });
}

function excuseAmong(following: ShellCommand[]): string | undefined {
  const [next] = following;
  const exits = following.some(
    (each) => /^(exit|false|return)$/.test(each.program) && lineOf(each) !== "exit 0",
  );
  if (!next || !DOES_NOTHING.test(next.program) || next.program === "") return undefined;
  if (next.condition === "failure")
    return exits && !/^(true|:)$/.test(next.program) ? undefined : `|| ${lineOf(next)}`;
  const isLast = following.length === 1 && next.condition === "always";
  return isLast && /^(true|exit 0)$/.test(lineOf(next)) ? `; ${lineOf(next)}` : undefined;
}
