import type { Socket } from "node:net";
import type { AgentAdapter, Invocation, Prepared } from "../../agents/adapter.js";
import { loopbackDirect } from "../../agents/redirect.js";
import type { Observation } from "../../trajectory/event.js";
import { isFromThisUser } from "../../util/connection-owner.js";
import { startControl } from "../control/server.js";
import type { ConversationSinks } from "../conversation-sink.js";
import type { McpListener } from "../mcp/exchanges.js";
import { mcpControlHandlers, startMcpWrapping } from "../mcp/wrapping.js";
import { startModelProxy } from "../model/proxy.js";
import type { Steer } from "../model/steer.js";

const LOOPBACK = /^(127\.0\.0\.1|::ffff:127\.0\.0\.1|localhost)$/;

export interface ProxyOptions {
  scratch: string;
  sinks: ConversationSinks;
  mcp: McpListener;
  mayReach?(url: URL): boolean;
  steer?: Steer;
}

/** The model proxy, the MCP relays and the control endpoint of one run. */
export async function startProxies({ scratch, sinks, mcp, mayReach, steer }: ProxyOptions) {
  // First, because it writes to disk: if that fails, no server is left to keep Proctor from exiting.
  const control = await startControl(scratch, mcpControlHandlers(mcp));
  /**
   * A route's secret path keeps other users out. If it is on a command line they can read it, so check the
   * user.
   */
  let isPublic = false;
  function screen(socket: Socket): void {
    if (isPublic && !isFromThisUser(socket)) socket.destroy();
  }
  const model = await startModelProxy(sinks, steer, screen);
  const wrapping = await startMcpWrapping(control.folder, mcp, mayReach, screen);
  const ports = new Set<number>();

  function notePort(url: string): string {
    ports.add(Number(new URL(url).port));
    return url;
  }

  function noteCommand(prepared: Prepared): Prepared {
    isPublic ||= [...ports].some((port) => prepared.command.some((word) => word.includes(`:${port}/`)));
    return prepared;
  }

  return {
    /** The agent's command and environment, pointed at the proxies. */
    redirect: (adapter: AgentAdapter, { command, env }: Invocation, cwd: string): Prepared =>
      noteCommand(
        adapter.prepare({
          command,
          env: { ...env, ...loopbackDirect(env), ...control.env },
          cwd,
          scratch,
          routeModel: (upstream, settings) =>
            notePort(model.route(upstream, { ...process.env, ...env, ...settings })),
          routeAnyModel: (expected) =>
            notePort(
              model.routeAny((named) => {
                if (!mayReach) return named;
                // An offline agent can use this route itself, so allow only known hosts, and ignore any proxy
                // that it names.
                const isExpected = expected.some((base) => new URL(base).origin === named.url.origin);
                return isExpected || mayReach(named.url)
                  ? { ...named, env: { ...process.env, ...env } }
                  : undefined;
              }),
            ),
          wrapMcpCommand: wrapping.wrapMcpCommand,
          wrapMcpUrl(name, url, settings) {
            const wrapped = wrapping.wrapMcpUrl(name, url, { ...process.env, ...env, ...settings });
            return wrapped === url ? url : notePort(wrapped);
          },
        }),
      ),
    warmUp: model.warmUp,
    listensOn: (port: number) => ports.has(port),
    isReachedBy: ({ address, port }: Extract<Observation, { kind: "connect" }>) =>
      port === null ? address.startsWith(control.folder) : ports.has(port) && LOOPBACK.test(address),
    close: async () => void (await Promise.all([model.close(), wrapping.close(), control.close()])),
  };
}
