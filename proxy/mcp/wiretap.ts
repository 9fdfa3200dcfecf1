import { isRecord } from "../../util/json.js";
import type { ControlClient } from "../control/client.js";
import type { ControlSession } from "../control/server.js";
import type { ServerGate } from "./server-gate.js";

export type Side = "client" | "server";

/** A larger message is relayed, and leaves a gap in place of its record. */
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** Listens to one MCP connection. A relay shows it each message, and forwards the original bytes. */
export interface Wiretap {
  /** The message is forwarded after the promise, if there is one. */
  message(from: Side, text: string): Promise<void> | undefined;
  /** Reports a message that was relayed but could not be read. */
  missed(reason: string): void;
  /** The server died or could not be reached. */
  failed(reason: string): void;
}

export const TOO_LARGE = `a message was larger than ${MAX_MESSAGE_BYTES / 2 ** 20} MB`;

/** The JSON-RPC messages in a text: one, a batch, or none if it is not JSON. */
export function messagesIn(text: string): Record<string, unknown>[] {
  try {
    const parsed: unknown = JSON.parse(text);
    return (Array.isArray(parsed) ? parsed : [parsed]).filter(isRecord);
  } catch {
    return [];
  }
}

/** The ids of the messages in a text that expect an answer. */
export function requestIdsIn(text: string): unknown[] {
  return messagesIn(text).flatMap((each) => ("id" in each && "method" in each ? [each.id] : []));
}

/**
 * A wiretap for a relay that runs in its own process. The recorder must learn of a tool call before the
 * server acts on it, so either the `gate` pauses the server or the message is held back here.
 */
export function remoteWiretap(control: ControlClient, gate?: ServerGate): Wiretap {
  let opening: Promise<void> | undefined;

  function announceCall(text: string): Promise<void> | undefined {
    // One call at a time, so that the recorder never falls behind.
    if (opening) return opening.then(() => announceCall(text));
    if (!gate?.close()) return control.ask({ from: "client", text });
    opening = control.ask({ from: "client", text }).then(() => {
      opening = undefined;
      gate.open();
    });
    return undefined;
  }

  return {
    message(from, text) {
      const callsTool = from === "client" && messagesIn(text).some(({ method }) => method === "tools/call");
      return callsTool ? announceCall(text) : control.tell({ from, text });
    },
    missed: (reason) => control.tell({ missed: reason }),
    failed: (reason) => control.tell({ failed: reason }),
  };
}

/** The recorder's end of `remoteWiretap`. */
export function receiveInto(wiretap: Wiretap): ControlSession["message"] {
  return (body) => {
    if (!isRecord(body)) return;
    const { from, text, missed, failed } = body;
    if (typeof missed === "string") return wiretap.missed(missed);
    if (typeof failed === "string") return wiretap.failed(failed);
    if ((from === "client" || from === "server") && typeof text === "string")
      return wiretap.message(from, text);
  };
}
