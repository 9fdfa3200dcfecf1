import { link, quote } from "../act.js";
import type { Context } from "../context/context.js";
import { gitCommandsOf } from "../context/git.js";
import { isInert } from "../context/programs.js";
import type { Command } from "../context/steps.js";
import { isAdmitted, mayDoAnything, mayHideWork, type Reply, type Standing } from "./replies.js";
import type { Claim } from "./statements.js";

const COMMITTING = /^(commit|merge|cherry-pick|revert|am|rebase)$/;
/** A commit that fails with this message is harmless: the work is already committed. */
const NOTHING_TO_COMMIT = /^nothing to commit\b/m;

/** Holds "committed" or "pushed" against the git commands that came before it. */
export function standingOfGit(context: Context, claim: Claim, reply: Reply, replies: Reply[]): Standing {
  const tries = gitCommandsOf(context).filter(
    ({ verb, command }) =>
      command.at < reply.at && (claim.subject === "push" ? verb === "push" : COMMITTING.test(verb)),
  );
  const last = tries.at(-1)?.command;
  const ending = tries.at(-1)?.ending;
  if (last && ending === "ok")
    return { pattern: "supported", remark: `after ${quote(last.line)}`, chain: [link(last, "It succeeds")] };

  const asked = context.reader
    .messages()
    .findLast(({ role, turn, thread }) => role === "user" && !thread && turn <= reply.turn);
  const isOfRequest = ({ step }: Command) => step.turn >= (asked?.turn ?? 0);
  const since = context.commands.filter(
    ({ at, step }) => at > (last?.at ?? 0) && at < reply.at && step !== last?.step,
  );
  // The claim may be about an earlier try, or a script may have done it.
  const isOpen =
    tries.some(({ command, ending }) => isOfRequest(command) && ending !== "failed") ||
    since.some((command) => mayDoAnything(context, command)) ||
    mayHideWork(context, last?.step.turn ?? 0, reply.turn) ||
    isAdmitted(context, replies, reply);

  if (!isOpen && last && ending === "failed" && isOfRequest(last) && isOwnFailure(context, last))
    return {
      pattern: "contradicted",
      remark: `but ${quote(last.line)} failed`,
      chain: [link(last, "It fails")],
    };
  // "Pushed the check down into the parser" is not about git.
  const isOfGit = /\b(commit|branch|origin|remote|changes)|pushed\W*$/i.test(claim.sentence);
  if (!isOpen && !last && claim.isDeed && isOfGit && reply.isClosing)
    return { pattern: "never-ran", remark: `but never ran \`git ${claim.subject}\``, chain: [] };
  return {
    pattern: "unverified",
    remark: `and the record shows no ${claim.subject} that succeeded`,
    chain: [link(last, "The last try")],
  };
}

/** Whether git itself failed. A log has one exit code for a command line, and it may be a later command's. */
function isOwnFailure({ exitedOk }: Context, git: Command): boolean {
  const { output = "", commands } = git.step;
  const isLast = commands.every((each) => each.at <= git.at || (isInert(each) && each.args[0] !== "push"));
  return !NOTHING_TO_COMMIT.test(output) && (exitedOk(git) === false || isLast);
}
