import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { basename } from "node:path";
import type { LaunchContext } from "../../agents/adapter.js";
import { fields } from "../../util/json.js";
import { proxyFor } from "../../util/outbound.js";
import { packagePath } from "../../util/package.js";
import type { ControlHandlers } from "../control/server.js";
import { type McpListener, trackExchanges } from "./exchanges.js";
import { createHttpSessions } from "./http-sessions.js";
import { receiveInto } from "./wiretap.js";

const RELAY = packagePath("dist/proxy/mcp/relay-main.js");

/** The recorder's end of the relays that run in processes of their own. Give it to `startControl`. */
export function mcpControlHandlers(listener: McpListener): ControlHandlers {
  return {
    mcp(about) {
      const { server, pid } = fields(about);
      const exchanges = trackExchanges(String(server), listener, typeof pid === "number" ? pid : undefined);
      return { message: receiveInto(exchanges), closed: exchanges.end };
    },
  };
}

/** Whether a program is the stdio relay. What it does itself is Proctor's doing; its children are the server. */
export function isMcpRelay(argv: readonly string[]): boolean {
  return argv[0] === process.execPath && argv[1] === RELAY;
}

/** The name of the server in a command that `isMcpRelay` holds for. */
export const relayedServerOf = (argv: readonly string[]) => argv[3] ?? "";

export interface McpWrapping extends Pick<LaunchContext, "wrapMcpCommand" | "wrapMcpUrl"> {
  close(): Promise<void>;
}

/**
 * Puts an agent's MCP servers behind relays. HTTP servers are reached from this process, outside any
 * sandbox, so one that `mayReach` refuses is left unwrapped.
 *
 * @example
 * const control = await startControl(scratch, mcpControlHandlers(listener));
 * const wrapping = await startMcpWrapping(control.folder, listener);
 */
export async function startMcpWrapping(
  controlFolder: string,
  listener: McpListener,
  mayReach: (url: URL) => boolean = () => true,
  screen?: (socket: Socket) => void,
): Promise<McpWrapping> {
  const routes = new Map<string, { upstream: URL; sessions: ReturnType<typeof createHttpSessions> }>();
  const server = createServer({ requestTimeout: 0 }, (incoming, outgoing) => {
    const route = routes.get(incoming.url ?? "");
    if (route) route.sessions.relay(incoming, outgoing, route.upstream);
    else outgoing.writeHead(404).end();
  });
  if (screen) server.on("connection", screen);
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    wrapMcpCommand(name, command) {
      const at = proctorMcpAt(command);
      if (at > 0) return command.toSpliced(at + 1, 0, "--join", controlFolder, "--name", name);
      return [process.execPath, RELAY, controlFolder, name, ...command];
    },
    wrapMcpUrl(name, url, env) {
      if (!URL.canParse(url) || !/^https?:/i.test(url) || !mayReach(new URL(url))) return url;
      // The relay cannot go through SOCKS.
      if (/^socks/i.test(proxyFor(new URL(url), env))) return url;
      // The path cannot be guessed, so other users of the machine cannot borrow the route.
      const path = `/${randomBytes(16).toString("hex")}`;
      const sessions = createHttpSessions(() => trackExchanges(name, listener), { mayReach, env });
      routes.set(path, { upstream: new URL(url), sessions });
      return `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
    },
    async close() {
      server.close().closeAllConnections();
      for (const { sessions } of routes.values()) await sessions.end();
    },
  };
}

/**
 * The index of `mcp` in a command that already runs `proctor mcp`, or -1. It avoids recording a server twice.
 */
function proctorMcpAt(command: string[]): number {
  const at = command.indexOf("mcp");
  const program = command[at - 1] ?? "";
  return basename(program) === "proctor" || program === packagePath("dist/cli/main.js") ? at : -1;
}
