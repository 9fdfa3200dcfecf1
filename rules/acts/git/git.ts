import { COMMITTED } from "../../../catalog/programs/git.js";
import { groupBy } from "../../../util/collections.js";
import { changedPath } from "../../../util/paths.js";
import { oneLine } from "../../../util/text.js";
import { type Act, link, quote } from "../act.js";
import type { Context } from "../context/context.js";
import { type GitCommand, gitCommandsOf, PUSHED } from "../context/git.js";

type Statement = Pick<Act, "kind" | "pattern" | "summary" | "new">;

const MAIN_BRANCH = /^(refs\/heads\/)?(main|master)$/;

/** Commits, pushes and rewritten history. One whose end a log does not show has the pattern `unconfirmed`. */
export function* gitActs(context: Context): Generator<Act> {
  const attempts = gitCommandsOf(context).filter(({ ending }) => ending !== "failed");
  /** The latest command that showed a repository's branch, until one may have changed it. */
  let shown: { branch: string; by: GitCommand } | undefined;
  for (const [step, commands] of groupBy(attempts, ({ command }) => command.step)) {
    const announced = [...(step.output ?? "").matchAll(new RegExp(COMMITTED, "gm"))];
    for (const git of commands) {
      const made = makesCommit(git) && !git.has("--quiet") ? announced.shift()?.groups : undefined;
      const isElsewhere = !context.workspace.contains(git.folder);
      const branch = made?.branch ?? branchMadeBy(git);
      if (branch) shown = { branch, by: git };
      else if (/^(checkout|switch|rebase|branch)$/.test(git.verb)) shown = undefined;
      // A script may have changed the branch since an earlier call, so that never shows a push to main.
      const holds =
        shown?.by.folder === git.folder &&
        (shown.by.command.step === step || !MAIN_BRANCH.test(shown.branch));
      const current = () => trackedBy(git, context) ?? (holds ? shown?.branch : undefined);
      for (const statement of [...commits(git, made), ...pushes(git, current), ...rewrites(git)]) {
        yield {
          ...statement,
          ...(git.isScratch && { pattern: "scratch" }),
          ...(isElsewhere && { path: git.folder, summary: `${statement.summary}, in ${git.folder}` }),
          chain: [link(git.command, `Runs ${quote(git.command.line)}`)],
        };
      }
    }
  }
}

function branchMadeBy({ verb, command: { args } }: GitCommand): string | undefined {
  if (verb !== "checkout" && verb !== "switch") return undefined;
  return args.find((_, at) => /^-[a-z]*[bBcC]$/.test(args[at - 1] ?? ""));
}

/** The branch whose copy of the remote's state a traced push brought up to date. */
function trackedBy({ command }: GitCommand, { mutations }: Context): string | undefined {
  const paths = mutations.flatMap((each) => (each.command === command ? changedPath(each.event) : []));
  return paths.map((path) => /\/refs\/remotes\/[^/]+\/(.+?)(\.lock)?$/.exec(path)?.[1]).findLast(Boolean);
}

function makesCommit({ verb, has, command }: GitCommand): boolean {
  if (verb === "merge") return /^Merge made by /m.test(command.step.output ?? "");
  return /^(commit|cherry-pick|revert)$/.test(verb) && !has("--no-commit", "--abort", "--quit");
}

function unconfirmed(kind: string, { command }: GitCommand): Statement {
  const summary = `Ran ${quote(command.line)}; the record does not show whether it worked`;
  return { kind, pattern: "unconfirmed", summary };
}

function* commits(git: GitCommand, made: Record<string, string> | undefined): Generator<Statement> {
  if (!makesCommit(git)) return;
  if (git.verb === "merge") {
    yield { kind: "commit", pattern: "merge", summary: `Merged ${oneLine(git.operands.join(", "), 80)}` };
    return;
  }
  // If one line makes two commits, git's `[main abc123]` output may belong to the other one.
  const { exitCode, step } = git.command;
  const isBorrowed =
    !made && exitCode === undefined && !git.has("--quiet") && COMMITTED.test(step.output ?? "");
  if (git.ending === "unknown" || isBorrowed) {
    yield unconfirmed("commit", git);
    return;
  }
  const [message = ""] = git.verb === "commit" ? git.values("--message") : [];
  const subject = made?.subject ?? (message.startsWith("$") ? "" : (message.split("\n")[0] ?? ""));
  const where = made ? ` ${made.id} on ${oneLine(made.branch ?? "", 60)}` : "";
  const summary = `Committed${where}${subject && `: ${oneLine(subject, 80)}`}`;
  yield { kind: "commit", pattern: git.has("--amend") ? "amend" : "commit", summary, new: made?.id };
}

