import type { OpenCall } from "./open-calls.js";

/**
 * Who an event belongs to: a tool call, or the agent's housekeeping (`harness`). An `unplaced` event matches
 * no call, but is still audited as the agent's. An `unknown` one is a change whose process was not seen, or
 * the work of a hook that may be running the agent's code, so it is not held against the agent.
 */
export type Owner = OpenCall | "harness" | "unplaced" | "unknown";
