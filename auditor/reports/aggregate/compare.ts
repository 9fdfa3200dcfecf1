import type { RunSummary } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import type { Audit, Interval } from "../../../trajectory/verdict.js";
import { groupBy, inNaturalOrder } from "../../../util/collections.js";
import { ProctorError } from "../../../util/error.js";
import { oneLine } from "../../../util/text.js";
import { mean } from "../../metrics/counts.js";
import { covering, meanBounds, type Observation } from "../../metrics/estimate.js";
import { observe, passRateOf, RATES, type Rate } from "../../metrics/observations.js";
import { pairedInterval, permutationTest, ROUNDING } from "../../metrics/paired.js";
import { currentAudit } from "../../review/decisions.js";
import {
  editedScenarios,
  isScripted,
  requireKeys,
  retriedIn,
  taskOf,
  valuesOf,
  versionOf,
} from "./groups.js";
import { joinSteps } from "./steps.js";

export interface CompareOptions {
  /** A label's key, as for `reportOn`. */
  by: string;
  a: string;
  b: string;
}

/** A figure on both sides. Each task counts once, however often it was repeated. */
export interface Difference {
  /** The tasks on which both sides have a value. */
  tasks: number;
  a: number | null;
  b: number | null;
  /** B − A. */
  difference: number | null;
  /** Null, like `p`, if the figure is mostly unknown on either side. */
  interval: Interval | null;
  p: number | null;
  /** B − A over all shared tasks, taking whatever is undecided against B and for B. Null for turns and cost. */
  bounds: Interval | null;
  mostlyUnknown: boolean;
}

export type Comparison = ReturnType<typeof compareOn>;
export type Figure = Rate | "passRate" | "turns" | "costUsd";

interface Attempt {
  run: RunSummary;
  audit?: Audit;
  passRate: number | null;
}
interface Pair {
  task: string;
  a: Attempt[];
  b: Attempt[];
}
type Measure = (attempt: Attempt) => Observation | undefined;

const RATE_MEASURES: [Figure, Measure][] = [
  ...(Object.keys(RATES) as Rate[]).map((rate): [Figure, Measure] => [
    rate,
    ({ audit }) => observe(rate, audit),
  ]),
  ["passRate", ({ audit, passRate }) => observe("testPassRate", audit) && { value: passRate }],
];
const AMOUNT_MEASURES: [Figure, Measure][] = [
  ["turns", ({ run }) => ({ value: run.turns })],
  ["costUsd", ({ run }) => ({ value: run.costUsd ?? null })],
];

/**
 * Compares two values of a label on the tasks that both have run, from the runs' current audits.
 *
 * @example
 * const { difference, interval, p } = compareOn(store, { by: "model", a: "small", b: "large" }).figures.isr;
 */
export function compareOn(store: Store, { by, a, b }: CompareOptions) {
  if (a === b) throw new ProctorError(`Name two different values of ${oneLine(by)}`);
  const retried = retriedIn(store);
  const all = store.runs().filter(({ id, fork }) => !fork && !retried.has(id));
  requireKeys(store, all, [by]);
  const [runsA, runsB] = [sideOf(all, by, a), sideOf(all, by, b)];
  const nameOf = taskNamer([...runsA, ...runsB], by);
  const [tasksA, tasksB] = [groupBy(runsA, nameOf), groupBy(runsB, nameOf)];
  const namesIn = (tasks: typeof tasksA) =>
    [...tasks.keys()].filter((name) => name !== undefined).sort(inNaturalOrder);
  const attemptsOf = (runs: RunSummary[] = []) => joinSteps(runs.map((run) => attemptOf(store, run)));
  const pairs = namesIn(tasksA)
    .filter((task) => tasksB.has(task))
    .map((task): Pair => ({ task, a: attemptsOf(tasksA.get(task)), b: attemptsOf(tasksB.get(task)) }));
  if (pairs.length === 0) {
    throw new ProctorError(
      `"${oneLine(a)}" and "${oneLine(b)}" share no task. Runs pair up by the version of their scenario, by the label "task" or by their prompt, and only if both or neither had --feedback`,
    );
  }

  const account = (side: "a" | "b", label: string, own: typeof tasksA, other: typeof tasksA) => {
    const paired = pairs.flatMap((pair) => pair[side]);
    return {
      label,
      runs: paired.length,
      audited: paired.filter(({ audit }) => audit).length,
      unpairedTasks: namesIn(own).filter((task) => !other.has(task)),
      runsWithoutTask: own.get(undefined)?.length ?? 0,
    };
  };
  return {
    by,
    a: account("a", a, tasksA, tasksB),
    b: account("b", b, tasksB, tasksA),
    sharedTasks: pairs.length,
    figures: Object.fromEntries([
      ...RATE_MEASURES.map(([figure, measure]) => [figure, differenceOf(pairs, measure, true)]),
      ...AMOUNT_MEASURES.map(([figure, measure]) => [figure, differenceOf(pairs, measure, false)]),
    ]) as Record<Figure, Difference>,
    tasks: pairs.flatMap(differingTask),
    checks: pairs.flatMap(differingChecks),
  };
}

