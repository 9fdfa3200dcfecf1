import { auditRun } from "../../auditor/audit.js";
import { PROVIDERS } from "../../auditor/judges/panels.js";
import { chooseBackend } from "../../proxy/recorder/backends.js";
import { isKeyOfJudges } from "../../proxy/recorder/surroundings.js";
import { unpackRuns } from "../../store/bundle/transfer.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { launcherNamed } from "../agents/list.js";
import { runAttempt } from "../runner/attempt.js";
import type { AttemptSpec, Executor } from "../runner/attempt-spec.js";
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
    const { name, command, passEnv = [] } = spec.agent;
    const launcher = launcherNamed(name);
    const variables = Object.keys(env).filter((key) => launcher.variables.test(key) || passEnv.includes(key));
    if (!scenario.workspace.image) {
      await requireHiddenKeys(spec, env, variables);
      return await runAttempt(spec, store, options);
    }

    // The judges are asked from out here, so that their keys never enter the container.
    const { judges, ...settings } = spec.settings;
    const { result, bundles } = await runContainer(
      scenario,
      { kind: "attempt", spec: { ...spec, settings } },
      {
        ...options,
        mounts: agentMounts(command ?? launcher.program, env),
        variables,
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

/** With no tracer, as on macOS, an agent can read the variables of Proctor and its judges. `given` are its own. */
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
