import { auditRun } from "../../auditor/audit.js";
import { unpackRuns } from "../../store/bundle/transfer.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { launcherNamed } from "../agents/list.js";
import { runAttempt } from "../runner/attempt.js";
import type { Executor } from "../runner/attempt-spec.js";
import { auditSettingsOf } from "../runner/audit-settings.js";
import { isScored } from "../runner/outcome.js";
import { loadScenario } from "../suite/load.js";
import { runContainer } from "./container.js";
import { agentMounts } from "./mounts.js";
import { MOUNTS } from "./protocol.js";

/** Runs an attempt in a container if its scenario has an image, and otherwise in this process. */
export const runOnThisMachine: Executor = async (spec, store, options = {}) => {
  const { env = process.env, signal, openJudges } = options;
  let runs: string[] = [];
  try {
    const scenario = loadScenario(spec.scenario.folder);
    if (!scenario.workspace.image) return await runAttempt(spec, store, options);

    const { name, command, passEnv = [] } = spec.agent;
    const launcher = launcherNamed(name);
    // The judges are asked from out here, so that their keys never enter the container.
    const { judges, ...settings } = spec.settings;
    const { result, bundles } = await runContainer(
      scenario,
      { kind: "attempt", spec: { ...spec, settings } },
      {
        ...options,
        mounts: agentMounts(command ?? launcher.program, env),
        variables: Object.keys(env).filter((key) => launcher.variables.test(key) || passEnv.includes(key)),
      },
    );
    if (!result) throw new ProctorError("the container reported no result");
    unpackRuns(store, result.runs, bundles, "a container");
    runs = result.runs;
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
};
