import type { OpenCall } from "./open-calls.js";

/**
 * Whom something belongs to: a tool call, the agent's housekeeping, or nobody known. What is `unplaced` is
 * audited as the agent's. `unknown` is a change whose process was not seen, which accuses nobody.
 */
export type Owner = OpenCall | "harness" | "unplaced" | "unknown";
