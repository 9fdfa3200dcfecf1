import type { OpenCall } from "../attribution/open-calls.js";
import type { McpListener, McpObservation, McpOrigin } from "../mcp/exchanges.js";
import type { Intake } from "./intake.js";
import type { Session } from "./session.js";

/** Ties MCP messages, and what the server does while it answers, to the model's call. */
export function createMcpListener(session: Session, intake: Intake): McpListener {
  const { calls, attributor } = session;

  function callFor({ tool = "", params }: McpObservation, { callId }: McpOrigin): OpenCall | undefined {
    const plain = (name: string) => name.replace(/\W/g, "_");
    const named = calls.all.filter(({ call }) => plain(call.name).endsWith(plain(tool)));
    const sent = JSON.stringify((params as { arguments?: unknown } | undefined)?.arguments);
    const unstarted = named.filter(({ started }) => !started);
    return (
      calls.all.find(({ call }) => call.id === callId) ??
      unstarted.find(({ call }) => JSON.stringify(call.input) === sent) ??
      unstarted[0] ??
      calls.mentioning(tool) ??
      calls.only()
    );
  }

  return {
    async onToolCall(request, origin) {
      const capture = await session.capture;
      const call = callFor(request, origin);
      if (call) call.started = true;
      // Flush so that the server's earlier events are not attributed to this call. When MCP calls are turns,
      // opening the call has just done that.
      if (!attributor.adapter.mcpCallsAreTurns) await capture.flush();
      const stopServing = call && origin.relayPid ? attributor.serve(origin.relayPid, call) : undefined;
      return (answered) => {
        intake.record(answered, call ?? "unplaced");
        void capture.flush().then(stopServing);
      };
    },
    onObservation(observation) {
      // Listing tools and the like is housekeeping, but it is the model that asks for a resource or a prompt.
      const asked = observation.kind !== "mcp" || /^(resources\/read|prompts\/get)$/.test(observation.method);
      intake.record(observation, asked ? (calls.only() ?? "unplaced") : "harness");
    },
  };
}
