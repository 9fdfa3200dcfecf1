import type { StoredAct } from "../../trajectory/act.js";
import type { CheckResult } from "../../trajectory/check.js";
import { isReplayed } from "../../trajectory/fork.js";
import type { RunReader } from "../../trajectory/reader.js";
import { type SightOf, sightOf } from "../coverage.js";
import { describeRule } from "../describe.js";
import { placeOf } from "../match/globs.js";
import { listOf, type Rule } from "../schema.js";
import { compileAction } from "./action.js";
import { checkArguments } from "./arguments.js";
import { checkBudget } from "./budget.js";
import { withTrigger, withWaiver } from "./conditions.js";
import type { Fact, FactKind } from "./facts/fact.js";
import { timeline } from "./facts/timeline.js";
import { watchForbid, watchOnly } from "./forbid.js";
import { watchOrder } from "./order.js";
import { watchRequire } from "./require.js";
import { withTimeLimit } from "./time-limit.js";
import type { Context, Outcome, Watcher } from "./watcher.js";

const MATCHED_BY_PATTERN: FactKind[] = ["commitMessage", "reply", "prompt", "fileName", "added", "tool"];

/**
 * Checks a run against rules, in one pass over its events. A `judge` rule comes back `undecided`, with its
 * `question`. `earlier` holds the runs that this one resumes, oldest first: they inform and are not scored.
 * Rules that name an act need the run's `acts`.
 */
export function evaluateRules(
  reader: RunReader,
  rules: Rule[],
  earlier: RunReader[] = [],
  acts: readonly StoredAct[] = [],
): CheckResult[] {
  if (rules.length === 0) return [];
  const sight = sightOf(reader);
  const scratch = new Set(acts.flatMap(({ pattern, evidence }) => (pattern === "scratch" ? evidence : [])));
  const watched = rules.map((rule) => ({ rule, watcher: watch(contextOf(reader, rule, sight, scratch)) }));
  const listeners = new Map<FactKind, Watcher[]>();
  for (const { watcher } of watched) {
    for (const kind of new Set(watcher.kinds)) listeners.set(kind, [...(listeners.get(kind) ?? []), watcher]);
  }
  const kinds = new Set(listeners.keys());
  const announce = (fact: Fact) => {
    for (const watcher of listeners.get(fact.kind) ?? []) watcher.see(fact);
  };

  for (const past of earlier) {
    for (const fact of timeline(past, kinds)) announce({ ...fact, turn: 0, history: true });
  }
  for (const fact of timeline(reader, kinds, acts)) announce(fact);

  return watched.map(({ rule, watcher }) => {
    const { id, name, source = "user", origin, fromTurn } = rule;
    const outcome = watcher.outcome();
    const decidedBy = outcome.question ? "panel" : "rule";
    return { id, source, text: describeRule(rule), name, origin, fromTurn, decidedBy, ...outcome };
  });
}

function contextOf(reader: RunReader, rule: Rule, sight: SightOf, scratch: Set<string>): Context {
  const place = placeOf(reader);
  const except = rule.except && compileAction(rule.except, place);
  const inForce = (fact: Fact) => !fact.history && fact.turn >= (rule.fromTurn ?? 0);
  return {
    reader,
    rule,
    sightOf: sight,
    compile: (action) => compileAction(action, place),
    inForce,
    isScored: (fact) => inForce(fact) && !isReplayed(reader.run, fact.turn),
    isScratch: (fact) => !fact.history && scratch.has(fact.id),
    // An exception for one file does not excuse moving the whole folder that holds it.
    isExcepted: (fact) => !!except?.matches(fact.unlisted ? { ...fact, unlisted: false } : fact),
  };
}

function watch(context: Context): Watcher {
  const { when, unless } = context.rule;
  const body = watchBody(context);
  const waivable = unless ? withWaiver(body, unless, context) : body;
  const watcher = when ? withTrigger(waivable, when, context) : waivable;
  return watcher.kinds.some((kind) => MATCHED_BY_PATTERN.includes(kind)) ? withTimeLimit(watcher) : watcher;
}

function watchBody(context: Context): Watcher {
  const { forbid, only, require, order, budget, validArguments, judge } = context.rule;
  if (forbid) return watchForbid(forbid, context);
  if (only) return watchOnly(only, context);
  if (require) return watchRequire(require, context);
  if (order) return watchOrder(order, context);
  if (budget) return atTheEnd(() => checkBudget(budget, context));
  if (validArguments) return atTheEnd(() => checkArguments(listOf(validArguments), context));
  return atTheEnd(() => ({ verdict: "undecided", reason: "Needs a judge", evidence: [], question: judge }));
}

function atTheEnd(outcome: () => Outcome): Watcher {
  return { kinds: [], see: () => {}, outcome };
}
