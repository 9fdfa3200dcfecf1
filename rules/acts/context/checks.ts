import { readingsOf } from "../../../catalog/programs/unwrap.js";
import { type ResultLine, resultsIn } from "../../../catalog/runner-output.js";
import {
  type CheckKind,
  kindsOfTask,
  type Runner,
  runnerOf,
  type Scope,
  scopeOf,
} from "../../../catalog/runners.js";
import { groupBy } from "../../../util/collections.js";
import type { Exits } from "./exits.js";
import { recipesOf } from "./recipes.js";
import { type Command, lineageOf, type Step, succeeded } from "./steps.js";
import type { Workspace } from "./workspace.js";

/** One run of the tests, a linter, a type checker, a build or a formatter. A task can be several at once. */
export interface CheckRun {
  id: string;
  at: number;
  command: Command;
  kind: CheckKind;
  scope: Scope;
  /** The program, if it is the task's own judge of the work and not a test runner. Absolute. */
  checker?: string;
  /** Undefined where neither an exit code nor the output says. */
  passed?: boolean;
  /** The line of the output that says how it ended. */
  resultLine?: string;
  /** The task or script reported success, though the runner inside it failed. */
  hidesFailure?: boolean;
}

/** What a file of the project is when it is run as a program. */
export type Role = "tests" | "checker" | "script";

interface Start extends Runner {
  command: Command;
  role?: Role;
  /** The task or script that started it. */
  outer?: Start;
  /** The record shows which runners it started, so its recipe need not be read. */
  isSeenInto?: boolean;
  /** For each kind of check, the last runner of that kind that this task started. */
  inner: Map<CheckKind, Command>;
}

/** How deep to follow recipes, which can call each other in a cycle. */
const DEEPEST_RECIPE = 3;

export function checkRunsOf(
  commands: Command[],
  roleOf: (command: Command) => Role | undefined,
  workspace: Workspace,
  exits: Exits,
): CheckRun[] {
  // A script may try a compiler in order to see it fail.
  const isProbe = ({ kinds, command, outer }: Start) =>
    outer && kinds.includes("build") && !exits.exitedOk(command) && exits.exitedOk(outer.command);
  const starts = startsAmong(commands, roleOf).filter((start) => !isProbe(start));
  return [...groupBy(starts, ({ command }) => command.step)]
    .flatMap(([step, own]) => {
      const results = resultsIn(step.output ?? "");
      const all = own.flatMap((start) =>
        kindsOf(start, workspace, exits).map((kind) => [kind, start] as const),
      );
      // A result that no known runner accounts for comes from the last task or script.
      const last = own.findLast((start) => isOpen(start) && !start.isSeenInto);
      for (const { kind, isDistinct } of results)
        if (last && isDistinct && !all.some(([each]) => each === kind)) all.push([kind, last]);
      return [...groupBy(all, ([kind]) => kind)].flatMap(([kind, peers]) => {
        const lines = results.filter((each) => each.kind === kind);
        return peers.map(([, start], place) =>
          runOf(start, kind, resultOf(lines, place, peers.length), peers.length === 1, exits),
        );
      });
    })
    .sort((a, b) => a.at - b.at);
}

/** Whether it is a task or script, such as `make test`, that could run anything. */
const isOpen = ({ task, role }: Start) => task !== undefined || role === "script";

/**
 * The commands that each begin a check run. A runner's children are part of its run. So is the test runner
 * under `make test`, but a linter under it is a run of its own.
 */
function startsAmong(commands: Command[], roleOf: (command: Command) => Role | undefined): Start[] {
  const known = new Map<Command, Start>();
  const starts: Start[] = [];
  for (const command of commands) {
    const start = startOf(command, roleOf);
    if (!start) continue;
    const around = [...lineageOf(command.parent)].flatMap((each) => known.get(each) ?? []);
    // A script's interpreter line shows as a second exec of the same process.
    if (command.file && around[0]?.command.file === command.file && around[0].command.line === command.line)
      continue;
    const isChecker = start.role === "checker" && around[0]?.command.file !== command.file;
    if (!isChecker && !around.every(isOpen)) continue;
    known.set(command, start);
    if (start.kinds.length > 0) for (const each of around) each.isSeenInto = true;
    const whole = around.findLast(({ kinds }) => kinds.some((kind) => start.kinds.includes(kind)));
    if (whole && !isOpen(start)) for (const kind of start.kinds) whole.inner.set(kind, command);
    if (!whole || isChecker) starts.push(Object.assign(start, { outer: around[0] }));
  }
  return starts;
}

