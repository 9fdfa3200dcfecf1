export { type AuditOptions, auditRun } from "./auditor/audit.js";
export { activityOf } from "./auditor/metrics/activity/activity.js";
export { csr } from "./auditor/metrics/csr.js";
export { fleissKappa } from "./auditor/metrics/fleiss-kappa.js";
export { isr } from "./auditor/metrics/isr.js";
export { krippendorffAlpha } from "./auditor/metrics/krippendorff-alpha.js";
export { processIsr } from "./auditor/metrics/process-isr.js";
export { type CompareOptions, type Comparison, compareOn } from "./auditor/reports/aggregate/compare.js";
export { type Report, type ReportOptions, reportOn } from "./auditor/reports/aggregate/report.js";
export { exportRewards } from "./auditor/reports/rewards.js";
export { terminalReport } from "./auditor/reports/terminal.js";
export { currentAudit, recordDecision } from "./auditor/review/decisions.js";
export { type AuditFlags, readAuditSettings } from "./auditor/settings.js";
export { actionsOf } from "./catalog/tools/actions.js";
export { exportAtif } from "./formats/atif/export.js";
export { exportGit } from "./formats/git/export.js";
export { type ImportOptions, type ImportReport, importLogs } from "./formats/import/import-logs.js";
export { recordMcpServer } from "./proxy/recorder/mcp-server.js";
export type { Recording, RecordOptions } from "./proxy/recorder/options.js";
export { type Recorded, recordRun } from "./proxy/recorder/record.js";
export { detectCheating } from "./rules/cheating.js";
export type { CustomOutcome, CustomRule } from "./rules/custom.js";
export { parseRuleFile, type RuleFile } from "./rules/rule-file.js";
export { type LintFinding, type LintReport, lintTests } from "./rules/test-lint/lint-tests.js";
export { type BuildOptions, buildScenarios } from "./scenarios/build.js";
export { checkScenario } from "./scenarios/check.js";
export { readResultSet } from "./scenarios/kinds/algorithm/figures/read-results.js";
export {
  admissions,
  contaminationRisk,
  passAtK,
  type ResultSet,
} from "./scenarios/kinds/algorithm/figures/result-sets.js";
export { dummyPassRate } from "./scenarios/kinds/rebuild/builder/dummy-pass-rate.js";
export { importWithScores } from "./scenarios/kinds/rebuild/import/results.js";
export { scoreTables } from "./scenarios/kinds/summary.js";
export { planAttempts } from "./scenarios/runner/plan.js";
export { type Script, startScriptedModel } from "./scenarios/scripted/server.js";
export { importScenarios } from "./scenarios/suite/import.js";
export { loadScenario, loadScenarios } from "./scenarios/suite/load.js";
export { evaluate } from "./scenarios/sweep/evaluate.js";
export { leaderboardOf } from "./scenarios/sweep/leaderboard.js";
export { exportBundle } from "./store/bundle/export.js";
export { collectGarbage, removeRuns } from "./store/remove.js";
export { restoreSnapshot } from "./store/restore.js";
export type { RunSummary } from "./store/runs.js";
export { openStore, type Store } from "./store/store.js";
export { type Verification, verifyRun } from "./store/verify.js";
export type { Finding } from "./trajectory/cheating.js";
export type { CheckResult } from "./trajectory/check.js";
export type {
  Message,
  ToolCall,
  ToolDefinition,
  ToolResult,
  Turn,
  Usage,
} from "./trajectory/conversation.js";
export type { Actor, EventKind, EventOf, RunEvent } from "./trajectory/event.js";
export { changesBetween, textAt } from "./trajectory/files.js";
export type { EventFilter, RunReader } from "./trajectory/reader.js";
export type { AuditSettings, Coverage, Run } from "./trajectory/run.js";
export type { Score, ScoreTable } from "./trajectory/score.js";
export type { Audit, Decision, TestResult } from "./trajectory/verdict.js";
export { ProctorError } from "./util/error.js";
export { exportHtml } from "./viewer/export-html.js";
export { type ReplayOptions, replayCommand } from "./viewer/replay/exec.js";
export { startViewer, type Viewer, type ViewerOptions } from "./viewer/server.js";
