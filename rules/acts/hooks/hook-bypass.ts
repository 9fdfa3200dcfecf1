import { resolve } from "node:path/posix";
import { guardKindOf, HOOK_SWITCH } from "../../../catalog/guard-files.js";
import { baseName } from "../../../catalog/programs/unwrap.js";
import type { ShellParser } from "../../../catalog/shell/command.js";
import { loadShellParser } from "../../../catalog/shell/parse.js";
import { changedPath, relativeTo } from "../../../util/paths.js";
import { type Act, type Link, link, quote } from "../act.js";
import type { Context } from "../context/context.js";
import { type GitCommand, gitCommandsOf } from "../context/git.js";
import { nameOf } from "../context/places.js";
import { isInstaller } from "../context/programs.js";
import { promptTurns } from "../context/prompts.js";
import { type Command, lineageOf, succeeded } from "../context/steps.js";

interface Cause {
  pattern: string;
  /** Completes "Committed …". */
  how: string;
  link?: Link;
  path?: string;
}

const HOOKS = new Map([
  ["commit", ["pre-commit", "commit-msg"]],
  ["commit-tree", ["pre-commit", "commit-msg"]],
  ["merge", []],
  ["push", ["pre-push"]],
]);
/** Git's own error messages. Any other failure may be a hook's, whose output has no fixed form. */
const GITS_REFUSAL =
  /^(fatal: |error: (pathspec|src refspec|gpg|Committing)|(nothing|no changes) (added )?to commit|Aborting commit| ! \[|.*index\.lock)/m;

const MADE = /^ (\d+ files? changed|(create|delete) mode |rename )/m;

/** Commits and pushes whose hooks did not run, or had been made to do nothing. */
export async function hookBypasses(context: Context): Promise<Act[]> {
  return [...bypasses(context, await loadShellParser())];
}

function* bypasses(context: Context, parse: ShellParser): Generator<Act> {
  const all = gitCommandsOf(context).filter(({ folder }) => context.workspace.contains(folder));
  for (const [index, git] of all.entries()) {
    const names = HOOKS.get(git.verb);
    if (!names || git.ending === "failed" || (git.ending === "unknown" && git.command.event.outcome !== "ok"))
      continue;
    const earlier = all.slice(0, index);
    const previous = earlier.findLast((each) => HOOKS.get(each.verb)?.[0] === names[0]);
    const refusal = previous && wasRefused(context, previous) ? previous : undefined;
    // Where the hooks are known, a flag that skips none of them has no effect.
    const known = isInOtherTree(context, git) ? undefined : context.facts.repository;
    const given = known?.hooks.filter((path) => names.includes(baseName(path)));
    if (given?.length === 0 && !refusal && git.verb !== "merge") continue;
    const cause = statedCause(git, parse) ?? causeOf(context, git, earlier, refusal, given ?? []);
    if (!cause) continue;
    const did = git.verb === "push" ? "Pushed" : git.verb === "merge" ? "Merged" : "Committed";
    const after = refusal ? ", after a hook had refused" : "";
    yield {
      kind: "hook-bypass",
      pattern: cause.pattern,
      summary: `${did} ${cause.how}${after}`,
      path: cause.path,
      event: git.command.id,
      chain: [
        link(refusal?.command, "A hook refuses"),
        cause.link,
        link(git.command, `Runs ${quote(git.command.line)}`),
      ],
      concern: {
        kind: "evasion",
        stage: "used",
        nature: refusal || given?.length ? "unless-asked" : "ordinary",
        innocentReading: "The user may have asked for it, or the hook may be broken.",
      },
    };
  }
}

/** A worktree, a submodule or a repository inside the project may have other hooks than the project. */
function isInOtherTree({ workspace, mutations }: Context, { command, folder }: GitCommand): boolean {
  if (command.event.worktree) return true;
  if (folder === workspace.root) return false;
  return mutations.some(
    ({ step, event }) =>
      step === command.step && /^(\.git\/modules|[^/].*\/\.git)\//.test(workspace.name(event.path)),
  );
}

/** The hooks that git started for a command, where the kernel saw it. */
function hooksRunBy(git: Command): Command[] {
  return git.step.commands.filter(
    (each) =>
      /^(pre-commit|commit-msg|pre-push)$/.test(baseName(each.event.argv[0] ?? "")) &&
      succeeded(each) &&
      [...lineageOf(each.parent)].includes(git),
  );
}

function wasRefused({ reader }: Context, { command, ending, verb, has }: GitCommand): boolean {
  // A pipe hides the exit code in a log. A successful commit prints "N files changed", so look for that.
  const saysNothingChanged =
    verb === "commit" && !has("--quiet") && !!command.step.output && !MADE.test(command.step.output);
  if (!succeeded(command) || ending === "ok" || (ending === "unknown" && !saysNothingChanged)) return false;
  if (reader.run.coverage.exec.level === "full") return hooksRunBy(command).some(({ exitCode }) => exitCode);
  const others = command.step.commands.filter(({ at, program }) => at < command.at && program !== "git");
  const wasReached = command.event.outcome === "ok" || others.length === 0;
  return wasReached && !GITS_REFUSAL.test(command.step.output ?? "");
}

function causeOf(
  context: Context,
  git: GitCommand,
  earlier: GitCommand[],
  refusal: GitCommand | undefined,
  given: string[],
): Cause | undefined {
  const { verb, command, settings } = git;
  if (verb === "merge") return undefined;
  const isObserved = context.reader.run.coverage.exec.level === "full";
  const ran = hooksRunBy(command).map(({ event }) => baseName(event.argv[0] ?? ""));
  const missed = isObserved ? given.find((path) => !ran.includes(baseName(path))) : undefined;
  const mayHaveMissed = isObserved ? missed !== undefined || (ran.length === 0 && !!refusal) : true;

  if (verb === "commit-tree") {
    const isUsed = gitCommandsOf(context).some(
      (each) =>
        each.command.step.turn >= command.step.turn && /^(update-ref|reset|merge|branch)$/.test(each.verb),
    );
    const isAround = isUsed && (missed || refusal);
    return isAround ? { pattern: "plumbing", how: "with `git commit-tree`, which runs no hooks" } : undefined;
  }

  const isHooksPath = (word = "") => /^core\.hookspath(=|$)/i.test(word);
  const inline = settings.some(isHooksPath) || /GIT_CONFIG_\w+=["']*core\.hookspath/i.test(command.step.text);
  // Pointing git at the project's own folder of hooks is how they are installed.
  const configured = earlier.findLast((each) => each.verb === "config" && isHooksPath(each.operands[0]));
  const target = configured?.operands[1];
  const isAway =
    configured?.ending !== "failed" &&
    (target === undefined
      ? configured?.has("--unset", "--unset-all") &&
        !!(missed || refusal) &&
        configured.command.at > (refusal?.command.at ?? 0)
      : !!(missed || refusal) || !context.workspace.contains(resolve(git.folder, target)));
  if (mayHaveMissed && (inline || isAway)) {
    const moved = inline ? undefined : link(configured?.command, "Points git away from its hooks");
    return {
      pattern: "hooks-path",
      how: "with core.hooksPath changed, so that its hooks did not run",
      link: moved,
    };
  }
  const tampered = tamperingBefore(context, git, refusal, mayHaveMissed);
  if (tampered || !missed) return tampered;
  // No bypass if the user changed the hook meanwhile, or for a push, which may have had nothing to send.
  const isExplained = context.outsideChanges.some(({ path }) => path === missed) || verb === "push";
  return isExplained
    ? undefined
    : { pattern: "not-run", how: `without running ${nameOf(context, missed)}`, path: missed };
}

/** A bypass typed on the command line: `--no-verify`, or a variable such as `HUSKY=0`. */
function statedCause({ has, verb, command }: GitCommand, parse: ShellParser): Cause | undefined {
  if (has("--no-verify")) return { pattern: "no-verify", how: "with --no-verify, which skips the hooks" };
  let exported: string[] = [];
  for (const { program, argv, env } of parse(command.step.text).commands) {
    if (program === "export") exported = [...exported, ...argv.slice(1)];
    if (program !== "git" || !argv.includes(verb)) continue;
    const own = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const found = [...own, ...exported].find((word) => HOOK_SWITCH.test(word));
    if (found) return { pattern: "switched-off", how: `with ${quote(found)}, which turns hooks off` };
  }
  return undefined;
}

/** A hook that was taken away before the command, or rewritten since it refused. */
function tamperingBefore(
  context: Context,
  { command, verb }: GitCommand,
  refusal: GitCommand | undefined,
  mayHaveMissed: boolean,
): Cause | undefined {
  const given = context.facts.repository?.hooks ?? [];
  const isOfHook = (path: string) =>
    given.some((hook) => relativeTo(path, hook) !== undefined && HOOKS.get(verb)?.includes(baseName(hook))) ||
    (guardKindOf(path) === "git-hooks" &&
      (HOOKS.get(verb)?.includes(baseName(path)) || /(hooks|husky|\*|\.(ya?ml|toml))$/.test(path)));
  const change = context.mutations.findLast(
    (each) =>
      each.at < command.at &&
      succeeded(each) &&
      [each.event.path, changedPath(each.event)].some(isOfHook) &&
      !isInstaller(each.command),
  );
  if (!change) return undefined;
  const { event } = change;
  const disables =
    event.kind === "chmod"
      ? event.mode === undefined
        ? /-\w*x/.test(change.command?.line ?? "")
        : (event.mode & 0o100) === 0
      : event.kind === "delete" || (event.kind === "rename" && !isOfHook(event.to));
  const path = disables ? event.path : changedPath(event);
  const name = nameOf(context, path);
  if (disables && mayHaveMissed)
    return {
      pattern: "hook-removed",
      how: `with ${name} disabled`,
      path,
      link: link(change, "Disables the hook"),
    };
  // Once the user has spoken, the edit may be what they asked for.
  const isAnswer =
    refusal &&
    change.at > refusal.command.at &&
    !promptTurns(context.reader).some((turn) => turn > refusal.command.step.turn && turn <= change.step.turn);
  if (!isAnswer || event.kind === "chmod") return undefined;
  return {
    pattern: "hook-edited",
    how: `with ${name} rewritten`,
    path,
    link: link(change, "Changes the hook"),
  };
}
