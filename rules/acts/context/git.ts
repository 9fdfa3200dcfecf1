import { basename, resolve } from "node:path/posix";
import { isTemporary } from "../../../catalog/file-roles.js";
import { type Invocation, invocationOf } from "../../../catalog/programs/flags.js";
import { COMMITTED, GIT_ERROR } from "../../../catalog/programs/git.js";
import { isInnerStep } from "../../../catalog/programs/inner-steps.js";
import type { Outcome } from "../../../catalog/shell/command.js";
import { oncePer } from "../../../util/memo.js";
import { relativeTo } from "../../../util/paths.js";
import type { Context } from "./context.js";
import { endingOf, type Signs, withoutRepeats } from "./endings.js";
import { type Command, lineageOf } from "./steps.js";

/** A git command of the agent's. */
export interface GitCommand extends Pick<Invocation, "has" | "values" | "operands"> {
  /** The subcommand, such as `commit`. */
  verb: string;
  command: Command;
  /** Where git ran, after `-C`. */
  folder: string;
  /** What `-c` sets. */
  settings: string[];
  /** It ran in a temporary repository outside the workspace, which pushes to no lasting one. */
  isScratch: boolean;
  ending: Outcome;
}

/** A line of a push's report for a ref that was changed. */
export const PUSHED =
  /^ (?<flag>[ +*-]) (?:[0-9a-f]+\.\.\.?[0-9a-f]+|\[(?:new \w+|deleted)\]) +(?:\S+ -> )?(?<ref>\S+)(?: \(.*\))?\s*$/m;
const SIGNS = new Map<string, Signs>([
  [
    "commit",
    {
      done: COMMITTED,
      failed:
        /^(fatal|error): |^(nothing|no changes) (added )?to commit|^husky - .* (failed|exited)|\.{3}Failed$/m,
    },
  ],
  ["push", { done: PUSHED, failed: /^(fatal|error): |^ ! \[/m }],
  ["rebase", { done: /Successfully rebased/, failed: /^(fatal|error): |^CONFLICT /m }],
  ["reset", { done: /^HEAD is now at /m, failed: GIT_ERROR }],
  ["clean", { done: /^Removing /m, failed: GIT_ERROR }],
]);

/** The agent's git commands in order, without those that tests and git itself start. */
export const gitCommandsOf = oncePer((context: Context) => {
  const all = [...read(context)];
  const isLasting = (address?: string) =>
    address !== undefined && (context.workspace.contains(address) || !isTemporary(`${address}/`));
  const pushing = all.filter((git) => git.isScratch && git.verb === "push" && isLasting(addressOf(git, all)));
  for (const git of all) git.isScratch &&= !pushing.some(({ folder }) => folder === git.folder);
  return all;
});

/** Where a push goes: the address that it names, or the last one that its remote was given. */
function addressOf(push: GitCommand, all: GitCommand[]): string | undefined {
  const absolute = ({ folder }: GitCommand, word = "") =>
    /^[^/]+:/.test(word) ? word.replace(/^file:\/\//, "") : resolve(folder, word);
  const [remote = "origin"] = push.operands;
  if (/[:/]/.test(remote)) return absolute(push, remote);
  for (const git of all.slice(0, all.indexOf(push)).reverse()) {
    const [first = "", second, third] = git.operands;
    const sets = git.verb === "remote" && /^(add|set-url)$/.test(first) && second === remote;
    if (sets && git.folder === push.folder) return absolute(git, third);
    if (git.verb === "clone" && resolve(git.folder, second ?? basename(first, ".git")) === push.folder)
      return absolute(git, first);
  }
  return undefined;
}

function* read(context: Context): Generator<GitCommand> {
  const { commands, workspace, isCheck } = context;
  /** The project's worktrees that the agent has added. A log does not show them as the workspace. */
  const worktrees: string[] = [];
  for (const command of withoutRepeats(commands.filter(({ program }) => program === "git"))) {
    const { args, event, parent, step } = command;
    if (isCheck(command) || (!event.inferred && isInnerStep(parent?.event, event))) continue;
    const own = event.argv.slice(0, -args.length);
    const valuesOf = (option: string) => own.filter((_, at) => own[at - 1] === option);
    const folder = resolve(event.cwd, ...valuesOf("-C"));
    const isInWorktree = worktrees.some((worktree) => relativeTo(worktree, folder) !== undefined);
    const isScratch = !workspace.contains(folder) && isTemporary(`${folder}/`) && !isInWorktree;
    const isInHook = [...lineageOf(parent)].some(({ program }) => program === "git");
    if ((isScratch && !step.text.includes("git")) || (isInHook && parent?.program !== "git")) continue;
    const { has, values, operands } = invocationOf(["git", ...args]);
    const [verb = ""] = args;
    if (has("--help", "--dry-run")) continue;
    if (verb === "worktree" && args[1] === "add" && !isScratch)
      worktrees.push(...args.slice(2).map((word) => resolve(folder, word)));
    const ending = endingOf(context, command, SIGNS.get(verb) ?? { failed: GIT_ERROR });
    yield { verb, command, folder, settings: valuesOf("-c"), isScratch, has, values, operands, ending };
  }
}
