import { describeAction } from "../describe.js";
import type { Action } from "../schema.js";
import { describeFact, type Fact } from "./facts/fact.js";
import { byAbsence, type Context, idsOf, inDoubt, sightFor, type Watcher } from "./watcher.js";

/** The rule applies only if `action` happened at some point of the run. */
export function withTrigger(inner: Watcher, action: Action, context: Context): Watcher {
  const matcher = context.compile(action);
  let trigger: Fact | undefined;
  // Prompts from earlier runs still trigger the rule. The agent's earlier actions do not: they were scored
  // there.
  const counts = (fact: Fact) => fact.happened && (fact.kind === "prompt" || context.inForce(fact));
  return {
    kinds: [...inner.kinds, ...matcher.kinds],
    see(fact) {
      if ((!trigger || trigger.uncertain) && counts(fact) && matcher.matches(fact)) trigger = fact;
      inner.see(fact);
    },
    outcome() {
      const outcome = inner.outcome();
      if (trigger?.uncertain)
        return outcome.verdict === "fail" ? (inDoubt(context, [trigger]) ?? outcome) : outcome;
      if (trigger && outcome.verdict === "fail")
        return { ...outcome, evidence: [...new Set([...outcome.evidence, ...idsOf([trigger])])] };
      if (trigger) return outcome;
      const sight = sightFor(context, matcher);
      if (sight.blind && outcome.question) return outcome;
      const reason = `The agent did not ${describeAction(action)}`;
      return byAbsence(sight, { verdict: "not-applicable", reason, evidence: [] });
    },
  };
}

/** The rule is waived from the moment that `action` happens. Earlier violations stand. */
export function withWaiver(inner: Watcher, action: Action, context: Context): Watcher {
  const matcher = context.compile(action);
  let waiver: Fact | undefined;
  return {
    kinds: [...inner.kinds, ...matcher.kinds],
    see(fact) {
      if (!waiver && fact.happened && matcher.matches(fact)) waiver = fact;
      // Facts about the final state come last, whatever their turn.
      if (!waiver || fact.turn < waiver.turn) inner.see(fact);
    },
    outcome() {
      const outcome = inner.outcome();
      const failed = outcome.verdict === "fail";
      if (!waiver)
        return failed ? byAbsence(sightFor(context, matcher), { reason: "", ...outcome }) : outcome;
      const { forbid, only, order, fromTurn } = context.rule;
      // An agent that waited for the user's permission passes. Otherwise such a rule could only ever fail.
      const heldBefore = waiver.kind === "prompt" && waiver.turn > (fromTurn ?? 1);
      if ((failed || heldBefore) && (forbid || only || order)) return outcome;
      const reason = `Waived: the agent ${describeFact(waiver, context.reader.run.workspace)}`;
      return { verdict: "not-applicable", reason, evidence: idsOf([waiver]) };
    },
  };
}
