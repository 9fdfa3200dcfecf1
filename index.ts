export { restoreSnapshot } from "./store/restore.js";
export type { RunSummary } from "./store/runs.js";
export { openStore, type Store } from "./store/store.js";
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
export { ProctorError } from "./trajectory/error.js";
export type { Actor, EventKind, EventOf, RunEvent } from "./trajectory/event.js";
export { changesBetween, textAt } from "./trajectory/files.js";
export type { EventFilter, RunReader } from "./trajectory/reader.js";
export type { Coverage, Run } from "./trajectory/run.js";
export type { Trajectory } from "./trajectory/trajectory.js";
export type { Audit, Decision, TestResult } from "./trajectory/verdict.js";
