import { auditRun } from "../../auditor/audit.js";
import { PROVIDERS } from "../../auditor/judges/panels.js";
import { chooseBackend } from "../../proxy/recorder/backends.js";
import { isKeyOfJudges } from "../../proxy/recorder/surroundings.js";
import { packRuns, unpackRuns } from "../../store/bundle/transfer.js";
import type { Store } from "../../store/store.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { remembered } from "../../util/memo.js";
import { launcherNamed } from "../agents/list.js";
import { attemptFork, type ForkRunOptions } from "../fork/fork.js";
import type { ForkPlan } from "../fork/plan.js";
import type { Scenario } from "../format/schema.js";
import { graderOf } from "../kinds/graders.js";
import { runAttempt } from "../runner/attempt.js";
import type { AttemptResult, AttemptSpec, Executor } from "../runner/attempt-spec.js";
import { auditSettingsOf } from "../runner/audit-settings.js";
import { isScored } from "../runner/outcome.js";
import { keepOwnSpec } from "../runner/own-spec.js";
import { loadScenario } from "../suite/load.js";
import { type ContainerOptions, runContainer } from "./container.js";
import { agentMounts } from "./mounts.js";
import { MOUNTS, type Order } from "./protocol.js";

const controls = new Map<string, Promise<unknown>>();

/** Runs an attempt in a container if its scenario has an image, and otherwise in this process. */
export const runOnThisMachine: Executor = (spec, store, options = {}) => runHere(spec, store, options);

/**
 * Makes one fork in the same way. It is never kept as finished work for `eval`.
 *
 * @example
 * const { runs } = await runFork(planFork(store, "last", { turn: 3, model: "other" }), 1, store);
 */
export async function runFork(plan: ForkPlan, repeat: number, store: Store, options: ForkRunOptions = {}) {
  const spec = { ...plan.spec, repeat, labels: { ...plan.spec.labels, repeat: String(repeat) } };
  return { spec, ...(await runHere(spec, store, options, { ...plan, spec })), resumed: false };
}

async function runHere(
  spec: AttemptSpec,
  store: Store,
  options: ForkRunOptions,
  plan?: ForkPlan,
): Promise<AttemptResult> {
  const { env = process.env, signal, openJudges } = options;
  let runs: string[] = [];
  try {
    const scenario = loadScenario(spec.scenario.folder);
    const { name, command, passEnv = [] } = spec.agent;
    const launcher = launcherNamed(name);
    const variables = Object.keys(env).filter((key) => launcher.variables.test(key) || passEnv.includes(key));
    if (!scenario.workspace.image) {
      await requireHiddenKeys(spec, env, variables);
      return await (plan ? attemptFork(plan, store, options) : runAttempt(spec, store, options));
    }

    // The judges are asked from out here, so that their keys never enter the container.
    const { judges, ...settings } = spec.settings;
    const inside = { ...spec, settings };
    const given = {
      ...options,
      mounts: agentMounts(command ?? launcher.program, env),
      variables,
    };
    const [parent] = plan ? await packRuns(store, [plan.fork.parent]) : [];
    const fork = plan && parent && { ...plan.fork, bundle: parent.toString("base64") };
    const control = await controlFor(scenario, { kind: "control", spec: inside, confined: !!plan }, given);
    const { result, bundles } = await runContainer(
      scenario,
      { kind: "attempt", spec: inside, control, fork },
      given,
    );
    if (!result) throw new ProctorError("the container reported no result");
    unpackRuns(store, result.runs, bundles, "a container");
    runs = result.runs;
    for (const run of runs) keepOwnSpec(store, run, spec, env);
    if (judges && runs[0] && isScored(result)) {
      const asMounted = { ...scenario, folder: MOUNTS.scenario };
      await auditRun(store, runs[0], {
        settings: auditSettingsOf(asMounted, spec.settings),
        adopt: true,
        openJudges,
      });
    }
    return result;
  } catch (error) {
    if (signal?.aborted) return { outcome: "interrupted", runs };
    return { outcome: "infrastructure-error", reason: messageOf(error), runs };
  }
}

/** Runs the grader's control in its own container, once for all of a scenario's attempts. */
async function controlFor(scenario: Scenario, order: Order & { kind: "control" }, options: ContainerOptions) {
  if (!graderOf(scenario.grader?.kind)?.control) return undefined;
  const { spec, confined } = order;
  const key = JSON.stringify([
    spec.scenario.digest,
    spec.graderKeys,
    spec.agent.name,
    spec.agent.passEnv,
    confined,
  ]);
  return remembered(controls, key, async () => {
    const { control, result } = await runContainer(scenario, order, options);
    options.signal?.throwIfAborted();
    if (!control) throw new ProctorError(result?.reason ?? "the container reported no result");
    return control;
  });
}

/**
 * Throws if the agent could read other API keys. Without a tracer, as on macOS, it can read the environment
 * of Proctor and its judges. `given` names the agent's own variables.
 */
async function requireHiddenKeys(
  { settings, capture = "auto" }: AttemptSpec,
  env: NodeJS.ProcessEnv,
  given: string[],
) {
  const judges = settings.judges?.text;
  if (!judges || capture !== "auto") return;
  const usual: string[] = PROVIDERS.flatMap(({ keys }) => keys);
  const key = Object.keys(env).find(
    (name) => env[name] && !given.includes(name) && (usual.includes(name) || isKeyOfJudges(name, judges)),
  );
  if (key && (await chooseBackend(capture)).backend.name === "portable")
    throw new ProctorError(
      `with no tracer here, the agent could read ${key}. Unset it and judge afterwards with \`proctor audit --judges\`, or accept that with --capture portable`,
    );
}
