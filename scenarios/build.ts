import { tmpdir } from "node:os";
import type { Store } from "../store/store.js";
import { ProctorError } from "../util/error.js";
import type { BuildContext } from "./kinds/builder.js";
import { BUILDERS } from "./kinds/builders.js";
import { writeScenarios } from "./suite/write.js";
import { temporaryFolder, withCleanUps } from "./workspace/folders.js";

export interface BuildOptions
  extends Partial<Pick<BuildContext, "options" | "command" | "catchInterrupt" | "onProgress">> {
  /** The suite to write. */
  to: string;
  /** For the runs of any agent that the builder records. */
  store: Store;
}

/**
 * Makes scenarios out of a project, and returns their folders.
 *
 * @example
 * const { folders } = await buildScenarios("repo", "toolz", { to: "suite", store, options: { limit: "5" } });
 */
export async function buildScenarios(kind: string, source: string, settings: BuildOptions) {
  const { to, options = {}, onProgress = () => {}, ...context } = settings;
  const builder = BUILDERS.find((candidate) => candidate.kind === kind);
  if (!builder) {
    const kinds = BUILDERS.map((each) => each.kind).join(", ");
    throw new ProctorError(`Unknown kind of scenario "${kind}". Choose one of: ${kinds}`);
  }
  return withCleanUps(async (defer) => {
    const scratch = temporaryFolder(tmpdir(), "proctor-build-", defer);
    const openAgent: BuildContext["openAgent"] = async ({ name = "command", model }, env) => {
      const { buildAgent } = await import("./runner/build-agent.js");
      return buildAgent({ name, model, command: context.command }, env, { ...context, scratch, onProgress });
    };
    const drafts = builder.build(source, { ...context, options, onProgress, scratch, suite: to, openAgent });
    return writeScenarios(to, drafts, onProgress);
  });
}
