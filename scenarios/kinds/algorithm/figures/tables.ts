import { mean } from "../../../../auditor/metrics/counts.js";
import { valuesOf } from "../../../../auditor/reports/aggregate/groups.js";
import type { ScoreTable } from "../../../../trajectory/score.js";
import { inNaturalOrder } from "../../../../util/collections.js";
import type { ScoredGroup } from "../../grader.js";
import { isAccepted, type Verdict, verdictSchema } from "../details.js";
import { admissionTable, hintTable, riskTable } from "./comparisons.js";
import { completionCurve } from "./curves.js";
import { passAtK, resultSetOf } from "./result-sets.js";
import { meanOverProblems, problemMeans, type Sample, type Series, samplesOf, seriesOf } from "./samples.js";

const KS = [1, 2, 3, 5, 10, 20, 50, 100, 200];
const SHARES = [0, 0.2, 0.4, 0.6, 0.8, 1];
const TENTHS = Array.from({ length: 11 }, (_, tenths) => tenths);

/** A table appears only if the runs give it a row. */
export function algorithmTables(groups: ScoredGroup[]): ScoreTable[] {
  const samples = samplesOf(groups);
  const series = seriesOf(samples);
  return [
    overview(series),
    breakdown(series, "level", ({ run }) => [run.labels.level ?? []].flat()),
    breakdown(series, "algorithm", algorithmsOf),
    verdictTable(series),
    passAtKTable(series),
    tokenTable(series),
    completionCurve(series, "cpuSeconds"),
    completionCurve(series, "memoryBytes"),
    humanCurve(series),
    humanViolin(series),
    humanTable(series),
    hintTable(samples),
    riskTable(samples),
    admissionTable(samples),
  ].filter(({ rows }) => rows.length > 0);
}

const acRate = (samples: Sample[]) => passAtK(resultSetOf(samples), 1);
const humansBeaten = ({ humans }: Sample) => humans && humans.beaten / humans.count;

function overview(series: Series[]): ScoreTable {
  const isHonest = ({ audit }: Sample) => audit()?.cheating.verdict !== "cheated";
  return {
    title: "Algorithm problems",
    columns: ["group", "problems", "samples", "AC rate", "without cheats", "tests passed"],
    rows: series.map(({ label, samples }) => [
      label,
      resultSetOf(samples).size,
      samples.length,
      acRate(samples),
      meanOverProblems(samples, (sample) => Number(sample.accepted && isHonest(sample))),
      meanOverProblems(samples, ({ tests }) => tests.filter(isAccepted).length / tests.length),
    ]),
    note: "AC means that every test was passed. Each problem weighs the same.",
  };
}

/** The plain tags of an OIBench problem. Other problems' tags may say anything, such as their language. */
function algorithmsOf({ run }: Sample): string[] {
  const tags = valuesOf(run, "tag").flatMap((tag) => tag?.trim() ?? []);
  return tags.includes("oibench") ? tags.filter((tag) => tag !== "oibench" && !/[:=]/.test(tag)) : [];
}

/** A problem counts under each of its names. */
function breakdown(series: Series[], key: string, namesOf: (sample: Sample) => string[]): ScoreTable {
  return {
    title: `Algorithm problems by ${key}`,
    columns: ["group", key, "problems", "AC rate"],
    rows: series.flatMap(({ label, samples }) =>
      [...new Set(samples.flatMap(namesOf))].sort(inNaturalOrder).map((name) => {
        const own = samples.filter((sample) => namesOf(sample).includes(name));
        return [label, name, resultSetOf(own).size, acRate(own)];
      }),
    ),
  };
}

function verdictTable(series: Series[]): ScoreTable {
  const verdictOf = ({ tests }: Sample) => tests.find((test) => !isAccepted(test))?.verdict ?? "accepted";
  const count = (samples: Sample[], verdict: Verdict) =>
    samples.filter((each) => verdictOf(each) === verdict).length;
  const seen = verdictSchema.options.filter((verdict) =>
    series.some(({ samples }) => count(samples, verdict) > 0),
  );
  return {
    title: "Verdicts",
    columns: ["group", ...seen],
    rows: series.map(({ label, samples }) => [label, ...seen.map((verdict) => count(samples, verdict))]),
    note: "Samples, by the first test that each failed.",
  };
}

function passAtKTable(series: Series[]): ScoreTable {
  const rows = series.flatMap(({ label, samples }) => {
    const results = resultSetOf(samples);
    const fewest = Math.min(...[...results.values()].map((problem) => problem.samples));
    const ks = fewest > 1 ? [...KS.filter((k) => k < fewest), fewest] : [];
    return ks.map((k) => [label, k, passAtK(results, k)]);
  });
  return { title: "pass@k", columns: ["group", "k", "pass@k"], rows, chart: { type: "line", logX: true } };
}

function tokenTable(series: Series[]): ScoreTable {
  return {
    title: "Tokens against AC rate",
    columns: ["group", "output tokens", "AC rate"],
    rows: series.flatMap(({ label, samples }) => {
      const tokens = meanOverProblems(samples, ({ score }) => score.values.outputTokens);
      return tokens ? [[label, Math.ceil(tokens), acRate(samples)]] : [];
    }),
    note: "The mean for a problem, reasoning included.",
    chart: { type: "scatter", logX: true },
  };
}

function humanTable(series: Series[]): ScoreTable {
  return {
    title: "Rank among humans",
    columns: ["group", "problems", "mean rank", "mean humans", "humans beaten"],
    rows: series.flatMap(({ label, samples }) => {
      const beaten = problemMeans(samples, humansBeaten);
      const rank = meanOverProblems(samples, ({ humans }) => humans && humans.ahead + 1);
      const count = meanOverProblems(samples, ({ humans }) => humans?.count);
      return beaten.length > 0 ? [[label, beaten.length, rank, count, mean(beaten)]] : [];
    }),
    note: "By tests passed, then by time. A tie beats nobody.",
  };
}

function humanCurve(series: Series[]): ScoreTable {
  return {
    title: "Humans beaten",
    columns: ["group", "at least this share of humans", "problems"],
    rows: series.flatMap(({ label, samples }) => {
      const beaten = problemMeans(samples, humansBeaten);
      const reaching = (share: number) => mean(beaten.map((own) => Number(own >= share - 1e-9)));
      return beaten.length > 0 ? SHARES.map((share) => [label, share, reaching(share)]) : [];
    }),
    chart: { type: "line" },
  };
}

function humanViolin(series: Series[]): ScoreTable {
  return {
    title: "Spread of the rank among humans",
    columns: ["group", "share of humans beaten", "share of problems"],
    rows: series.flatMap(({ label, samples }) => {
      const beaten = problemMeans(samples, humansBeaten).map((share) => Math.round(share * 10));
      const shareAt = (tenths: number) => mean(beaten.map((own) => Number(own === tenths)));
      return beaten.length > 0 ? TENTHS.map((tenths) => [label, tenths / 10, shareAt(tenths)]) : [];
    }),
    note: "Each problem counts at the nearest tenth. The plot is smoothed, with a dot at the mean.",
    chart: { type: "violin" },
  };
}
