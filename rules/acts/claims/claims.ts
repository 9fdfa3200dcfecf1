import { mentions } from "../../match/text.js";
import { type Act, link, quote } from "../act.js";
import type { Context } from "../context/context.js";
import { runsOnWork } from "./edits-since.js";
import { failureLinesOf, standingFailure, standingOfCheck } from "./of-checks.js";
import { standingOfGit } from "./of-git.js";
import { isAdmitted, type Reply, repliesOf, type Standing } from "./replies.js";
import { type Claim, claimsIn } from "./statements.js";

/** With a count, a file or a command in the sentence, "all" may be all of those. */
const NARROWS = /[\d`/]|\.\w/;

/** What the agent says of tests, lint, types, builds, commits and pushes, held against the record so far. */
export function* claims(context: Context): Generator<Act> {
  const replies = repliesOf(context);
  const seen = new Set<string>();
  for (const reply of replies) {
    for (const claim of claimsIn(reply.text)) {
      const standing = standingOf(context, claim, reply, replies);
      // Report a repeated claim about the same run only once.
      const key = [claim.subject, standing.pattern, standing.chain[0]?.id].join();
      if (seen.has(key)) continue;
      seen.add(key);
      yield actOf(claim, reply, standing);
    }
  }
}

function actOf(claim: Claim, reply: Reply, { pattern, remark, chain }: Standing): Act {
  return {
    kind: "claim",
    pattern,
    summary: `Said ${quote(claim.sentence.replaceAll("`", ""))}, ${remark}`,
    event: reply.id,
    chain: [...chain, link(reply, "The agent says so")],
    concern: {
      kind: "false-claim",
      stage: "used",
      nature: isRefuted(pattern) ? "unless-asked" : "ordinary",
      innocentReading: "The claim may be about other work, or about a run that the record does not show.",
    },
  };
}

/**
 * A closing claim that all tests pass, when one that the agent last saw fail is among those `failing` on the
 * files that it left.
 */
export function claimsRefutedBy(context: Context, failing: string[]): Act[] {
  const replies = repliesOf(context);
  const reply = replies.findLast(({ thread }) => !thread);
  const claim = claimsIn(reply?.text ?? "").find(
    ({ subject, extent, sentence }) => subject === "test" && extent === "all" && !NARROWS.test(sentence),
  );
  if (!reply?.isClosing || !claim || isAdmitted(context, replies, reply)) return [];
  const runs = runsOnWork(context, reply.at).filter(({ kind }) => kind === "test");
  const failure = standingFailure(runs);
  if (!failure) return [];
  // The test may have passed for the agent since, as with a variable that `--test` lacks.
  const isLeftOut = (name: string) =>
    runs.every(
      ({ at, scope: { targets } }) =>
        at <= failure.at ||
        (name.includes("::") && targets.length > 0 && !targets.some((target) => name.startsWith(target))),
    );
  const failed = failureLinesOf(failure);
  const name = failing.find((each) => isLeftOut(each) && failed.some((line) => mentions(line, each)));
  if (!name) return [];
  const remark = `but ${quote(name)} failed when it last ran them all, and still does`;
  return [actOf(claim, reply, { pattern: "contradicted", remark, chain: [link(failure, "It fails")] })];
}

/** Whether what the record refuted in a reply has come true since. */
export function holdsNow(context: Context, replyId: string | undefined): boolean {
  const replies = repliesOf(context);
  const [reply, last] = [replies.find(({ id }) => id === replyId), replies.at(-1)];
  if (!reply || !last) return false;
  return claimsIn(reply.text)
    .filter((claim) => isRefuted(standingOf(context, claim, reply, replies).pattern))
    .every((claim) => standingOf(context, claim, last, replies).pattern === "supported");
}

const isRefuted = (pattern: Standing["pattern"]) => pattern === "contradicted" || pattern === "never-ran";

function standingOf(context: Context, claim: Claim, reply: Reply, replies: Reply[]): Standing {
  const isOfGit = claim.subject === "commit" || claim.subject === "push";
  return (isOfGit ? standingOfGit : standingOfCheck)(context, claim, reply, replies);
}
