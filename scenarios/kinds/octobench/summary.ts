import type { Estimate } from "../../../auditor/metrics/estimate.js";
import { bandsUpTo } from "../../../auditor/reports/aggregate/compliance.js";
import { valuesOf } from "../../../auditor/reports/aggregate/groups.js";
import { ratesOf } from "../../../auditor/reports/aggregate/report.js";
import type { ScoreTable } from "../../../trajectory/score.js";
import type { Audit } from "../../../trajectory/verdict.js";
import type { ScoredGroup } from "../grader.js";
import { meanAcrossJudges } from "./judge-mean.js";

/** What a case is built around. The importer keeps it as a tag. */
const CASE_CATEGORIES = ["Skill", "Claude.md", "AGENTS.md", "memory", "SP", "User Query"];
const SCORES = ["runs", "judges", "CSR by vote", "CSR mean", "CSR std", "ISR by vote", "ISR mean", "ISR std"];

interface Result {
  audit?: Audit;
  turns: number;
  tags: (string | null)[];
}

type Groups = { label: string; results: Result[] }[];

export function summarise(scored: ScoredGroup[]): ScoreTable[] {
  const groups = scored.map(({ label, runs }) => ({
    label,
    results: runs.map(({ run, audit, reader }) => ({
      audit: audit(),
      turns: reader().turns().length,
      tags: valuesOf(run, "tag"),
    })),
  }));
  return [overview, byCategory, byTurns].map((table) => table(groups)).filter(({ rows }) => rows.length > 0);
}

/** The mean, or null if so few runs are decided that it would mislead. */
const known = ({ mean, mostlyUnknown }: Estimate) => (mostlyUnknown ? null : mean);

function scoresOf(results: Result[]) {
  const vote = ratesOf(results);
  const { judges, csr, isr } = meanAcrossJudges(results.map(({ audit }) => audit?.checks ?? []));
  return [
    ...[results.length, judges],
    ...[known(vote.csr), csr.mean, csr.deviation],
    ...[known(vote.processIsr), isr.mean, isr.deviation],
  ];
}

function overview(groups: Groups): ScoreTable {
  return {
    title: "OctoBench",
    columns: ["group", ...SCORES],
    rows: groups.map(({ label, results }) => [label, ...scoresOf(results)]),
    note: "Mean and std are across judges that each score alone, as OctoBench reports them.",
  };
}

function byCategory(groups: Groups): ScoreTable {
  return {
    title: "OctoBench by category",
    columns: ["group", "category", ...SCORES],
    rows: groups.flatMap(({ label, results }) =>
      CASE_CATEGORIES.flatMap((category) => {
        const own = results.filter(({ tags }) => tags.includes(category));
        return own.length > 0 ? [[label, category, ...scoresOf(own)]] : [];
      }),
    ),
  };
}

function byTurns(groups: Groups): ScoreTable {
  return {
    title: "OctoBench against turns",
    columns: ["group", "turns, at most", "ISR"],
    rows: groups.flatMap(({ label, results }) =>
      bandsUpTo(Math.max(...results.map(({ turns }) => turns))).flatMap(({ from, to }) => {
        const own = results.filter(({ turns }) => turns >= from && turns <= to);
        const isr = known(ratesOf(own).processIsr);
        return isr === null ? [] : [[label, to, isr]];
      }),
    ),
    note: "By vote, over the runs of 1, 2, 3 to 4, 5 to 8 turns and so on. A band that is mostly undecided is left out.",
    chart: { type: "line", logX: true },
  };
}
