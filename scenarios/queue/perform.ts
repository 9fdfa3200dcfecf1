import { join } from "node:path";
import { auditRun } from "../../auditor/audit.js";
import { packRuns, unpackRuns } from "../../store/bundle/transfer.js";
import { openStore, type Store } from "../../store/store.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { runOnThisMachine } from "../containers/executor.js";
import type { AttemptOptions, AttemptResult } from "../runner/attempt-spec.js";
import { gradingRoot, temporaryFolder, withCleanUps } from "../workspace/folders.js";
import type { Parcel, Task } from "./protocol.js";
import { unpackScenario } from "./scenario-archive.js";

/** Does a task in a store of its own, which no agent can reach. Whatever goes wrong is in the result. */
export async function perform(task: Parcel<Task>, options: AttemptOptions): Promise<Parcel<AttemptResult>> {
  try {
    return await withCleanUps(async (defer) => {
      const folder = temporaryFolder(gradingRoot(), "task-", defer);
      const store = openStore(join(folder, "store"));
      defer(store.close);
      const result = await carryOut(task, store, join(folder, "scenario"), options);
      return { note: result, files: await packRuns(store, result.runs) };
    });
  } catch (error) {
    return { note: { outcome: "infrastructure-error", reason: messageOf(error), runs: [] }, files: [] };
  }
}

async function carryOut(
  { note: task, files }: Parcel<Task>,
  store: Store,
  folder: string,
  options: AttemptOptions,
): Promise<AttemptResult> {
  if (task.kind === "audit") {
    const { runs, settings, instructions, trust, adopt } = task;
    unpackRuns(store, runs, files, "the coordinator");
    const { run } = await auditRun(store, runs.at(-1) ?? "", {
      ...options,
      settings,
      instructions,
      trust,
      adopt,
    });
    return { outcome: "completed", runs: [run] };
  }
  const { scenario, agent, settings } = task.spec;
  // A missing key should show before hours of work, and not after.
  const unset = agent.passEnv?.find((name) => (options.env ?? process.env)[name] === undefined);
  if (unset) throw new ProctorError(`${unset} is not set`);
  if (settings.judges) options.openJudges?.(settings.judges);
  unpackScenario(files[0] ?? Buffer.alloc(0), folder, scenario.digest);
  return runOnThisMachine({ ...task.spec, scenario: { ...scenario, folder } }, store, options);
}
