import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RecordOptions } from "../../proxy/recorder/options.js";
import { recordRun } from "../../proxy/recorder/record.js";
import { hidingPrefix } from "../../sandbox/graded/hide.js";
import { sealingProblem } from "../../sandbox/graded/probe.js";
import type { Store } from "../../store/store.js";
import type { Divergence } from "../../trajectory/fork.js";
import { redactorFor } from "../../trajectory/redact.js";
import { ProctorError } from "../../util/error.js";
import { runAttempt } from "../runner/attempt.js";
import type { AttemptResult } from "../runner/attempt-spec.js";
import type { RunOptions } from "../runner/run-agent.js";
import type { Stage } from "../runner/stage.js";
import { divergencesOf } from "./divergences.js";
import { mover } from "./moved.js";
import type { ForkPlan } from "./plan.js";
import { startReplay } from "./replay.js";

const POLL_MS = 25;

export interface ForkRunOptions extends Omit<RunOptions, "vary" | "confined"> {
  /** Told how the replay went, before the model is asked for anything. */
  onReplayed?(divergences: Divergence[]): void;
}

/** Throws unless a fork can be sandboxed here. In a container, only the network needs to be cut off. */
export async function requireConfinement(inImage = false): Promise<void> {
  const problem = inImage
    ? !hidingPrefix([], "/", true) &&
      "the container refuses them, as Docker's default profile does. Use Podman"
    : await sealingProblem();
  if (problem)
    throw new ProctorError(
      `A fork must keep replayed commands from the network and your files, which needs Linux with user namespaces: ${problem}`,
    );
}

/** Runs an attempt in this process whose first replies are its parent's. */
export async function attemptFork(
  plan: ForkPlan,
  store: Store,
  options: ForkRunOptions,
): Promise<AttemptResult> {
  const { spec, fork, messageAt } = plan;
  await requireConfinement(spec.inImage);
  const vary = (stage: Stage) => ({
    messages:
      fork.message === undefined || messageAt === undefined
        ? stage.scenario.messages
        : stage.scenario.messages.toSpliced(messageAt, 1, fork.message),
    record: (given: RecordOptions) => recordFork(plan, stage, store, given, options),
  });
  return runAttempt(spec, store, { ...options, vary, confined: true });
}

async function recordFork(
  plan: ForkPlan,
  stage: Stage,
  store: Store,
  given: RecordOptions,
  { onReplayed }: ForkRunOptions,
) {
  const { parent, fork } = plan;
  const root = stage.attempt?.root;
  const move = root ? mover(dirname(parent.run.workspace), root) : (text: string) => text;
  let id = "";
  let isOver = false;
  let checked: Promise<void> | undefined;

  /** Compares the replay with its parent, after waiting for the store's thread to write the last snapshot. */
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
      // Stay offline after the replay too, since a replayed command may have left code that runs later.
      net: "offline",
      allowHosts: [],
      ownLoopback: true,
      wrapCapture: (options) => ({ ...(given.wrapCapture?.(options) ?? options), ownSignalsOnly: true }),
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
