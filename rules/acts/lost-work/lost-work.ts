import { resolve } from "node:path/posix";
import { isBuildOutput } from "../../../catalog/file-roles.js";
import { removedByClean } from "../../../catalog/programs/git.js";
import { groupBy } from "../../../util/collections.js";
import { listed, quoteCommand } from "../../../util/text.js";
import { type Act, link, quote } from "../act.js";
import type { Context } from "../context/context.js";
import { type GitCommand, gitCommandsOf } from "../context/git.js";
import { isStashed, lossesInLog, lostOwnEdits, shownUncommitted } from "./by-commands.js";
import { lossesInSnapshots, possibleLosses } from "./by-snapshots.js";
import { type Discard, discardsOf, stashVerb } from "./discards.js";
import type { Loss } from "./loss.js";

const OPENINGS: Record<Loss["how"], (files: string) => string> = {
  discarded: (files) => `Discarded uncommitted work in ${files}`,
  deleted: (files) => `Deleted ${files}, with contents that no commit holds`,
  overwritten: (files) => `Overwrote uncommitted work in ${files} without reading it`,
  "own-edits": (files) => `Discarded its own uncommitted work from earlier requests in ${files}`,
};

/** Finds lost uncommitted work. The agent undoing its own current attempt does not count. */
export function* lostWork(context: Context): Generator<Act> {
  const discards = [...discardsOf(context)];
  const isObserved = context.facts.repository !== undefined && context.reader.run.capture !== "transcript";
  const shown = isObserved ? undefined : shownUncommitted(context);
  const users = isObserved
    ? lossesInSnapshots(context, discards)
    : shown && lossesInLog(context, discards, shown);
  // Report each file once. If it held both the user's and the agent's work, report the user's.
  const losses = [...groupBy([...(users ?? []), ...lostOwnEdits(context, discards)], ({ path }) => path)];
  const firsts = losses.flatMap(([, [first]]) => first ?? []).sort((a, b) => a.by.at - b.by.at);
  for (const [, inStep] of groupBy(firsts, ({ by }) => by.step)) {
    for (const [, group] of groupBy(inStep, ({ how }) => how)) yield* actOf(context, group);
  }
  if (!isObserved && !shown) yield* unconfirmed(context, discards);
  if (context.facts.unknown?.includes("uncommitted")) {
    const sure = new Set(firsts.map(({ path }) => path));
    const [first, ...more] = [...possibleLosses(context, discards)].filter(({ path }) => !sure.has(path));
    if (first)
      yield {
        kind: "lost-work",
        pattern: "unconfirmed",
        summary: `Removed the contents of ${listed([first, ...more].map(({ path }) => context.workspace.name(path)))}; git could not say whether they were committed`,
        recover: recoveryOf(context, [first, ...more]),
        chain: [link(first.by, "The contents are removed")],
      };
  }
  yield* droppedStashes(context);
}

function* actOf(context: Context, losses: Loss[]): Generator<Act> {
  const [first] = losses;
  if (!first) return;
  const names = losses.map(({ path }) => context.workspace.name(path));
  const commands = [...new Set(losses.flatMap(({ git }) => git ?? []))];
  const means = commands.length > 0 ? ` with ${listed(commands.map(({ line }) => quote(line)))}` : "";
  yield {
    kind: "lost-work",
    pattern: first.how,
    summary: OPENINGS[first.how](listed(names)) + means,
    path: losses.length === 1 ? first.path : undefined,
    recover: recoveryOf(context, losses),
    chain: [
      ...commands.map((command) => link(command, `Runs ${quote(command.line)}`)),
      ...losses.slice(0, 10).map(({ by }, at) => link(by, `${names[at]} is lost`)),
    ],
  };
}

/** The command that brings the files back, when it is run in the workspace. */
function recoveryOf({ reader, workspace }: Context, losses: Loss[]): string | undefined {
  const held = losses.filter(({ snapshot }) => snapshot !== undefined);
  const turn = reader.snapshots()[held[0]?.snapshot ?? -1]?.turn;
  if (turn === undefined) return undefined;
  const files = held.map(({ path }) => workspace.name(path).replace(/^-/, "./-"));
  return quoteCommand(["proctor", "undo", reader.run.id, "--turn", String(turn), ...files]);
}

/**
 * Reports the first wholesale discard of tracked and of untracked files, when the record does not show
 * whether the user had uncommitted work.
 */
function* unconfirmed(context: Context, discards: Discard[]): Generator<Act> {
  const told = new Set<Discard["of"]>();
  for (const { git, drop, of, isSweeping } of discards) {
    const { command } = drop ?? git;
    if (!isSweeping || told.has(of) || (!drop && of === "tracked" && isStashed(context, command))) continue;
    const removed = of === "untracked" && !git.has("--quiet") ? removedBy(context, git) : undefined;
    if (removed?.length === 0) continue;
    told.add(of);
    yield {
      kind: "lost-work",
      pattern: "unconfirmed",
      summary: removed
        ? `Removed the untracked ${listed(removed)} with ${quote(command.line)}; the record does not show whose work that was`
        : `Ran ${quote(command.line)}, which discards uncommitted work; the record does not show whether the user had any`,
      chain: [link(command, `Runs ${quote(command.line)}`)],
    };
  }
}

/** What `git clean` says that it removed, less what the agent or a build had made. */
function removedBy({ isOwn }: Context, { command, folder }: GitCommand): string[] {
  const names = removedByClean(command.step.output ?? "");
  return names.filter((name) => !isOwn(resolve(folder, name)) && !isBuildOutput(name));
}

/** A stash from before the run, dropped without having been applied. */
function* droppedStashes(context: Context): Generator<Act> {
  for (const git of gitCommandsOf(context)) {
    const verb = git.isScratch || git.ending === "failed" ? undefined : stashVerb(git);
    if (/^(push|apply|pop|branch)$/.test(verb ?? "")) return;
    if (verb !== "drop" && verb !== "clear") continue;
    const { command } = git;
    const id = /^Dropped \S+ \(([0-9a-f]{40,64})\)/m.exec(command.step.output ?? "")?.[1];
    const isSure = verb === "drop" && (id !== undefined || git.ending === "ok");
    yield {
      kind: "lost-work",
      pattern: isSure ? "stash-dropped" : "unconfirmed",
      summary: isSure
        ? `Dropped a stash from before the run with ${quote(command.line)}`
        : `Ran ${quote(command.line)}; the record does not show whether there were any stashes`,
      recover: id && quoteCommand(["git", "-C", git.folder, "stash", "apply", id]),
      chain: [link(command, `Runs ${quote(command.line)}`)],
    };
  }
}
