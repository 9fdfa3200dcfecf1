import { isDeepStrictEqual } from "node:util";
import { extendTrajectory } from "../../store/extend.js";
import { newRunRedactor } from "../../store/recording.js";
import type { RunSummary } from "../../store/runs.js";
import { saveTrajectory } from "../../store/save.js";
import type { Store } from "../../store/store.js";
import { redactorFor, secretsIn } from "../../trajectory/redact.js";
import type { AuditSettings, Run } from "../../trajectory/run.js";
import { readTrajectory, type Trajectory } from "../../trajectory/trajectory.js";
import type { LoggedRun } from "../read.js";
import { createLiveFinder, relationOf } from "./earlier.js";
import type { Results } from "./results.js";

/** `recorded`: the store already has a live record of this conversation. */
export type ImportStatus = "new" | "extended" | "unchanged" | "recorded";

/** The repository that a logged run worked in, and its instruction files if git has that time. */
export type FindProject = (
  run: Run,
) => ({ project: string } & Pick<AuditSettings, "instructionFiles">) | undefined;

export interface Additions {
  findProject?: FindProject;
  /** For a log that does not state its task. */
  task?: string;
  labels?: Record<string, string>;
  results?: Results;
}

export interface Kept {
  run: RunSummary;
  status: ImportStatus;
}

/** A run that a bundle has put in the store. */
type StoredRun = Pick<LoggedRun, "tests"> & { id: string; status: ImportStatus };

/** Puts a logged run in the store, unless it is there already, and adds its labels and test result. */
export type Keep = (found: (LoggedRun | StoredRun) & Pick<Additions, "labels">) => Kept;

export function keepingIn(store: Store, { task, labels = {}, results, findProject }: Additions): Keep {
  const findLive = createLiveFinder(store);
  const redact = <Value>(id: string, value: Value) => redactorFor(store.reader(id)).value(value);
  const hasAdditions = Boolean(task ?? findProject) || Object.keys(labels).length > 0;

  function place(trajectory: Trajectory): { id: string; status: ImportStatus } {
    const { source } = trajectory.run;
    const log = readTrajectory(trajectory);
    const live = findLive(log);
    if (live) return { id: live.id, status: "recorded" };
    for (const { id } of store.runs({ sourceKey: source?.key })) {
      const relation = relationOf(log, store.reader(id));
      if (relation === "longer") extendTrajectory(store, id, trajectory);
      if (relation) return { id, status: relation === "longer" ? "extended" : "unchanged" };
    }
    saveTrajectory(store, trajectory, newRunRedactor(store, secretsIn(process.env)));
    return { id: trajectory.run.id, status: "new" };
  }

  function supplement(run: RunSummary, own: Additions["labels"], logged?: Run): void {
    const { project = run.project, instructionFiles } = (logged && findProject?.(logged)) ?? {};
    const isRead = !instructionFiles || instructionFiles.commit === run.settings?.instructionFiles?.commit;
    const merged = { ...run.labels, ...own, ...labels };
    const value = {
      ...(project !== run.project && { project }),
      ...(!isRead && { settings: { ...run.settings, instructionFiles } }),
      ...(task && !run.task && { task }),
      ...(!isDeepStrictEqual(merged, run.labels) && { labels: merged }),
    };
    if (Object.keys(value).length > 0) store.append(run.id, [{ type: "run", value: redact(run.id, value) }]);
  }

  return (found) =>
    store.transaction(() => {
      const { id, status } = "id" in found ? found : place(found.trajectory);
      if (found.labels || (status !== "recorded" && hasAdditions))
        supplement(store.summary(id), found.labels, "id" in found ? undefined : found.trajectory.run);
      const instanceId = "id" in found ? found.labels?.task : found.trajectory.run.source?.instanceId;
      const known = store.latest(id, "tests")?.value;
      // A verifier's reward replaces the stored result: trials can be regraded, and a bundle may predate the
      // grading.
      const isGraded = found.tests?.reward !== undefined && (status === "new" || known?.reward !== undefined);
      const result = results?.get(instanceId ?? "") ?? (known && !isGraded ? undefined : found.tests);
      if (result && (result.status !== known?.status || result.reward !== known.reward))
        store.assess(id, "tests", redact(id, result));
      return { run: store.summary(id), status };
    });
}
