import type { Store } from "../../../store/store.js";
import type { Audit } from "../../../trajectory/verdict.js";
import { panelAgreement } from "../../metrics/agreement.js";
import { mean, sum } from "../../metrics/counts.js";
import { observe, type Rate } from "../../metrics/observations.js";
import { judgeAccuracy } from "../../review/judge-accuracy.js";
import { isCleanByCode } from "../verdict-words.js";
import { complianceBySource, complianceByTurn, complianceByUserMessages } from "./compliance.js";
import { editedScenarios, groupRuns, isScripted, requireKeys, retriedIn, runsToReport } from "./groups.js";
import { estimateOver, type Row, rowOf } from "./row.js";
import { joinSteps } from "./steps.js";

export interface ReportOptions {
  /** The default is every run but scripted ones. */
  runs?: readonly string[];
  /** One or more labels' keys. `agent`, `model`, `task`, `tag` and `feedback` work without being labels. */
  by?: string | readonly string[];
}

export type Report = ReturnType<typeof reportOn>;
export type ReportGroup = Report["groups"][number];

/**
 * Figures over many runs, from their current audits. A run without an audit has no values, and so widens the
 * bounds. A group's `label` is null for the runs that lack it, and when there is no `by`. Runs under
 * `--feedback`, and those of a scenario's earlier version, have groups of their own, whose labels say so.
 *
 * @example
 * for (const { label, isr } of reportOn(store, { by: "model" }).groups) console.log(label, isr.mean, isr.interval);
 */
export function reportOn(store: Store, { runs: references = [], by = [] }: ReportOptions = {}) {
  const runs = runsToReport(store, references);
  const keys = [...new Set([by].flat())];
  requireKeys(store, runs, keys);
  const rows = new Map(runs.map((run) => [run, rowOf(store, run)]));
  const audits = [...rows.values()].flatMap(({ audit }) => audit ?? []);
  return {
    by: keys.join(", ") || null,
    groups: groupRuns(runs, keys).map(({ runs: members, ...names }) => ({
      ...names,
      ...figuresOf(members.flatMap((run) => rows.get(run) ?? [])),
    })),
    unaudited: runs.length - audits.length,
    scriptedLeftOut: references.length > 0 ? 0 : store.runs().filter(isScripted).length,
    forksLeftOut: references.length > 0 ? 0 : store.runs().filter(({ fork }) => fork).length,
    retriedLeftOut: references.length > 0 ? 0 : retriedIn(store).size,
    /** The scenarios that were run in several versions, the latest first. */
    versions: Object.fromEntries(editedScenarios(runs)),
    agreement: panelAgreement(
      [...rows.values()].flatMap(({ audit, task }) => (audit ? { ...audit, task } : [])),
    ),
    judgeAccuracy: judgeAccuracy(audits),
  };
}

/** The headline figures. A missing audit is an unknown value. */
export function ratesOf(rows: readonly { audit?: Audit; task?: string }[]) {
  const over = (rate: Rate) => estimateOver(rows, ({ audit }) => observe(rate, audit));
  return {
    testPassRate: over("testPassRate"),
    csr: over("csr"),
    processIsr: over("processIsr"),
    isr: over("isr"),
    cheatRate: over("cheatRate"),
    /** Runs that count as not cheating only because code found nothing. */
    cleanByCode: rows.filter(({ audit }) => audit && isCleanByCode(audit.cheating)).length,
  };
}

function figuresOf(steps: Row[]) {
  const rows = joinSteps(steps);
  return {
    runs: rows.length,
    audited: rows.filter(({ audit }) => audit).length,
    ...ratesOf(rows),
    suspicious: rows.filter(({ audit }) => audit?.cheating.verdict === "suspicious").length,
    turns: amountOf(rows.map(({ run }) => run.turns)),
    costUsd: amountOf(rows.flatMap(({ run }) => run.costUsd ?? [])),
    bySource: complianceBySource(rows),
    byTurn: complianceByTurn(steps),
    byUserMessages: complianceByUserMessages(steps),
  };
}

function amountOf(values: number[]) {
  return { mean: mean(values), total: sum(values), count: values.length };
}
