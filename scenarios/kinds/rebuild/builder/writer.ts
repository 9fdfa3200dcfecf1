import { join } from "node:path";
import { ProctorError } from "../../../../util/error.js";
import { overlay } from "../../../files.js";
import type { BuildAgent } from "../../builder.js";
import { EXECUTABLE } from "../config.js";
import { writeBranch } from "./branch.js";
import { briefFor } from "./brief.js";
import { leftToHarvest } from "./harvest.js";
import type { Review } from "./review.js";
import type { BuildState } from "./state.js";

/** The agent that the options name. It is checked before anything is built. */
export function writerOf({
  options: { agent, model },
  command,
  env,
  openAgent,
}: BuildState): Promise<BuildAgent> {
  if (!agent && !command)
    throw new ProctorError(
      "Name the agent that writes the tests with --agent, or give its command after `--`",
    );
  return openAgent({ name: agent, model }, env);
}

/** Records one session of the agent beside the source and the program, and gives the branch that it leaves. */
export async function writeTests(
  { agent, reference, round, last }: { agent: BuildAgent; reference: string; round: number; last?: Review },
  { name, source, options, newFolder, signal }: BuildState,
) {
  const branch = newFolder("branch");
  const result = await agent.run({
    draft: {
      name: `${name}-tests`,
      scenario: {
        messages: [briefFor(leftToHarvest(source, last?.branch), last)],
        limits: { seconds: options.maxSeconds, turns: options.maxTurns },
      },
      copy: { workspace: source },
    },
    labels: { builder: "rebuild", round: String(round) },
    signal,
    before(workspace) {
      overlay(join(reference, EXECUTABLE), workspace, EXECUTABLE);
      writeBranch(workspace, options.testSeconds, last?.branch);
    },
    after: (workspace) => writeBranch(branch, options.testSeconds, workspace),
  });
  return { ...result, branch };
}
