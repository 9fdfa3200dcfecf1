import type { Exit } from "../../trajectory/run.js";
import { printable } from "../../util/text.js";
import { joinControl } from "../control/client.js";
import type { ServerGate } from "./server-gate.js";
import { createServerGate } from "./server-gate.js";
import { relayStdio } from "./stdio-relay.js";
import { remoteWiretap, type Wiretap } from "./wiretap.js";

/** Carries an HTTP server's extra headers, one a line. They may hold keys, so they are not arguments. */
export const HEADERS_VARIABLE = "PROCTOR_MCP_HEADERS";

/**
 * Relays one server for this process's client, reporting to a run. `target` is the server's command, or
 * `--url URL` to offer an HTTP server on stdio, or `--url URL PORT` to offer it on a loopback port.
 */
export async function runRelay(controlFolder: string, name: string, target: string[]): Promise<Exit> {
  const client = { input: process.stdin, output: process.stdout };
  const [first, address = "", port] = target;
  if (first !== "--url") {
    const wiretap = await joinedWiretap(controlFolder, name, createServerGate());
    return relayStdio(target, wiretap, client).finally(wiretap.end);
  }

  const server = { url: new URL(address), headers: parseHeaders(process.env[HEADERS_VARIABLE]) };
  const openWiretap = () => joinedWiretap(controlFolder, name);
  if (port === undefined) {
    const { bridgeToHttp } = await import("./http-bridge.js");
    const wiretap = await openWiretap();
    await bridgeToHttp(server, wiretap, client).finally(wiretap.end);
  } else {
    const { serveHttp } = await import("./http-front.js");
    await serveHttp(server, Number(port), openWiretap);
  }
  return { code: 0 };
}

function parseHeaders(lines = ""): Record<string, string> {
  const pairs = [...lines.matchAll(/^([^:\n]+):(.*)$/gm)];
  return Object.fromEntries(pairs.map(([, name = "", value = ""]) => [name.toLowerCase(), value.trim()]));
}

/**
 * Reports a relay's traffic to the run whose control folder is given, and failures to the user as well.
 * If that run is over, the relay says so and works unrecorded.
 */
async function joinedWiretap(
  controlFolder: string,
  server: string,
  gate?: ServerGate,
): Promise<Wiretap & { end(): Promise<void> }> {
  const say = (text: string) => console.error(printable(`proctor: MCP server ${server}: ${text}`));
  const control = await joinControl(controlFolder, "mcp", { server, pid: process.pid });
  if (!control) say("the run has ended, so nothing is recorded");
  const remote = control && remoteWiretap(control, gate);
  return {
    message: (from, text) => remote?.message(from, text),
    missed: (reason) => remote?.missed(reason),
    failed(reason) {
      say(reason);
      remote?.failed(reason);
    },
    end: async () => control?.close(),
  };
}
