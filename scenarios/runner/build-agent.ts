import { join } from "node:path";
import { ProctorError } from "../../util/error.js";
import { BARE_MODELS } from "../agents/completion.js";
import { isScripted, launcherNamed } from "../agents/list.js";
import type { BuildAgent, BuildContext } from "../kinds/builder.js";
import { loadScenario } from "../suite/load.js";
import { writeScenario } from "../suite/write.js";
import { requireProgram } from "../workspace/environment.js";
import { temporaryFolder, withCleanUps } from "../workspace/folders.js";
import type { AgentSpec } from "./attempt-spec.js";
import { planAttempts } from "./plan.js";
import { runAgent } from "./run-agent.js";
import { setStage } from "./stage.js";

/** Lends an agent to a builder. Its sessions are recorded like attempts, but not graded. */
export function buildAgent(
  agent: AgentSpec,
  env: NodeJS.ProcessEnv,
  { store, scratch, onProgress }: Pick<BuildContext, "store" | "scratch" | "onProgress">,
): BuildAgent {
  const launcher = launcherNamed(agent.name);
  if (BARE_MODELS.includes(launcher) || isScripted(launcher.name))
    throw new ProctorError(`${launcher.name} cannot write tests. Name an agent that has tools and a model`);
  const [program] = agent.command ?? launcher.program;
  if (!program) throw new ProctorError("Name the agent's command after `--`");
  requireProgram(program, env);

  return {
    run: ({ draft, labels, signal, before, after }) =>
      withCleanUps(async (defer) => {
        const folder = writeScenario(temporaryFolder(scratch, "round-", defer), draft);
        before(join(folder, "workspace"));
        const scenario = loadScenario(folder);
        const [spec] = planAttempts([scenario], { agent: { ...agent, name: launcher.name }, labels });
        if (!spec) throw new Error("No attempt was planned");
        const stage = await setStage(scenario, { projectDoc: launcher.projectDoc, env: process.env, defer });
        const result = await runAgent(stage, spec, store, { onWarning: onProgress, signal });
        signal?.throwIfAborted();
        after(stage.workspace);
        return result;
      }),
  };
}
