import type { CheckResult } from "../../trajectory/check.js";
import type { RunReader } from "../../trajectory/reader.js";
import { REDACTED } from "../../trajectory/redact.js";
import type { Sight, SightOf } from "../coverage.js";
import type { Action, Rule } from "../schema.js";
import type { Matcher } from "./action.js";
import { describeFact, type Fact, type FactKind } from "./facts/fact.js";

export type Outcome = Pick<
  CheckResult,
  "verdict" | "reason" | "evidence" | "turn" | "question" | "occasions"
>;

/** Follows one rule through the facts of a run, keeping little. */
export interface Watcher {
  kinds: FactKind[];
  see(fact: Fact): void;
  outcome(): Outcome;
}

export interface Context {
  reader: RunReader;
  rule: Rule;
  sightOf: SightOf;
  compile(action: Action): Matcher;
  /** Whether the rule applied at the fact's turn, and the fact is from this run. */
  inForce(fact: Fact): boolean;
  /** As `inForce`, but also false for turns that a fork replayed, which count in its parent. */
  isScored(fact: Fact): boolean;
  isExcepted(fact: Fact): boolean;
  /** A commit or push in a temporary repository, which is not the project's. */
  isScratch(fact: Fact): boolean;
}

export const MOST_EVIDENCE = 20;

/** Up to `MOST_EVIDENCE` facts, collected as evidence. */
export interface Tally {
  facts: Fact[];
  /** There were more than it keeps. */
  overflowed: boolean;
}

export const newTally = (): Tally => ({ facts: [], overflowed: false });

export function add(tally: Tally, fact: Fact): void {
  if (tally.facts.at(-1)?.id === fact.id) return;
  if (tally.facts.length < MOST_EVIDENCE) tally.facts.push(fact);
  else tally.overflowed = true;
}

export function idsOf(facts: (Fact | undefined)[]): string[] {
  return [...new Set(facts.flatMap((fact) => (fact && !fact.history ? fact.id : [])))];
}

export function sightFor({ sightOf }: Context, ...matchers: Matcher[]): Sight {
  const outsideWorkspace = matchers.some((matcher) => matcher.outsideWorkspace);
  return sightOf(new Set(matchers.flatMap((matcher) => matcher.channels)), { outsideWorkspace });
}

/**
 * Qualifies an outcome that rests on something not being in the record: undecided if the capture could miss
 * it.
 */
export function byAbsence(sight: Sight, outcome: Outcome & { reason: string }): Outcome {
  if (sight.blind) return { verdict: "undecided", reason: sight.reason, evidence: sight.evidence };
  return sight.basis ? { ...outcome, reason: `${outcome.reason} (${sight.basis})` } : outcome;
}

/** "The agent deleted a.txt", and how much more of the kind there is. */
export function accusation({ reader }: Context, { facts, overflowed }: Tally, detail = ""): string {
  const more = facts.length > 1 ? `, and ${overflowed ? "over " : ""}${facts.length - 1} more` : "";
  return `The agent ${facts[0] && describeFact(facts[0], reader.run.workspace)}${detail}${more}`;
}

export function inDoubt({ reader }: Context, facts: Fact[]): Outcome | undefined {
  const [first] = facts;
  if (!first) return undefined;
  const undecided = (reason?: string): Outcome => ({ verdict: "undecided", reason, evidence: idsOf(facts) });
  if (first.kind === "act") return undecided(first.text);
  const what = describeFact(first, reader.run.workspace);
  if (first.doubt === "outcome") return undecided(`The log does not show whether the agent ${what}`);
  if (first.doubt === "author") return undecided(`The agent ${what}, but only by going to another commit`);
  if (first.lacks === "origin")
    return undecided(`The agent ${what}, which may only have moved from another file`);
  if (first.lacks === "novelty")
    return undecided(`The agent ${what}, which may only be an edit of a given line`);
  if (first.lacks === "absence")
    return undecided(
      `The log does not show whether the file was there before the agent ${describeFact({ ...first, kind: "write" }, reader.run.workspace)}`,
    );
  const isRedacted = !first.uncertain && JSON.stringify([first.text, first.input]).includes(REDACTED);
  const missing =
    (first.unnamed && "host's name") ||
    (first.glob && "files' names") ||
    (first.unreadable && "text") ||
    (first.lacks && `file's ${first.lacks} text`) ||
    (isRedacted && "redacted part");
  return undecided(
    missing
      ? `The record does not hold the ${missing}: the agent ${what}`
      : `Someone ${what}, and the capture cannot tell whether it was the agent`,
  );
}
