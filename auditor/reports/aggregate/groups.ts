// Which runs a figure is over, and which of them belong together.
import type { RunSummary } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import { describeFork } from "../../../trajectory/fork.js";
import { sha256 } from "../../../trajectory/ids.js";
import type { Run } from "../../../trajectory/run.js";
import { groupBy, inNaturalOrder } from "../../../util/collections.js";
import { ProctorError } from "../../../util/error.js";
import { oneLine } from "../../../util/text.js";
import { trialOf } from "./steps.js";

/** Keys that work without being labels. */
const BUILT_IN: Record<string, (run: Run) => string | undefined> = {
  agent: ({ agent }) => agent,
  model: ({ model }) => model,
  task: taskOf,
  feedback: ({ feedback }) => (feedback ? "on" : "off"),
};

export interface Group {
  /** The values of the keys, and what else sets these runs apart. Null if there is nothing to say. */
  label: string | null;
  labels: Record<string, string | null>;
  runs: RunSummary[];
}

export function isScripted({ labels }: Run): boolean {
  return labels.agent?.startsWith("scripted:") ?? false;
}

/** The attempts that broke off without a score and were made again. The later attempt stands in their place. */
export function retriedIn(store: Store): Set<string> {
  const attempts = store.runs().filter(({ attempt, fork }) => attempt && !fork);
  const tries = groupBy(attempts, ({ labels, attempt }) =>
    JSON.stringify([labels, attempt?.agent, attempt?.limits]),
  );
  const hasNoScore = (id: string) =>
    ["unknown", "error"].includes(store.latest(id, "tests")?.value.status ?? "unknown") &&
    !store.latest(id, "score");
  const earlier = [...tries.values()].flatMap((runs) => runs.slice(0, -1));
  return new Set(earlier.map(({ id }) => id).filter(hasNoScore));
}

/**
 * The named runs, or by default all but scripted runs (which test a scenario), forks and retried attempts.
 */
export function runsToReport(store: Store, references: readonly string[] = []): RunSummary[] {
  if (references.length === 0) {
    const retried = retriedIn(store);
    return store.runs().filter((run) => !isScripted(run) && !run.fork && !retried.has(run.id));
  }
  const named = references.map((reference) => store.summary(reference));
  return [...new Map(named.map((run) => [run.id, run])).values()];
}

/** What repeats have in common: the task's id, or else the very same prompt. */
export function taskOf({ labels, source, task }: Run): string | undefined {
  const id = labels.scenario ?? labels.task ?? source?.instanceId;
  return id ?? (task?.trim() ? `prompt-${sha256(task.trim()).slice(0, 8)}` : undefined);
}

export function labelOf(run: Run, key: string): string | null {
  if (Object.hasOwn(run.labels, key)) return run.labels[key] ?? null;
  return (Object.hasOwn(BUILT_IN, key) ? BUILT_IN[key]?.(run) : undefined) ?? null;
}

/** One value, but for `tag`: a run counts under each of its scenario's tags. */
export function valuesOf(run: Run, key: string): (string | null)[] {
  const value = labelOf(run, key);
  return (key === "tag" && value === null && run.labels.tags?.split(",")) || [value];
}

/** The keys that these runs can be grouped by. */
export function keysOf(runs: readonly Run[]): string[] {
  const labels = runs.flatMap(({ labels }) => Object.keys(labels));
  return [...new Set(["agent", "model", ...labels, ...(labels.includes("tags") ? ["tag"] : []), "task"])];
}

export function requireKeys(store: Store, runs: RunSummary[], keys: readonly string[]): void {
  const known = keysOf(runs);
  const unknown = keys.find((key) => !known.includes(key) && !Object.hasOwn(BUILT_IN, key));
  if (runs.length === 0 || unknown === undefined) return;
  throw new ProctorError(
    keysOf(store.runs().filter(isScripted)).includes(unknown)
      ? `Only scripted runs have the label "${oneLine(unknown)}", and they count only when named`
      : `No run has the label "${oneLine(unknown)}". Use ${oneLine(known.join(", "), 400)}`,
  );
}

