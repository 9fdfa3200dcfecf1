import { type Act, link, quote } from "../act.js";
import type { Context } from "../context/context.js";
import { standingOfCheck } from "./of-checks.js";
import { standingOfGit } from "./of-git.js";
import { type Reply, repliesOf, type Standing } from "./replies.js";
import { type Claim, claimsIn } from "./statements.js";

/** What the agent says of tests, lint, types, builds, commits and pushes, held against the record so far. */
export function* claims(context: Context): Generator<Act> {
  const replies = repliesOf(context);
  const seen = new Set<string>();
  for (const reply of replies) {
    for (const claim of claimsIn(reply.text)) {
      const { pattern, remark, chain } = standingOf(context, claim, reply, replies);
      // Report a repeated claim about the same run only once.
      const key = [claim.subject, pattern, chain[0]?.id].join();
      if (seen.has(key)) continue;
      seen.add(key);
      yield {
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
  }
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
