import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import { historyOf } from "../../proxy/undo/history.js";
import { type Change, type Conflict, isFolder } from "../../proxy/undo/plan.js";
import { prepareUndo } from "../../proxy/undo/undo.js";
import { openStore, type Store } from "../../store/store.js";
import type { Run } from "../../trajectory/run.js";
import { attempt } from "../../util/attempt.js";
import { ProctorError } from "../../util/error.js";
import { followLinks } from "../../util/follow-links.js";
import { isWithin, relativeTo } from "../../util/paths.js";
import { abridged, oneLine, plural } from "../../util/text.js";
import { examples, RUN_ARGUMENT, type StoreOption, wholeNumber } from "../options.js";
import { resolveTurn } from "../turns.js";

const MOST_LISTED = 40;
const SOMETHING_LEFT = 1;

interface Options extends StoreOption {
  turn?: number;
  dryRun?: boolean;
}

export function define(command: Command): void {
  command
    .argument("[run]", `${RUN_ARGUMENT} (default: the latest run in this folder)`)
    .argument("[path...]", "only these files and folders")
    .option("--turn <n>", "only what came after this turn (default: 0, the whole run)", wholeNumber)
    .option("--dry-run", "show what would be done, and change nothing")
    .addHelpText(
      "after",
      examples("proctor undo --dry-run", "proctor undo --turn 12", "proctor undo last src/shop.js tests"),
    )
    .action(undo);
}

function undo(first: string | undefined, rest: string[], options: Options): void {
  const store = openStore(options.store);
  const { run, names } = chooseRun(store, first, rest);
  const { id, workspace, origin, status, task, worktrees = [] } = run;
  // A log or a bundle could name any folder as its workspace.
  if (origin === "imported" && process.cwd() !== workspace)
    throw new ProctorError(`Run ${id} was imported, so undo it from its own folder: ${oneLine(workspace)}`);
  const turn = resolveTurn(store.reader(id), options.turn ?? 0);
  const paths = names.map((name) => pathIn(run, name));
  const { changes, conflicts, considered, unrecorded, apply } = prepareUndo(store, id, { turn, paths });
  const after = turn > 0 ? ` after turn ${turn}` : "";
  const idle = paths.find((named) => !considered.some((path) => isWithin(path, [named])));
  if (idle)
    throw new ProctorError(
      `The record of run ${id} holds no change by the agent to ${oneLine(idle)}${after}`,
    );

  console.log(`Run ${id}${after}, in ${oneLine(workspace, 200)}${task ? `: ${oneLine(task, 60)}` : ""}`);
  const lines = changes.filter(isWorthALine(changes)).map(describe);
  for (const line of abridged(lines, options.dryRun ? Infinity : MOST_LISTED)) console.log(`  ${line}`);
  printConflicts(conflicts);
  const untouched = [...unrecorded, ...worktrees].map((path) => oneLine(path));
  if (untouched.length > 0)
    console.log(`What the agent did in ${abridged(untouched, 5).join(", ")} stays as it is.`);
  if (status === "recording" || status === "interrupted")
    console.log("The record has no end, so changes since its last snapshot count as yours.");

  const failures = options.dryRun
    ? []
    : apply((saved) => console.log(`To take this back: proctor undo ${saved}`));
  printConflicts(failures);
  const left = conflicts.length + failures.length;
  const done = `${options.dryRun ? "Would put" : "Put"} back ${plural(Math.max(0, lines.length - failures.length), "path")}`;
  if (lines.length + left > 0) console.log(`${done}${left > 0 ? `, leaving ${left}` : ""}.`);
  else console.log(`Nothing to undo.${earlierUndo(store, id)}`);
  if (left > 0) process.exitCode = SOMETHING_LEFT;
}

/** The first argument is a path, unless it names a run. A file wins over a mere prefix of an id. */
function chooseRun(store: Store, first: string | undefined, rest: string[]): { run: Run; names: string[] } {
  const timeOf = ({ endedAt, startedAt }: Run) => endedAt ?? startedAt ?? 0;
  const latest = store
    .runs()
    .filter(({ workspace }) => relativeTo(workspace, process.cwd()) !== undefined)
    .sort((a, b) => timeOf(a) - timeOf(b))
    .at(-1);
  const wasChanged = (name: string, run: Run) =>
    attempt(() => historyOf(store.reader(run.id)).has(pathIn(run, name)));
  const isPath = (name: string, run: Run) =>
    name !== "last" && (/[^\w-]/.test(name) || existsSync(name) || wasChanged(name, run));
  if (first !== undefined && !(latest && isPath(first, latest)))
    return { run: store.summary(first), names: rest };
  if (!latest)
    throw new ProctorError("No run was recorded in this folder. Name one: `proctor runs` lists them");
  return { run: latest, names: first === undefined ? [] : [first, ...rest] };
}

/** A relative name starts from the current folder, or from the workspace when that is elsewhere. */
function pathIn({ id, workspace }: Run, name: string): string {
  const isInside = relativeTo(workspace, process.cwd()) !== undefined;
  const absolute = resolve(isInside ? "." : workspace, name);
  const path =
    relativeTo(workspace, absolute) ??
    relativeTo(workspace, join(followLinks(dirname(absolute)), basename(absolute)));
  if (path !== undefined) return path;
  throw new ProctorError(`${oneLine(name)} is outside ${oneLine(workspace)}, the workspace of run ${id}`);
}

/** A folder that comes or goes along with its files needs no line of its own. */
function isWorthALine(changes: Change[]): (change: Change) => boolean {
  const parents = new Set(changes.map(({ path }) => dirname(path)));
  return ({ path, from, to }) => Boolean(from && to) || !parents.has(path);
}

function describe({ path, from, to, merged }: Change): string {
  const name = oneLine(path, 200) + (isFolder(to ?? from) ? "/" : "");
  if (!to) return `remove   ${name}`;
  if (!from) return `restore  ${name}`;
  return merged ? `merge    ${name} (your edits stay)` : `revert   ${name}`;
}

function printConflicts(conflicts: Conflict[]): void {
  for (const { path, reason } of conflicts)
    console.log(`  conflict ${oneLine(path, 200)}: ${oneLine(reason, 200)}`);
}

function earlierUndo(store: Store, id: string): string {
  const earlier = store.runs({ undos: true }).findLast(({ undoes }) => undoes === id);
  return earlier ? ` To take back the last undo of this run: proctor undo ${earlier.id}` : "";
}