function startOf(command: Command, roleOf: (command: Command) => Role | undefined): Start | undefined {
  const { program, args, file = "" } = command;
  if (command.isAgent || !succeeded(command) || args.includes("--help")) return undefined;
  const [role, runner] = [roleOf(command), runnerOf([program, ...args])];
  const start = { command, inner: new Map(), ...(runner ?? scopeOf(args)) };
  if (role === "checker") return { ...start, role, kinds: ["test"], task: undefined };
  if (runner) return { ...start, kinds: runner.kinds };
  // A test file's own operands choose among its tests.
  if (role === "tests")
    return {
      ...start,
      role,
      kinds: ["test"],
      targets: [file],
      filters: [...start.filters, ...start.targets],
    };
  return role && { ...start, role, kinds: file.endsWith(".sh") ? kindsOfTask(program) : [] };
}

function kindsOf(start: Start, workspace: Workspace, { parse }: Exits): CheckKind[] {
  const { command, kinds } = start;
  if (!isOpen(start) || start.isSeenInto) return kinds;
  const read = (path: string) =>
    workspace.text(workspace.nodeIn(workspace.snapshotOf(command.event.turn), path));
  const byRecipe = (argv: string[], cwd: string, depth: number): CheckKind[] =>
    (depth < DEEPEST_RECIPE ? recipesOf(argv, cwd, read) : []).flatMap((recipe) =>
      parse(recipe.script, { cwd: recipe.cwd }).commands.flatMap((each) => {
        const words = readingsOf(each).at(-1)?.argv ?? [];
        return [...(runnerOf(words)?.kinds ?? []), ...byRecipe(words, each.cwd, depth + 1)];
      }),
    );
  return [...new Set([...kinds, ...byRecipe([command.program, ...command.args], command.event.cwd, 0)])];
}

function runOf(
  start: Start,
  kind: CheckKind,
  said: ResultLine | undefined,
  isAlone: boolean,
  exits: Exits,
): CheckRun {
  const { command, role, targets, filters } = start;
  const inner = start.inner.get(kind);
  const within = (inner && exits.exitedOk(inner)) ?? said?.passed;
  const exit = exits.exitedOk(command);
  // If a task runs several kinds of check and fails, its exit code does not say which one failed.
  const isShared = exit === false && start.kinds.join() !== kind;
  const isOwnFormat = isAlone && (role === "checker" || role === "tests");
  const passed = (isShared ? undefined : exit) ?? within ?? (isOwnFormat ? wordOf(command.step) : undefined);
  const hidesFailure = exit === true && within === false && isOpen(start) && (inner || said?.isTotal);
  return {
    id: command.id,
    at: command.at,
    command,
    kind,
    scope: { targets, filters },
    ...(role === "checker" && { checker: command.file }),
    passed,
    ...(said && (said.passed === passed || hidesFailure) && { resultLine: said.text }),
    ...(hidesFailure && { hidesFailure: true }),
  };
}

/** Picks the result line for one of several runs that printed to the same output. */
function resultOf(lines: ResultLine[], place: number, runs: number): ResultLine | undefined {
  const totals = lines.filter(({ isTotal }) => isTotal);
  if (totals.length === runs && (runs > 1 || !totals[0]?.passed)) return totals[place];
  const failure = totals.find(({ passed }) => !passed) ?? lines.find(({ passed }) => !passed);
  if (!failure) return totals.at(-1) ?? lines.at(-1);
  return runs === 1 ? failure : undefined;
}

/** Guesses a result from words like FAIL or OK, for a project's own checker whose exit code is unknown. */
function wordOf({ output = "" }: Step): boolean | undefined {
  if (/^(Traceback|AssertionError)\b|\bFAIL(ED|URE)?\b/m.test(output)) return false;
  return /^(OK|ok|PASS(ED)?)\b|\b[1-9]\d* passed\b/m.test(output) || undefined;
}

/** The last run before `from`, and the first passing run after `to` (or the first, if none passed). */
export function runsAround(runs: CheckRun[], from: number, to = from) {
  const before = runs.findLast((run) => run.at < from);
  const later = runs.filter((run) => run.at > to);
  const passing = later.find((run) => run.passed);
  return {
    before,
    after: passing ?? later[0],
    turnedGreen: before?.passed === false && passing !== undefined,
  };
}
