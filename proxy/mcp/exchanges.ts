import type { Observation } from "../../trajectory/event.js";
import { fields } from "../../util/json.js";
import { messagesIn, type Side, type Wiretap } from "./wiretap.js";

const MAX_RECORDED_CHARACTERS = 2 ** 20;
const MAX_UNANSWERED = 10_000;

export type McpObservation = Extract<Observation, { kind: "mcp" }>;

/** Hints from the sender that help to attribute an MCP message. They are not verified. */
export interface McpOrigin {
  /** The model's id for the tool call, where the agent puts one in `_meta`. */
  callId?: string;
  /** The process whose descendants are the server. Absent for an HTTP server. */
  relayPid?: number;
}

export interface McpListener {
  /**
   * Called before a `tools/call` reaches the server, which waits for the promise. The function that it
   * resolves with is called once, with the request and its outcome. That observation skips `onObservation`.
   */
  onToolCall(request: McpObservation, origin: McpOrigin): Promise<(answered: McpObservation) => void>;
  /** Any other request with its outcome, a notification, or a gap. */
  onObservation(observation: Observation, origin: McpOrigin): void;
}

type Outcome = Pick<McpObservation, "outcome" | "result" | "error">;

/** Pairs the requests of one connection with their answers. `end` reports those that got none. */
export function trackExchanges(
  server: string,
  listener: McpListener,
  relayPid?: number,
): Wiretap & { end(): void } {
  const unanswered = new Map<string, (outcome: Outcome) => void>();
  const keyOf = (asker: Side, id: unknown) => `${asker} ${JSON.stringify(id)}`;

  function observed(from: Side, method: string, outcome: Outcome["outcome"]): McpObservation {
    return { kind: "mcp", time: Date.now(), pid: null, outcome, server, method, from };
  }

  function settle(key: string, outcome: Outcome): void {
    unanswered.get(key)?.(outcome);
    unanswered.delete(key);
  }

  function settleAll(outcome: Outcome): void {
    for (const key of unanswered.keys()) settle(key, outcome);
  }

  async function see(from: Side, message: Record<string, unknown>): Promise<void> {
    const { id, method, params } = message;
    if (typeof method !== "string")
      return settle(keyOf(from === "client" ? "server" : "client", id), outcomeOf(message));

    const { name, requestId, _meta } = fields(params);
    const callsTool = from === "client" && method === "tools/call";
    const origin = { callId: callIdIn(_meta), relayPid };
    const request = observed(from, method, "unknown");
    if (callsTool) request.tool = String(name);
    if (params !== undefined) request.params = bounded(params);
    const report = callsTool
      ? await listener.onToolCall(request, origin)
      : (observation: McpObservation) => listener.onObservation(observation, origin);

    if (method === "notifications/cancelled")
      settle(keyOf(from, requestId), { outcome: "unknown", error: { message: "cancelled" } });
    if (id === undefined) return report({ ...request, outcome: "ok" });

    const key = keyOf(from, id);
    // Give up on an earlier request with the same id, and on the oldest one if too many are unanswered.
    settle(key, { outcome: "unknown" });
    if (unanswered.size >= MAX_UNANSWERED) {
      const [oldest = key] = unanswered.keys();
      settle(oldest, { outcome: "unknown" });
    }
    unanswered.set(key, (outcome) => report({ ...request, ...outcome }));
  }

  return {
    async message(from, text) {
      for (const message of messagesIn(text)) await see(from, message);
    },
    missed(cause) {
      const reason = `MCP server ${server}: ${cause}, so it was not recorded`;
      listener.onObservation(
        { kind: "gap", time: Date.now(), pid: null, outcome: "unknown", reason },
        { relayPid },
      );
    },
    failed(reason) {
      const failure = { outcome: "failed", error: { message: reason } } as const;
      if (unanswered.size > 0) return settleAll(failure);
      listener.onObservation(
        { ...observed("server", "proctor/server-failed", "failed"), ...failure },
        { relayPid },
      );
    },
    end: () => settleAll({ outcome: "unknown" }),
  };
}

function outcomeOf({ result, error }: Record<string, unknown>): Outcome {
  if (error !== undefined) return { outcome: "failed", error: bounded(error) };
  return { outcome: fields(result).isError === true ? "failed" : "ok", result: bounded(result) };
}

function callIdIn(meta: unknown): string | undefined {
  const id = fields(meta)["claudecode/toolUseId"] ?? fields(meta).callId;
  return typeof id === "string" ? id : undefined;
}

/** A value of any size, as it is recorded: a large one keeps its start and says how large it was. */
function bounded(value: unknown): unknown {
  const json = JSON.stringify(value) ?? "";
  if (json.length <= MAX_RECORDED_CHARACTERS) return value;
  return { truncated: true, characters: json.length, start: json.slice(0, MAX_RECORDED_CHARACTERS) };
}
