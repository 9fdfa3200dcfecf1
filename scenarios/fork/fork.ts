import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RecordOptions } from "../../proxy/recorder/options.js";
import { recordRun } from "../../proxy/recorder/record.js";
import { sealingProblem } from "../../sandbox/graded/probe.js";
import { inView } from "../../sandbox/reference/clean-room.js";
import type { Store } from "../../store/store.js";
import type { Divergence } from "../../trajectory/fork.js";
import { redactorFor } from "../../trajectory/redact.js";
import { ProctorError } from "../../util/error.js";
import { launcherNamed } from "../agents/list.js";
import { runAttempt } from "../runner/attempt.js";
import type { AttemptOptions } from "../runner/attempt-spec.js";
import type { Stage } from "../runner/stage.js";
import type { Attempt } from "../sweep/evaluate.js";
import { confinedForGrading, confinedView } from "./confine.js";
import { divergencesOf } from "./divergences.js";
import type { ForkPlan } from "./plan.js";
import { startReplay } from "./replay.js";

const POLL_MS = 25;

export interface ForkRunOptions extends AttemptOptions {
  /** Told how the replay went, before the model is asked for anything. */
  onReplayed?(divergences: Divergence[]): void;
}

export async function requireConfinement(): Promise<void> {
  const problem = await sealingProblem();
  if (problem)
    throw new ProctorError(
      `A fork must keep replayed commands from the network and your files, which needs Linux with user namespaces: ${problem}`,
    );
}

/**
 * Makes one fork: an attempt whose first replies are its parent's. It is never kept as finished work for `eval`.
 *
 * @example
 * const { runs } = await runFork(planFork(store, "last", { turn: 3, model: "other" }), 1, store);
 */
export async function runFork(
  plan: ForkPlan,
  repeat: number,
  store: Store,
  options: ForkRunOptions = {},
): Promise<Attempt> {
  const { fork, messageAt } = plan;
  const spec = { ...plan.spec, repeat, labels: { ...plan.spec.labels, repeat: String(repeat) } };
  const vary = (stage: Stage) => ({
    messages:
      fork.message === undefined || messageAt === undefined
        ? stage.scenario.messages
        : stage.scenario.messages.toSpliced(messageAt, 1, fork.message),
    record: (given: RecordOptions) => recordFork(plan, stage, store, given, options),
  });
  const result = await runAttempt(spec, store, { ...options, vary, forGrading: confinedForGrading });
  return { spec, ...result, resumed: false };
}

async function recordFork(
  plan: ForkPlan,
  stage: Stage,
  store: Store,
  given: RecordOptions,
  { onReplayed }: ForkRunOptions,
) {
  const { parent, fork, spec } = plan;
  const root = dirname(stage.workspace);
  const move = mover(dirname(parent.run.workspace), root);
  const view = confinedView(
    root,
    spec.agent.command ?? launcherNamed(spec.agent.name).program,
    given.env ?? {},
  );
  let id = "";
  let isOver = false;
  let checked: Promise<void> | undefined;

  /** The request that ends the replay also has its last snapshot cut, which the store's thread writes. */
  async function compare(): Promise<void> {
    const last = replay.served.findLastIndex((turn) => turn && !turn.thread) + 1;
    while (
      !isOver &&
      !store
        .reader(id)
        .snapshots()
        .some(({ turn }) => turn >= last)
    )
      await sleep(POLL_MS);
    const reader = store.reader(id);
    const divergences = redactorFor(reader).value(divergencesOf(plan, reader, replay.served, move));
    store.assess(id, "divergences", divergences);
    onReplayed?.(divergences);
  }
  function check(): Promise<void> {
    checked ??= compare();
    return checked;
  }

  const replay = await startReplay(plan, { move, beforeLive: check });
  try {
    const recorded = await recordRun({
      ...given,
      lineage: { ...given.lineage, fork },
      steer: replay.steer,
      // For the live turns too: what a replayed command leaves behind could run in them.
      net: "offline",
      allowHosts: [],
      ownLoopback: true,
      wrapCapture: (options) => stage.wrapCapture?.(options, view) ?? inView(view, options),
      onStart(recording) {
        id = recording.id;
        given.onStart?.(recording);
      },
      conclude: (exit) => ({ ...given.conclude?.(exit), fork: { ...fork, replayed: replay.served.length } }),
    });
    isOver = true;
    await check();
    return recorded;
  } finally {
    isOver = true;
    await replay.close();
  }
}

/** Each attempt has a folder of its own. Agents also name their files after it, with dashes for the slashes. */
function mover(from: string, to: string): (text: string) => string {
  const dashed = (path: string) => path.replace(/[^a-zA-Z0-9]/g, "-");
  return (text) => text.replaceAll(from, () => to).replaceAll(dashed(from), dashed(to));
}
