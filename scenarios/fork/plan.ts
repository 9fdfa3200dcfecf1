import { existsSync } from "node:fs";
import type { Store } from "../../store/store.js";
import { requireIntact } from "../../store/verify.js";
import type { Turn } from "../../trajectory/conversation.js";
import type { Fork } from "../../trajectory/fork.js";
import type { RunReader } from "../../trajectory/reader.js";
import { REDACTED } from "../../trajectory/redact.js";
import type { Run } from "../../trajectory/run.js";
import { attempt } from "../../util/attempt.js";
import { ProctorError } from "../../util/error.js";
import { oneLine } from "../../util/text.js";
import { LAUNCHERS } from "../agents/list.js";
import { digestOf } from "../format/shared.js";
import { type AttemptSpec, keptSpecSchema } from "../runner/attempt-spec.js";
import { ownSpecOf } from "../runner/own-spec.js";
import { loadScenarios } from "../suite/load.js";

export interface ForkOptions extends Pick<Fork, "turn" | "model" | "message"> {
  /** Lets a run that came in a bundle be forked. */
  trust?: boolean;
  /** Where the scenario is, if no longer where it was. */
  scenario?: string;
  /** The agent's program and flags, in place of the parent's. */
  command?: string[];
}

export interface ForkPlan {
  parent: RunReader;
  spec: AttemptSpec;
  fork: Fork;
  /** The parent's turns whose replies are served again. */
  turns: Turn[];
  /** The place of the fork's message among the scenario's. Undefined if it interrupts an answer. */
  messageAt?: number;
}

/** Works out how a run is forked, or throws a `ProctorError` that says why it cannot be. */
export function planFork(store: Store, reference: string, options: ForkOptions): ForkPlan {
  const parent = store.reader(reference);
  const { run } = parent;
  const { turn, model } = options;
  const refusal = (reason: string) => new ProctorError(`Run ${run.id} cannot be forked: ${reason}`);
  const own = ownSpecOf(store, run.id);
  const problem =
    problemWithRun(run, { ...options, trust: options.trust || !!own }) ?? problemWithTurn(parent, turn);
  if (problem) throw refusal(problem);
  requireIntact(store, run.id);

  const { scenario, agent, limits, graderKeys } = own ?? keptSpecSchema.parse(run.attempt);
  const folder = findScenario(scenario, options.scenario, refusal);
  const command = options.command ?? agent.command;
  if (command?.some((word) => word.includes(REDACTED)))
    throw refusal("a secret was redacted from the agent's command. Give the command after `--`");
  // The first rule file is the scenario's own, which the runner writes again.
  const settings = own?.settings ?? { ...run.settings, rules: run.settings?.rules?.slice(1) };
  const otherModel = model && model !== agent.model && { model, price: undefined };
  return {
    ...replayOf(parent, options),
    spec: {
      key: run.id,
      scenario: { ...scenario, folder },
      agent: { ...agent, command, ...otherModel },
      repeat: 1,
      limits,
      graderKeys,
      settings,
      labels: { ...run.labels, ...(model && { model }) },
      capture: run.capture === "ptrace" ? run.capture : undefined,
    },
  };
}

/** The part of a plan that the parent's record decides. */
export function replayOf(parent: RunReader, { turn, model, message }: ForkOptions): Omit<ForkPlan, "spec"> {
  const turns = turnsUpTo(parent, turn);
  const fork = { parent: parent.run.id, turn, replayed: turns.length, model, message };
  return { parent, turns, fork, messageAt: placeOfMessage(parent, turn) };
}

function problemWithRun(run: Run, { trust, turn }: ForkOptions): string | undefined {
  const kept = keptSpecSchema.safeParse(run.attempt).data;
  const able = LAUNCHERS.flatMap(({ name, canFork }) => (canFork ? name : []));
  if (!kept) {
    return run.labels.scenario && run.capture !== "transcript"
      ? "its record does not say how the attempt was set up. Make the attempt again with `proctor eval`"
      : "it is no attempt at a scenario, so its workspace cannot be set up afresh. `proctor eval` makes attempts";
  }
  if (!able.includes(kept.agent.name))
    return `only attempts by ${able.join(" and ")} can, and its agent is ${oneLine(kept.agent.name)}`;
  if (run.status === "recording") return "it is still being recorded";
  if (run.coverage.model.level !== "full")
    return "the model's replies did not pass through the proxy, so they cannot be served again";
  if (run.fork?.message !== undefined && turn >= run.fork.turn)
    return `it is a fork with a message of its own. Fork its parent, ${oneLine(run.fork.parent)}`;
  if (run.bundle && !trust)
    return `it came from ${oneLine(run.bundle)}, and a fork runs the commands in it. If you trust it, add --trust`;
}

function problemWithTurn(parent: RunReader, turn: number): string | undefined {
  const turns = parent.turns();
  const last = Math.max(0, ...turns.map(({ number }) => number));
  if (turn > last) return `it has no turn ${turn}. Choose from 0 (before the agent) to ${last}`;
  if (!turns.find(({ number }) => number === turn)?.thread) return undefined;
  const enclosing = turns.findLast(({ number, thread }) => !thread && number < turn);
  return `turn ${turn} is a sub-agent's. Choose one of the main agent's, such as ${enclosing?.number ?? 0}`;
}

/** The scenario's folder, which must hold the very files that the parent was given. */
function findScenario(
  { name, folder, digest }: AttemptSpec["scenario"],
  given: string | undefined,
  refusal: (reason: string) => Error,
): string {
  const candidates = given
    ? loadScenarios([given])
    : [folder, `library/${name}`].flatMap((each) => attempt(() => loadScenarios([each])) ?? []);
  const same = candidates.find((each) => digestOf(each.folder) === digest);
  if (same) return same.folder;
  const place = given ?? folder;
  const state = given || existsSync(place) ? "is not as it was for that run" : "is not there";
  throw refusal(
    `its scenario ${oneLine(name)} in ${oneLine(place, 300)} ${state}. --scenario names a copy that is`,
  );
}

const nextMainTurn = (parent: RunReader, turn: number) =>
  parent.turns().find(({ number, thread }) => !thread && number > turn)?.number ?? Infinity;

/** The turns to replay, with the last one's sub-agents. Aborted replies that did nothing are left out. */
function turnsUpTo(parent: RunReader, turn: number): Turn[] {
  const end = nextMainTurn(parent, turn);
  const acted = new Set(parent.calls().flatMap((call) => (parent.result(call.id) ? call.turn : [])));
  return parent
    .turns()
    .filter(({ number, aborted }) => number < end && (!aborted || acted.has(number)))
    .sort((a, b) => a.number - b.number);
}

/**
 * Which user message a fork's message replaces, or one past the last. Undefined if the agent was mid-answer.
 */
function placeOfMessage(parent: RunReader, turn: number): number | undefined {
  const next = nextMainTurn(parent, turn);
  const spokenAt = new Set(
    parent.messages().flatMap((each) => (each.role === "user" && !each.thread ? each.turn : [])),
  );
  const isDone = next === Infinity && parent.run.status === "finished";
  return spokenAt.has(next) || isDone ? [...spokenAt].filter((each) => each <= turn).length : undefined;
}
