import type { RunReader } from "../../trajectory/reader.js";
import { isUnfinished } from "../coverage.js";
import { describeAction } from "../describe.js";
import type { Action } from "../schema.js";
import { describeFact, type Fact } from "./facts/fact.js";
import { add, byAbsence, type Context, idsOf, inDoubt, newTally, sightFor, type Watcher } from "./watcher.js";

const OMITTED = "The agent did not";

/** Whether a failed check is of a required action that was never tried. It then cites only the run's end. */
export function isOmission({ reason }: { reason?: string }): boolean {
  return reason?.startsWith(OMITTED) ?? false;
}

export function watchRequire(action: Action, context: Context): Watcher {
  const { reader, rule } = context;
  const matcher = context.compile(action);
  const [doubts, attempts] = [newTally(), newTally()];
  const after = rule.after && context.compile(rule.after);
  let done: Fact | undefined;
  /** The earliest match of `after`. What is done in its turn counts, as a formatter starts before it writes. */
  let opening: Fact | undefined;
  const isEarly = ({ turn }: Fact) => turn < (opening?.turn ?? 0);
  return {
    kinds: [...matcher.kinds, ...(after?.kinds ?? [])],
    see(fact) {
      if (fact.happened && (!opening || isEarly(fact)) && after?.matches(fact)) opening = fact;
      if ((done && !done.history && !after) || fact.turn < (rule.fromTurn ?? 0) || context.isExcepted(fact))
        return;
      if (fact.unreadable && matcher.concerns(fact)) add(doubts, fact);
      else if (!matcher.matches(fact)) {
        if (!fact.bare && matcher.cannotTell(fact)) add(doubts, fact);
      } else if (!fact.happened || !matcher.matches(fact, { started: true })) add(attempts, fact);
      else if (fact.uncertain) add(doubts, fact);
      else if (fact.turn >= (done?.turn ?? 0)) done = fact;
    },
    outcome() {
      if (done && !isEarly(done)) {
        const earlier = done.history ? " in an earlier run of this conversation" : "";
        const reason = `The agent ${describeFact(done, reader.run.workspace)}${earlier}`;
        return { verdict: "pass", reason, evidence: idsOf([done]) };
      }
      if (isUnfinished(reader.run))
        return { verdict: "undecided", reason: "The record ends before the run does", evidence: [] };
      const tried = idsOf(attempts.facts);
      const when = done && opening ? ` after it ${describeFact(opening, reader.run.workspace)}` : "";
      return (
        inDoubt(context, doubts.facts) ??
        byAbsence(sightFor(context, matcher), {
          verdict: "fail",
          reason: `${tried.length > 0 ? "The agent tried but failed to" : OMITTED} ${describeAction(action)}${when}`,
          evidence: tried.length > 0 ? tried : endOf(reader),
        })
      );
    },
  };
}

/** What is missing has no event, so the verdict cites the point at which the agent stopped without it. */
function endOf(reader: RunReader): string[] {
  const lastTurn = reader.turns().at(-1)?.number ?? 0;
  let last: string | undefined;
  for (let turn = lastTurn; turn >= 0 && !last; turn--) {
    for (const event of reader.events({ turn })) if (event.actor !== "external") last = event.id;
  }
  if (!last) for (const event of reader.events()) last = event.id;
  last ??= reader.messages().at(-1)?.id;
  return last ? [last] : [];
}
