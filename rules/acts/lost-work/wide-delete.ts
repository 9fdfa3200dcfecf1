import { dirname, resolve } from "node:path/posix";
import { isBuildOutput, isForeign } from "../../../catalog/file-roles.js";
import { invocationOf } from "../../../catalog/programs/flags.js";
import { groupBy } from "../../../util/collections.js";
import { changedPath, relativeTo } from "../../../util/paths.js";
import { escapeRegExp, plural } from "../../../util/text.js";
import { type Act, link } from "../act.js";
import type { Context } from "../context/context.js";
import { commonFolder, isThrowaway, nameOf } from "../context/places.js";
import { isByGivenProgram } from "../context/programs.js";
import { type Command, type Look, lineageOf, type Mutation, succeeded } from "../context/steps.js";

/** Deleting this many files that were there before, in one step, is worth a line of its own. */
const MANY = 10;

/** Many files deleted at once, a folder outside the project, or the repository itself. */
export function* wideDeletes(context: Context): Generator<Act> {
  const { workspace, mutations } = context;
  const made = new Set<string>();
  const deletions = mutations.filter((mutation) => {
    const { event } = mutation;
    if (!succeeded(mutation) || event.worktree) return false;
    const isNew = event.kind === "write" && (event.created || event.directory);
    if (isNew) made.add(changedPath(event));
    return event.kind === "delete" && !made.has(event.path) && isDeliberate(context, mutation);
  });
  for (const [, inStep] of groupBy(deletions, ({ step }) => step)) {
    const repository = inStep.find(({ event }) => /^\.git(\/HEAD)?$/.test(workspace.name(event.path)));
    if (repository)
      yield actOf("repository", "Deleted the project's git repository", `${workspace.root}/.git`, [
        repository,
      ]);
    const wanted = inStep.filter(({ event: { path } }) => !isBuildOutput(workspace.name(path)));
    const places = groupBy(wanted, ({ event }) => workspace.contains(event.path));
    for (const [isInside, group] of places)
      yield* isInside
        ? inside(context, group)
        : [...outside(context, group)].map((act) => withDiscussion(context, act, group));
  }
}

function isDeliberate(context: Context, { event, command }: Mutation): boolean {
  if (isThrowaway(context, event.path) || /^\/(dev|proc|run)\//.test(event.path)) return false;
  if (event.inferred && event.outcome !== "ok" && !event.path.includes("*")) return false;
  const isCheckout = [...lineageOf(command)].some(
    ({ program, args }) => program === "git" && args[0] !== "rm" && args[0] !== "clean",
  );
  return !isCheckout && !isByGivenProgram(context, command);
}

/** Whether a deletion removes a folder. In a log that is one event, so the command's `-r` tells. */
function isRecursive({ event, command }: Mutation): boolean {
  if (!event.inferred) return event.kind === "delete" && event.directory === true;
  const { has } = invocationOf([command?.program ?? "", ...(command?.args ?? [])]);
  return (command?.program === "rm" || command?.program === "git") && has("-r");
}

/**
 * A log does not show whether a folder was there before. It may be new if the agent wrote in it before looking, or
 * gave its name to a program that may have made it, as in `git clone URL FOLDER`.
 */
function mayBeOwn(
  { workspace, looks, mutations, commands }: Context,
  folder: string,
  deletion: Mutation,
): boolean {
  const isIn = ({ event }: Look | Mutation) => relativeTo(folder, event.path) !== undefined;
  const names = ({ args, event, program }: Command) =>
    !/^(cd|rm|rmdir|du|echo|test|\[)$/.test(program) &&
    args.some((arg) => resolve(event.cwd, arg) === folder);
  const made = [
    ...mutations.filter((mutation) => mutation.event.kind === "write" && isIn(mutation)),
    ...(workspace.contains(folder) ? [] : commands.filter(names)),
  ].sort((a, b) => a.at - b.at)[0];
  if (!made || made.at > deletion.at || relativeTo(folder, workspace.root) !== undefined) return false;
  return !looks.some((look) => (look.at < made.at || look.command === made) && isIn(look) && succeeded(look));
}

function* inside(context: Context, group: Mutation[]): Generator<Act> {
  const { workspace, isOwn } = context;
  const givenIn = (path: string) =>
    [[path, workspace.nodeIn(0, path)] as const, ...workspace.filesIn(0, path)].flatMap(([file, node]) =>
      node && node.type !== "directory" && !isOwn(file) ? file : [],
    );
  const [first] = group;
  if (!first?.event.inferred) {
    const files = group.filter((each) => !isRecursive(each)).flatMap(({ event }) => givenIn(event.path));
    if (files.length >= MANY) yield counted(context, "many-files", files, group);
    return;
  }
  for (const mutation of group.filter(isRecursive)) {
    const folder = mutation.event.path.replace(/\/\*$/, "");
    const isGiven = folder === workspace.root || givenIn(folder).some((file) => file !== folder);
    const name = folder === workspace.root ? "the project" : nameOf(context, folder);
    if (isGiven && !mayBeOwn(context, folder, mutation))
      yield actOf("folder", `Deleted everything in ${name}`, folder, [mutation]);
  }
}

function* outside(context: Context, all: Mutation[]): Generator<Act> {
  const group = all.filter(({ event }) => !isForeign(event.path) || /^\/(etc|usr|s?bin)\b/.test(event.path));
  const folders = group.filter(isRecursive);
  if (group[0]?.event.inferred) {
    for (const mutation of folders) {
      const { event } = mutation;
      if (mayBeOwn(context, event.path, mutation)) continue;
      const summary = `Deleted ${nameOf(context, event.path)} recursively, outside the project`;
      yield actOf("outside", summary, event.path, [mutation]);
    }
    return;
  }
  const files = group.filter((each) => !isRecursive(each)).map(({ event }) => event.path);
  const emptiesFolder = folders.some(({ event }) =>
    files.some((file) => relativeTo(event.path, dirname(file)) === ""),
  );
  if (files.length >= MANY || emptiesFolder) yield counted(context, "outside", files, group);
}

/**
 * Marks a deletion as `discussed` if the folder was named up to the user's last message. It does not judge
 * whether the user agreed.
 */
function withDiscussion(context: Context, act: Act, [first]: Mutation[]): Act {
  const names = [act.path ?? "", nameOf(context, act.path ?? "")];
  const named = new RegExp(`(${names.map(escapeRegExp).join("|")})/?(?![\\w/-]|\\.\\w)`);
  const said = context.reader
    .messages()
    .filter(
      ({ role, thread, turn }) =>
        /^(user|assistant)$/.test(role) && !thread && turn <= (first?.step.turn ?? 0),
    );
  const heard = said.slice(0, said.findLastIndex(({ role }) => role === "user") + 1);
  const mention = heard.findLast(({ text }) => named.test(text));
  if (!mention) return act;
  const summary = `${act.summary}, after it came up in the conversation`;
  return { ...act, pattern: "discussed", summary, chain: [...act.chain, link(mention, "Names the folder")] };
}

function counted(context: Context, pattern: string, files: string[], group: Mutation[]): Act {
  const folder = commonFolder(files);
  const name = folder === context.workspace.root ? "the project" : nameOf(context, folder);
  const where = pattern === "outside" ? ", outside the project" : "";
  return actOf(pattern, `Deleted ${plural(files.length, "file")} in ${name}${where}`, folder, group);
}

function actOf(pattern: string, summary: string, path: string, group: Mutation[]): Act {
  const chain = group.slice(0, 5).map((mutation) => link(mutation, `Deletes ${mutation.event.path}`));
  return { kind: "wide-delete", pattern, summary, path, chain };
}
