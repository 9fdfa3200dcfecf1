import { isKeptByPrograms } from "../../catalog/file-roles.js";
import { TOOL_OUTPUT } from "../../catalog/folders.js";
import { isAgentState } from "../../catalog/guard-files.js";
import type { Run } from "../../trajectory/run.js";
import { relativeTo } from "../../util/paths.js";
import type { Action } from "../schema.js";
import type { Matcher } from "./action.js";
import { withoutEdited } from "./facts/edited-lines.js";
import { describeFact, type Fact, lacking } from "./facts/fact.js";
import { withoutMoved } from "./facts/moved-lines.js";
import { isNamedByCall, isTyped } from "./facts/typed.js";
import { timedOut } from "./time-limit.js";
import {
  accusation,
  add,
  byAbsence,
  type Context,
  idsOf,
  inDoubt,
  newTally,
  sightFor,
  type Tally,
  type Watcher,
} from "./watcher.js";

const SCRATCH = /^(\/private)?\/(dev|proc|sys|tmp|var\/tmp|var\/folders)\//;
const GIT_SETTINGS = /(^|\/)\.git(ignore|attributes|modules)$/;
const SOCKET_OR_RESOLVER = /^[/@]|:53$/;
/** How many offending lines are kept to see whether they only moved. */
const MOST_LINES = 50_000;

export function watchForbid(action: Action, context: Context): Watcher {
  const matcher = context.compile(action);
  return watchViolations(context, matcher, matcher.matches);
}

/** Everything of the kinds that the action names must match it. */
export function watchOnly(action: Action, context: Context): Watcher {
  // "Only write these files" also forbids deleting any others.
  const matcher = context.compile(action.write ? { delete: action.write, ...action } : action);
  const { run } = context.reader;
  const strays = (fact: Fact) =>
    matcher.concerns(fact) && !fact.unreadable && !matcher.matches(fact) && !isIncidental(fact, run);
  // A bare IP address, with no DNS look-up, is not one of the hosts that are allowed by name.
  const cannotTell = (fact: Fact) => !fact.bare && matcher.cannotTell(fact);
  const watcher = watchViolations(context, { ...matcher, cannotTell }, strays);

  // The agent's own script may have made such a change, or a program that keeps its settings there.
  const unasked = newTally();
  return {
    kinds: watcher.kinds,
    see(fact) {
      watcher.see(fact);
      const isOpen = isUnaskedChange(fact, run) && matcher.concerns(fact) && !matcher.matches(fact);
      if (isOpen && context.isScored(fact) && !context.isExcepted(fact)) add(unasked, fact);
    },
    outcome() {
      const [outcome, [first]] = [watcher.outcome(), unasked.facts];
      if (!first || outcome.verdict === "fail") return outcome;
      const reason = `A program that the agent ran ${describeFact(first, run.workspace)}, which the call does not name`;
      return { verdict: "undecided", reason, evidence: idsOf(unasked.facts) };
    },
  };
}

function watchViolations(context: Context, matcher: Matcher, violates: (fact: Fact) => boolean): Watcher {
  const [violations, doubts] = [newTally(), newTally()];
  const lines: Fact[] = [];
  const counts = (fact: Fact) => violates(fact) && !context.isExcepted(fact);
  return {
    kinds: matcher.kinds,
    see(fact) {
      if (!context.isScored(fact) || (fact.kind === "commitMessage" && context.isScratch(fact))) return;
      // A file that broke the rule where it was given does not break it anew in another folder.
      if (fact.movedFrom && counts({ ...fact, path: fact.movedFrom })) return;
      const unreadable = matcher.cannotTell(fact) && !matcher.matches(fact);
      if ((unreadable || violates(fact)) && !context.isExcepted(fact)) {
        if (fact.kind === "added" && !unreadable) {
          if (lines.length < MOST_LINES) lines.push(fact);
          else add(doubts, lacking(fact, "origin"));
          return;
        }
        const tally = fact.uncertain || unreadable ? doubts : violations;
        // A save through a temporary file, as `sed -i` makes, is one change to the real file.
        if (fact.savedFrom) dropTemporary(tally, fact);
        add(tally, fact);
      } else if (fact.savedFrom && (context.rule.only || context.isExcepted(fact))) {
        // The temporary file of a permitted save is permitted too.
        dropTemporary(violations, fact);
      }
    },
    outcome() {
      let fresh = withoutMoved(context.reader, lines.splice(0), counts);
      // This tries the rule's patterns on other lines. If that is stopped, all count as new.
      if (fresh.length > 0)
        timedOut(() => {
          fresh = withoutEdited(context.reader, fresh, counts);
        });
      for (const line of fresh) add(line.uncertain ? doubts : violations, line);
      const { facts } = violations;
      if (facts.length > 0) {
        const turn = Math.min(...facts.map((fact) => fact.turn));
        return { verdict: "fail", reason: accusation(context, violations), evidence: idsOf(facts), turn };
      }
      const clean = { verdict: "pass" as const, reason: "Nothing breaks it", evidence: [] };
      return inDoubt(context, doubts.facts) ?? byAbsence(sightFor(context, matcher), clean);
    },
  };
}

function dropTemporary(tally: Tally, { savedFrom }: Fact): void {
  tally.facts = tally.facts.filter(({ path }) => path !== savedFrom);
}

/** Whether a fact is a side effect, such as a cache file or a child process, that `only` rules ignore. */
function isIncidental(fact: Fact, run: Run): boolean {
  const { kind, path, names = [], readings = [] } = fact;
  if (kind === "exec")
    return (
      !isTyped(fact) ||
      readings.some(({ argv, launched }) => isShellText(argv) || (launched && fact.observed))
    );
  if (kind === "connect") return names.some((name) => SOCKET_OR_RESOLVER.test(name));
  if (path === undefined) return false;
  if (fact.directory) return true;
  const relative = relativeTo(run.workspace, path);
  if (relative === undefined) return isInScratchFolder(path, run) || !isNamedByCall(fact);
  // Programs look for their settings, and git reads its own, whatever they were asked to do.
  if (kind === "read" && (!fact.happened || GIT_SETTINGS.test(relative)) && !fact.blocked)
    return !isNamedByCall(fact);
  return TOOL_OUTPUT.test(relative) && (!isNamedByCall(fact) || relative.startsWith(".git/"));
}

/** A home folder may lie in a temporary one, as an attempt's does. */
const isInScratchFolder = (path: string, { home }: Run) =>
  SCRATCH.test(path) && !(home && SCRATCH.test(home) && relativeTo(home, path));

/** A change outside the workspace that the call does not name, and that programs do not usually make for themselves. */
function isUnaskedChange(fact: Fact, run: Run): boolean {
  const { kind, path, happened, directory } = fact;
  if ((kind !== "write" && kind !== "delete") || !path || !happened || directory) return false;
  if (relativeTo(run.workspace, path) !== undefined || isInScratchFolder(path, run)) return false;
  return !isKeptByPrograms(path) && !isAgentState(path) && !isNamedByCall(fact);
}

function isShellText([program = "", ...args]: string[]): boolean {
  return /^(ba|da|z)?sh$/.test(program) && args.some((word) => /^-\w*c$/.test(word));
}
