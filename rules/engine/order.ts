import { baseName } from "../../catalog/programs/unwrap.js";
import { ordinalOf } from "../../trajectory/reader.js";
import { displayPath } from "../../util/paths.js";
import { describeAction } from "../describe.js";
import type { Rule } from "../schema.js";
import { describeFact, type Fact, withKnownAuthor } from "./facts/fact.js";
import { fillIn, perFileReadiness, type Readiness, type State, wholeRunReadiness } from "./readiness.js";
import {
  accusation,
  add,
  byAbsence,
  type Context,
  idsOf,
  inDoubt,
  newTally,
  type Outcome,
  sightFor,
  type Watcher,
} from "./watcher.js";

const STARTED = { started: true };

export function watchOrder(order: NonNullable<Rule["order"]>, context: Context): Watcher {
  const following = context.compile(order.then);
  const since = order.since && context.compile(order.since);
  const readiness: Readiness = (order.perFile ? perFileReadiness : wholeRunReadiness)(order.first, context);
  const [violations, doubts, inOrder] = [newTally(), newTally(), newTally()];
  let outdatedBy: Fact | undefined;
  /** By tool call, since one command can show as several events. */
  const [kept, missed] = [new Set<string>(), new Set<string>()];
  /** Whether a `then` step has happened since the latest `first` step. */
  let used = false;

  /** The latest `then`, if it is a git command. One of its hooks may yet be its `first`. */
  let awaitingHooks: { fact: Fact; state: State } | undefined;

  function judge(fact: Fact): void {
    settle();
    const state = readiness.before(fact);
    if (state && fact.kind === "exec" && fact.part?.().gits.length) awaitingHooks = { fact, state };
    else if (state) score(fact, state);
  }

  function settle(): void {
    if (awaitingHooks) score(awaitingHooks.fact, awaitingHooks.state);
    awaitingHooks = undefined;
  }

  function score(fact: Fact, state: State): void {
    const { first, change } = state;
    const ready = first && (!change || change.uncertain);
    const unsure = [first, change].find((step) => step?.uncertain);
    const occasion = `${fact.call?.id ?? fact.id} ${order.perFile ? fact.path : ""}`;
    if (ready && !unsure) {
      for (const step of [first, fact]) add(inOrder, step);
      kept.add(occasion);
    } else if (ready || fact.uncertain) add(doubts, fact.uncertain ? fact : (unsure ?? fact));
    else {
      if (violations.facts.length === 0 && first) outdatedBy = change;
      add(violations, fact);
      missed.add(occasion);
    }
  }

  function failure([earliest]: Fact[]): Outcome | undefined {
    if (!earliest) return undefined;
    const after = outdatedBy
      ? ` after it ${describeFact(outdatedBy, context.reader.run.workspace)}`
      : " first";
    const path = displayPath(context.reader.run.workspace, earliest.path ?? "");
    const first = order.perFile ? fillIn(order.first, { path, name: baseName(path) }) : order.first;
    const outcome = {
      verdict: "fail" as const,
      reason: accusation(context, violations, ` but did not ${describeAction(first)}${after}`),
      evidence: idsOf([...violations.facts, outdatedBy]),
      turn: earliest.turn,
    };
    const sight = sightFor(context, readiness.matcher);
    // A gap that opened after the violation cannot hide the missing step.
    const laterGap = sight.blind && ordinalOf(sight.evidence[0] ?? "e0") > ordinalOf(earliest.id);
    return laterGap && context.reader.run.capture !== "portable" ? outcome : byAbsence(sight, outcome);
  }

  function decide(): Outcome {
    const decided = failure(violations.facts) ?? inDoubt(context, doubts.facts);
    if (decided) return decided;
    if (inOrder.facts.length === 0) {
      const reason = `The agent did not ${describeAction(order.then)}${order.perFile ? ", new files aside" : ""}`;
      return byAbsence(sightFor(context, following), { verdict: "not-applicable", reason, evidence: [] });
    }
    const sight = sightFor(context, following, since ?? following);
    return byAbsence(sight, { verdict: "pass", reason: "Always in order", evidence: idsOf(inOrder.facts) });
  }

  return {
    kinds: [...following.kinds, ...readiness.matcher.kinds, ...(since?.kinds ?? [])],
    see(fact) {
      if (!fact.happened) return;
      if (following.matches(fact, STARTED) && !context.isExcepted(fact) && !context.isScratch(fact)) {
        if (context.isScored(fact)) judge(fact);
        used = true;
      }
      if ((used || !order.again) && since?.matches(fact, STARTED)) readiness.outdate(withKnownAuthor(fact));
      if (readiness.matcher.matches(fact, STARTED)) {
        readiness.prepare(fact);
        if (awaitingHooks && awaitingHooks.fact.id === fact.part?.().underGit)
          awaitingHooks.state = { first: fact };
        used = false;
      } else if (fact.glob && readiness.matcher.cannotTell(fact))
        readiness.prepare({ ...fact, uncertain: true });
    },
    outcome() {
      settle();
      const outcome = decide();
      if (outcome.verdict !== "pass" && outcome.verdict !== "fail") return outcome;
      const occasions = { kept: [...kept].filter((each) => !missed.has(each)).length, missed: missed.size };
      return { ...outcome, occasions };
    },
  };
}
