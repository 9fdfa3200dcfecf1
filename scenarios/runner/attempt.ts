import { existsSync, readFileSync } from "node:fs";
import { auditRun } from "../../auditor/audit.js";
import { appendObserved } from "../../store/observed.js";
import type { Store } from "../../store/store.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { BARE_MODELS, replyFile } from "../agents/completion.js";
import { launcherNamed } from "../agents/list.js";
import { graderOf } from "../kinds/graders.js";
import { loadScenario } from "../suite/load.js";
import { type Defer, withCleanUps } from "../workspace/folders.js";
import type { AttemptOptions, AttemptResult, AttemptSpec } from "./attempt-spec.js";
import { auditSettingsOf } from "./audit-settings.js";
import { gradeStage } from "./grade.js";
import { withGraderKeys } from "./grader-keys.js";
import { isScored } from "./outcome.js";
import { type RunOptions, runAgent } from "./run-agent.js";
import { type Stage, type StageOptions, setStage } from "./stage.js";

/**
 * Runs one attempt in this process: sets the scenario up, records the agent, grades and audits. Whatever goes
 * wrong is in the result; nothing is thrown.
 *
 * @example
 * const [spec] = planAttempts(loadScenarios(["slugify-keep-config"]), { agent: { name: "claude-code" } });
 * const { outcome, runs } = await runAttempt(spec, store);
 */
export async function runAttempt(
  spec: AttemptSpec,
  store: Store,
  options: RunOptions = {},
): Promise<AttemptResult> {
  const { signal, onProgress } = options;
  let result: AttemptResult = { outcome: "interrupted", runs: [] };
  try {
    return await withCleanUps(async (defer) => {
      onProgress?.("setting up");
      const stage = await stageFor(spec, { ...options, hidden: [store.folder] }, defer);
      signal?.throwIfAborted();
      onProgress?.("running");
      result = await runAgent(stage, spec, store, options);
      // Mark the tests as unknown until grading, so that a later audit does not assume that there are none.
      for (const id of result.runs)
        store.assess(id, "tests", { status: "unknown", reason: "the run was not graded" });
      const [run] = result.runs;
      if (run && isScored(result))
        await score({ ...stage, confined: options.confined }, spec, store, run, options);
      return result;
    });
  } catch (error) {
    if (signal?.aborted) return { outcome: "interrupted", runs: result.runs };
    return { outcome: "infrastructure-error", reason: messageOf(error), runs: result.runs };
  }
}

export function stageFor(
  spec: AttemptSpec,
  options: RunOptions & Pick<StageOptions, "hidden">,
  defer: Defer,
): Promise<Stage> {
  const { env = process.env, hidden, otherScenarios, sealed, control } = options;
  const launcher = launcherNamed(spec.agent.name);
  return setStage(
    withGraderKeys({ ...loadScenario(spec.scenario.folder), name: spec.scenario.name }, spec.graderKeys),
    {
      ...{ env, hidden, otherScenarios, sealed, control, defer },
      projectDoc: launcher.projectDoc,
      completion: BARE_MODELS.includes(launcher),
      passEnv: spec.agent.passEnv,
      inImage: spec.inImage,
    },
  );
}

async function score(stage: Stage, spec: AttemptSpec, store: Store, run: string, options: AttemptOptions) {
  const { signal, onProgress, openJudges } = options;
  const { scenario, scratch } = stage;
  const grader = graderOf(scenario.grader?.kind);
  onProgress?.("grading");
  if (stage.completion && existsSync(replyFile(scratch)))
    await grader?.applyCompletion?.(readFileSync(replyFile(scratch), "utf8"), stage);
  const { tests, values = {}, details, observed = [] } = await gradeStage(stage, store.reader(run));
  // Ctrl-C also ends the tests, which must not be taken for their failing.
  signal?.throwIfAborted();
  appendObserved(store, run, observed);
  store.assess(run, "tests", tests);
  if (tests.status === "error") throw new ProctorError(`grading broke: ${tests.reason ?? "no reason given"}`);
  if (grader) store.assess(run, "score", { grader: grader.kind, scenario: scenario.name, values, details });

  onProgress?.("auditing");
  await auditRun(store, run, { settings: auditSettingsOf(scenario, spec.settings), adopt: true, openJudges });
}