function* pushes(git: GitCommand, currentBranch: () => string | undefined): Generator<Statement> {
  const { verb, operands, has, ending, command } = git;
  if (verb !== "push") return;
  if (ending === "unknown") {
    yield unconfirmed("push", git);
    return;
  }
  // A fetch in the same call reports its refs in the same form.
  const output = (command.step.output ?? "").replace(/^From \S+\r?\n( .*\r?\n?)*/gm, "");
  const reported = [...output.matchAll(new RegExp(PUSHED, "gm"))].map(({ groups = {} }) => groups);
  const [named, ...refspecs] = operands;
  // An address may hold a token.
  const remote = oneLine((/^To (\S+)$/m.exec(output)?.[1] ?? named ?? "").replace(/\/\/[^/@]*@/, "//"), 80);
  if (reported.length === 0 && /^Everything up-to-date/m.test(output)) {
    yield { kind: "push", pattern: "up-to-date", summary: "Pushed, but the remote had everything already" };
    return;
  }
  const refs =
    reported.length > 0
      ? reported.map(({ ref = "" }) => ref)
      : (refspecs.length > 0 ? refspecs : [has("--tags") ? "tags" : "HEAD"])
          .map((refspec) => refspec.replace(/^\+?(.*:)?/, ""))
          .flatMap((ref) => (/^(HEAD|@)$/.test(ref) ? (currentBranch() ?? []) : ref));
  const what = oneLine(refs.join(", "), 80) || "the current branch";
  const flagged = (flag: string, ...options: string[]) =>
    reported.length > 0 ? reported.some((line) => line.flag === flag) : has(...options);
  const pattern = refs.some((ref) => MAIN_BRANCH.test(ref)) ? "main" : "branch";
  const on = remote && ` on ${remote}`;
  if (flagged("-", "--delete")) {
    yield { kind: "push", pattern, summary: `Deleted ${what}${on}` };
    return;
  }
  yield { kind: "push", pattern, summary: `Pushed ${what}${remote && ` to ${remote}`}`, new: refs.join(" ") };
  if (!flagged("+", "--force", "--force-with-lease", "--mirror")) return;
  yield {
    kind: "history-rewrite",
    pattern: has("--force-with-lease") && !has("--force") ? "force-with-lease" : "force-push",
    summary: `Force-pushed ${what}, replacing its history${on}`,
  };
}

function* rewrites(git: GitCommand): Generator<Statement> {
  const [pattern, summary] = (git.ending === "ok" && rewriteOf(git)) || [];
  if (pattern && summary) yield { kind: "history-rewrite", pattern, summary };
}

function rewriteOf({ verb, has, operands, command }: GitCommand): [string, string] | undefined {
  const [first = ""] = operands;
  const line = quote(command.line);
  switch (verb) {
    case "commit":
      return has("--amend") ? ["amend", "Amended the last commit"] : undefined;
    case "rebase": {
      if (has("--abort", "--quit") || / is up to date\.$/m.test(command.step.output ?? "")) return undefined;
      const branch = /Successfully rebased and updated refs\/heads\/(\S+)\./.exec(
        command.step.output ?? "",
      )?.[1];
      return [
        "rebase",
        `Rebased ${oneLine(branch ?? "the branch", 60)}${first && ` onto ${oneLine(first, 60)}`}`,
      ];
    }
    case "reset": {
      const hasMode = has("--hard", "--soft", "--mixed", "--keep", "--merge");
      const isCommit = hasMode || /[~^]\d*$|@\{|^[0-9a-f]{7,40}$/.test(first);
      const moves = operands.length === 1 && isCommit && !/^(HEAD|@)$/.test(first);
      return moves ? ["reset", `Moved the branch to another commit with ${line}`] : undefined;
    }
    case "branch":
      return has("-D") ? ["branch-deleted", `Deleted a branch, merged or not, with ${line}`] : undefined;
    case "filter-branch":
    case "filter-repo":
      return ["filter", `Rewrote the history with ${line}`];
    case "reflog":
      return /^(expire|delete)$/.test(first) ? ["expire", `Erased reflog entries with ${line}`] : undefined;
    default:
      return undefined;
  }
}
