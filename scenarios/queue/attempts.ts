import { importRuns } from "../../store/bundle/transfer.js";
import type { Store } from "../../store/store.js";
import { type AttemptSpec, attemptResultSchema, type Executor } from "../runner/attempt-spec.js";
import { type Attempt, type EvaluateOptions, evaluate, keepResult } from "../sweep/evaluate.js";
import { type Coordinator, type CoordinatorOptions, startCoordinator } from "./coordinator.js";
import { packScenario } from "./scenario-archive.js";

/**
 * As `evaluate`, with each attempt run by a worker.
 *
 * @example
 * const attempts = await evaluateOnWorkers(specs, store, { queue: "redis://127.0.0.1:6379" });
 */
export async function evaluateOnWorkers(
  specs: AttemptSpec[],
  store: Store,
  options: CoordinatorOptions & Pick<EvaluateOptions, "onProgress" | "onFinished">,
): Promise<Attempt[]> {
  const coordinator = await startCoordinator(store, options);
  try {
    return await evaluate(specs, store, { ...options, executor: executorOf(coordinator), jobs: Infinity });
  } finally {
    await coordinator.close();
  }
}

function executorOf({ submit }: Coordinator): Executor {
  return (spec, store, { onProgress } = {}) =>
    submit({
      key: spec.key,
      async handOut() {
        onProgress?.("running");
        return { note: { kind: "attempt", spec }, files: [packScenario(spec.scenario.folder)] };
      },
      keep({ note, bundles }) {
        const result = attemptResultSchema.parse(note);
        importRuns(store, result.runs, bundles, note.worker);
        keepResult(store, spec, result);
        return { ...result, reason: result.reason && `${result.reason} (on ${note.worker})` };
      },
    });
}