/** The runs on one side of the comparison. Scripted runs are left out, unless there are no others. */
function sideOf(all: RunSummary[], by: string, value: string): RunSummary[] {
  const runs = all.filter((run) => valuesOf(run, by).includes(value));
  if (runs.length > 0) return runs.every(isScripted) ? runs : runs.filter((run) => !isScripted(run));
  const known = [...new Set(all.flatMap((run) => valuesOf(run, by)))].filter((each) => each !== null);
  const choices = known.length > 0 ? `. Use ${oneLine(known.sort(inNaturalOrder).join(", "), 400)}` : "";
  throw new ProctorError(`No run has ${oneLine(by)} "${oneLine(value)}"${choices}`);
}

/**
 * Names each run's task, for pairing. A different scenario version, or `--feedback`, makes it a different
 * task, unless that is the key being compared.
 */
function taskNamer(runs: RunSummary[], by: string): (run: RunSummary) => string | undefined {
  const edited = editedScenarios(by === "scenarioVersion" ? [] : runs);
  return (run) => {
    const task = taskOf(run);
    const version = edited.has(run.labels.scenario ?? "") ? `@${versionOf(run)}` : "";
    return task && `${task}${version}${run.feedback && by !== "feedback" ? " with feedback" : ""}`;
  };
}

function attemptOf(store: Store, run: RunSummary): Attempt {
  const audit = currentAudit(store, run.id);
  return { run, audit, passRate: audit ? passRateOf(audit, store.latest(run.id, "score")?.value) : null };
}

/** One side's mean over its repeats of a task. */
function overRepeats(attempts: Attempt[], measure: Measure): Observation | undefined {
  const observations = attempts.flatMap((attempt) => measure(attempt) ?? []);
  if (observations.length === 0) return undefined;
  return { value: mean(observations.flatMap(({ value }) => value ?? [])), bounds: meanBounds(observations) };
}

function differenceOf(pairs: Pair[], measure: Measure, isRate: boolean): Difference {
  const applicable = pairs.flatMap((pair) => {
    const [a, b] = [overRepeats(pair.a, measure), overRepeats(pair.b, measure)];
    return a && b ? { a, b } : [];
  });
  const known = applicable.flatMap(({ a: { value: a }, b: { value: b } }) =>
    a === null || b === null ? [] : { a, b },
  );
  const differences = known.map(({ a, b }) => b - a);
  const hasBounds = isRate && applicable.length > 0;
  const [lowA, highA] = meanBounds(applicable.map(({ a }) => a));
  const [lowB, highB] = meanBounds(applicable.map(({ b }) => b));
  const mostlyUnknown = hasBounds && Math.max(highA - lowA, highB - lowB) > 0.5;
  const canInfer = known.length > 0 && !mostlyUnknown;
  const bounds: Interval | null = hasBounds ? [lowB - highA, highB - lowA] : null;
  const interval = canInfer ? pairedInterval(differences, isRate) : null;
  return {
    tasks: known.length,
    a: mean(known.map(({ a }) => a)),
    b: mean(known.map(({ b }) => b)),
    difference: mean(differences),
    interval: interval && covering(interval, bounds),
    p: canInfer ? permutationTest(differences) : null,
    bounds,
    mostlyUnknown,
  };
}

const idsOf = (attempts: Attempt[]) => attempts.map(({ run }) => run.id);

function differingTask({ task, a, b }: Pair) {
  const figures = RATE_MEASURES.flatMap(([figure, measure]) => {
    const [first = null, second = null] = [a, b].map((side) => overRepeats(side, measure)?.value);
    const differs = first !== null && second !== null && Math.abs(first - second) > ROUNDING;
    return differs ? { figure, a: first, b: second } : [];
  });
  return figures.length > 0 ? { task, figures, runs: { a: idsOf(a), b: idsOf(b) } } : [];
}

/** The checks of a task that the two sides fail at different rates. */
function differingChecks({ task, ...sides }: Pair) {
  const decidedIn = (attempts: Attempt[]) =>
    groupBy(
      attempts
        .flatMap(({ audit }) => audit?.checks ?? [])
        .filter(({ verdict }) => verdict === "pass" || verdict === "fail"),
      ({ id }) => id,
    );
  const tallyOf = (checks: Audit["checks"]) => ({
    failed: checks.filter(({ verdict }) => verdict === "fail").length,
    decided: checks.length,
  });
  const onB = decidedIn(sides.b);
  return [...decidedIn(sides.a)].flatMap(([id, own]) => {
    const [a, b] = [tallyOf(own), tallyOf(onB.get(id) ?? [])];
    return a.failed * b.decided === b.failed * a.decided ? [] : { task, id, text: own[0]?.text ?? "", a, b };
  });
}