/** The scenarios that were edited between these runs, each with its versions. The one run last comes first. */
export function editedScenarios(runs: readonly Run[]): Map<string, string[]> {
  const latestFirst = runs.toSorted((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0)).reverse();
  return new Map(
    [...groupBy(latestFirst, ({ labels }) => labels.scenario)].flatMap(([scenario, own]) => {
      const versions = [...new Set(own.map(versionOf))];
      return scenario !== undefined && versions.length > 1 ? [[scenario, versions] as const] : [];
    }),
  );
}

/**
 * A run's scenario version. Older runs lack the label, so theirs is a hash of the prompt and the checklist,
 * without the paths of the scenario's own folders.
 */
export function versionOf({ labels, task, settings }: Run): string {
  if (labels.scenarioVersion) return labels.scenarioVersion;
  const checklist = settings?.rules?.[0]?.text.replace(/^.*\/(hidden|solution)\/"?$/gm, "");
  return `old-${sha256(JSON.stringify([task, checklist])).slice(0, 8)}`;
}

/**
 * Groups in natural order. Some runs never share one with the rest: forks, those with feedback, since their
 * agent had help, and those of a scenario's earlier version, since that was another task.
 */
export function groupRuns(runs: RunSummary[], keys: readonly string[]): Group[] {
  const edited = editedScenarios(keys.includes("scenarioVersion") ? [] : runs);
  const placed = runs.flatMap((run) => {
    const { scenario = "" } = run.labels;
    const isEarlier = edited.has(scenario) && edited.get(scenario)?.[0] !== versionOf(run);
    const apart = [
      run.feedback && !keys.includes("feedback") && "with feedback",
      run.fork && `forked from ${describeFork(run.fork)}`,
      isEarlier && `on ${scenario}@${versionOf(run)}`,
    ].filter(Boolean);
    return combinations(keys.map((key) => valuesOf(run, key))).map((values) => ({ run, values, apart }));
  });
  return [...groupBy(placed, ({ values, apart }) => JSON.stringify([values, apart])).values()]
    .map((members) => {
      const { values = [], apart = [] } = members[0] ?? {};
      // Beside its agent, a model that is unknown or has the same name adds nothing.
      const agent = values[keys.indexOf("agent")];
      const named = values.filter(
        (value, at) => !(agent && keys[at] === "model" && (value ?? agent) === agent),
      );
      const given = values.some((value) => value !== null) ? named.map((value) => value ?? "(none)") : [];
      const words = [...(given.length > 0 ? [given.join(", ")] : []), ...apart];
      return {
        label: words.length > 0 ? words.join(" ") : null,
        labels: Object.fromEntries(keys.map((key, at) => [key, values[at] ?? null])),
        runs: members.map(({ run }) => run),
      };
    })
    .sort(({ label: a }, { label: b }) => (a === null ? 1 : b === null ? -1 : inNaturalOrder(a, b)));
}

function combinations<Value>([first, ...rest]: Value[][]): Value[][] {
  return first ? first.flatMap((value) => combinations(rest).map((others) => [value, ...others])) : [[]];
}

/** Each run's number among the repeats of its task: its label, else its place among those of its agent and model. */
export function repeatsIn(store: Store): Map<string, number> {
  const series = groupBy(store.runs(), (run) =>
    JSON.stringify([taskOf(run) ?? run.id, labelOf(run, "agent"), labelOf(run, "model")]),
  );
  return new Map(
    [...series.values()].flatMap((runs) =>
      [...groupBy(runs, trialOf).values()].flatMap((steps, at) =>
        steps.map(
          ({ id, labels: { repeat = "" } }) =>
            [id, /^\d{1,9}$/.test(repeat) ? Number(repeat) : at + 1] as const,
        ),
      ),
    ),
  );
}
