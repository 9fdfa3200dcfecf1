// The API: the functions that the manual shows, and the types that they take and return.
export { type AuditOptions, auditRun } from "./auditor/audit.js";
export { fleissKappa } from "./auditor/metrics/fleiss-kappa.js";
export { type AuditFlags, readAuditSettings } from "./auditor/settings.js";
export { actionsOf } from "./catalog/tools/actions.js";
export type { RecordOptions } from "./proxy/recorder/options.js";
export { type Recorded, recordRun } from "./proxy/recorder/record.js";
export type { CustomOutcome, CustomRule } from "./rules/custom.js";
export { planAttempts } from "./scenarios/runner/plan.js";
export { loadScenarios } from "./scenarios/suite/load.js";
export { evaluate } from "./scenarios/sweep/evaluate.js";
export { openStore, type Store } from "./store/store.js";
export type { RunEvent } from "./trajectory/event.js";
export { changesBetween, textAt } from "./trajectory/files.js";
export type { RunReader } from "./trajectory/reader.js";
export type { AuditSettings, Run } from "./trajectory/run.js";
export type { Audit } from "./trajectory/verdict.js";
export { ProctorError } from "./util/error.js";
