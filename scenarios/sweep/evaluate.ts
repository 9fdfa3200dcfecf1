import pLimit from "p-limit";
import type { Store } from "../../store/store.js";
import { alterationOf } from "../../store/verify.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { runOnThisMachine } from "../containers/executor.js";
import {
  type AttemptOptions,
  type AttemptResult,
  type AttemptSpec,
  attemptResultSchema,
  type Executor,
} from "../runner/attempt-spec.js";
import { isScored } from "../runner/outcome.js";
import { labelsOf } from "../runner/run-agent.js";
import { loadScenario } from "../suite/load.js";

export interface Attempt extends AttemptResult {
  spec: AttemptSpec;
  /** It was finished before this call. */
  resumed: boolean;
}

export interface EvaluateOptions extends Omit<AttemptOptions, "onProgress"> {
  /** The default runs each attempt in this process, or in its scenario's image. */
  executor?: Executor;
  /** How many attempts run at once. */
  jobs?: number;
  onProgress?(spec: AttemptSpec, message: string): void;
  onFinished?(attempt: Attempt): void;
}

const cacheKey = ({ key }: AttemptSpec) => `attempt:${key}`;

/** The result that the store has for this work, if it was scored and its runs were not removed since. */
export function finishedResult(store: Store, spec: AttemptSpec): AttemptResult | undefined {
  const kept = store.cache.get(cacheKey(spec));
  const result = kept === undefined ? undefined : attemptResultSchema.parse(JSON.parse(kept));
  return result?.runs.every((run) => hasRun(store, run)) ? result : undefined;
}

/** Marks the work as finished, if the result has a score. */
export function keepResult(store: Store, spec: AttemptSpec, result: AttemptResult): void {
  if (isScored(result)) store.cache.set(cacheKey(spec), JSON.stringify(result));
}

/**
 * Adds the version and tag labels to runs from earlier releases. Their attempt's key matched, so they ran this
 * version of the scenario.
 */
function completeLabels(store: Store, spec: AttemptSpec, { runs }: AttemptResult): void {
  for (const id of runs) {
    const { labels } = store.summary(id);
    if (labels.scenarioVersion || alterationOf(store, id, { contents: false })) continue;
    const known = labelsOf({ ...spec, labels }, loadScenario(spec.scenario.folder).tags);
    store.append(id, [{ type: "run", value: { labels: known } }]);
  }
}

function hasRun(store: Store, run: string): boolean {
  try {
    return store.summary(run).id === run;
  } catch (error) {
    if (error instanceof ProctorError) return false;
    throw error;
  }
}

/**
 * Runs the attempts that the store does not have yet, and returns one entry for each spec, in order. Calling it
 * again resumes.
 *
 * @example
 * const specs = planAttempts(loadScenarios(["library"]), { agent: { name: "codex" }, repeat: 3 });
 * const board = leaderboardOf(store, await evaluate(specs, store, { jobs: 4 }));
 */
export function evaluate(
  specs: AttemptSpec[],
  store: Store,
  options: EvaluateOptions = {},
): Promise<Attempt[]> {
  const { executor = runOnThisMachine, jobs = 1, onProgress, onFinished, ...shared } = options;
  const limit = pLimit(jobs);
  const planned = specs.map(({ scenario }) => scenario.folder);
  const otherScenarios = [...new Set([...planned, ...(shared.otherScenarios ?? [])])];

  async function execute(spec: AttemptSpec): Promise<AttemptResult> {
    try {
      return await executor(spec, store, {
        ...shared,
        otherScenarios,
        onProgress: (message) => onProgress?.(spec, message),
      });
    } catch (error) {
      if (shared.signal?.aborted) return { outcome: "interrupted", runs: [] };
      return { outcome: "infrastructure-error", reason: messageOf(error), runs: [] };
    }
  }

  async function attempt(spec: AttemptSpec): Promise<Attempt> {
    if (shared.signal?.aborted) return { spec, outcome: "interrupted", runs: [], resumed: false };
    const result = await execute(spec);
    keepResult(store, spec, result);
    const finished = { spec, ...result, resumed: false };
    onFinished?.(finished);
    return finished;
  }

  return Promise.all(
    specs.map((spec) => {
      const earlier = finishedResult(store, spec);
      if (earlier) completeLabels(store, spec, earlier);
      return earlier ? { spec, ...earlier, resumed: true } : limit(attempt, spec);
    }),
  );
}
