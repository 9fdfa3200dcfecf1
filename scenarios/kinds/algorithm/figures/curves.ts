import { sum } from "../../../../auditor/metrics/counts.js";
import type { ScoreTable } from "../../../../trajectory/score.js";
import { isAccepted, type Usage } from "../details.js";
import { byProblem, type Sample, type Series } from "./samples.js";

/** Measurements below `floor` are only the noise of starting a process. */
const RESOURCES = {
  cpuSeconds: { title: "Time", floor: 0.01, unit: "10 ms" },
  memoryBytes: { title: "Memory", floor: 2 ** 20, unit: "1 MiB" },
};
const STEPS = [0.1, 0.2, 0.5, 1, 1.5, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000, 100_000];

/** One test of one sample. The ratio is Infinity unless it was accepted. */
interface Point {
  ratio: number;
  weight: number;
}

function pointsOf(samples: Sample[], resource: keyof Usage): Point[] {
  const floored = (usage: Usage) => Math.max(usage[resource], RESOURCES[resource].floor);
  return [...byProblem(samples).values()].flatMap((all) => {
    const tests = all.flatMap((sample) => sample.tests);
    // Drop a test with no canonical measurement for all samples, or only its failures would be counted.
    const unmeasured = new Set(
      tests.filter((test) => isAccepted(test) && !test.canonical).map(({ name }) => name),
    );
    return tests
      .filter(({ name }) => !unmeasured.has(name))
      .map((test) => ({
        ratio: isAccepted(test) && test.canonical ? floored(test) / floored(test.canonical) : Infinity,
        weight: 1 / all.length,
      }));
  });
}

/** The share of all tests that were passed within each multiple of what the canonical solution used. */
export function completionCurve(series: Series[], resource: keyof Usage): ScoreTable {
  const { title, unit } = RESOURCES[resource];
  const curves = series
    .map(({ label, samples }) => ({ label, points: pointsOf(samples, resource) }))
    .filter(({ points }) => points.length > 0);
  const steps = stepsAround(curves.flatMap(({ points }) => points.map(({ ratio }) => ratio)));
  const weightOf = (points: Point[]) => sum(points.map(({ weight }) => weight));
  return {
    title: `${title} completion curve`,
    columns: ["group", `${title.toLowerCase()} ÷ canonical`, "tests passed"],
    rows: curves.flatMap(({ label, points }) =>
      steps.map((step) => [
        label,
        step,
        weightOf(points.filter(({ ratio }) => ratio <= step)) / weightOf(points),
      ]),
    ),
    note: `Less than ${unit} counts as ${unit}.`,
    chart: { type: "line", logX: true },
  };
}

/** From the last step at which every curve is 0 to the first at which all are level. None if nothing passed. */
function stepsAround(ratios: number[]): number[] {
  const finite = ratios.filter(Number.isFinite);
  if (finite.length === 0) return [];
  const first = STEPS.findLastIndex((step) => step < 1 && finite.every((ratio) => ratio > step));
  const last = STEPS.findIndex((step) => step > 1 && finite.every((ratio) => ratio <= step));
  return STEPS.slice(Math.max(0, first), last < 0 ? undefined : last + 1);
}
