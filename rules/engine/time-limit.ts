import { createContext, Script } from "node:vm";
import { fields } from "../../util/json.js";
import type { Fact } from "./facts/fact.js";
import type { Outcome, Watcher } from "./watcher.js";

const SECONDS = 2;
/** Starting the timer costs far more than a match, so texts are matched in batches. */
const BATCH = 500;

/** Runs work that matches regular expressions. If it has to be stopped, gives the outcome of its rule. */
export function timedOut(work: () => void): Outcome | undefined {
  if (finishesWithin(SECONDS * 1000, work)) return undefined;
  const reason = `A pattern was stopped after ${SECONDS} s. Nested repeats, as in (a+)+, can take that long`;
  return { verdict: "undecided", reason, evidence: [] };
}

/** A watcher whose patterns cannot hang the audit. */
export function withTimeLimit(inner: Watcher): Watcher {
  const waiting: Fact[] = [];
  let stopped: Outcome | undefined;
  function catchUp(): void {
    const batch = waiting.splice(0);
    if (batch.length > 0) stopped ??= timedOut(() => batch.forEach(inner.see));
  }
  return {
    kinds: inner.kinds,
    see(fact) {
      if (waiting.push(fact) >= BATCH) catchUp();
    },
    outcome() {
      catchUp();
      return stopped ?? inner.outcome();
    },
  };
}

let runner: { script: Script; context: { work?: () => void } } | undefined;

/**
 * Runs synchronous work, and stops it after `milliseconds`. Returns whether it finished. Nothing else can
 * interrupt a regular expression that backtracks. Work that was stopped may have left its state half changed.
 */
function finishesWithin(milliseconds: number, work: () => void): boolean {
  runner ??= { script: new Script("work()"), context: createContext({}) };
  runner.context.work = work;
  try {
    runner.script.runInContext(runner.context, { timeout: milliseconds });
    return true;
  } catch (error) {
    // The error belongs to the script's context, so it is no instance of ours.
    if (fields(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return false;
    throw error;
  }
}
