import type { Exit } from "../../trajectory/run.js";
import { joinedWiretap } from "./joined-wiretap.js";
import { relayStdio } from "./stdio-relay.js";

/** Carries an HTTP server's extra headers, one a line. They may hold keys, so they are not arguments. */
export const HEADERS_VARIABLE = "PROCTOR_MCP_HEADERS";

/**
 * Relays one server for this process's client, reporting to a run. `target` is the server's command, or
 * `--url URL` to offer an HTTP server on stdio, or `--url URL PORT` to offer it on a loopback port.
 */
export async function runRelay(controlFolder: string, name: string, target: string[]): Promise<Exit> {
  const openWiretap = () => joinedWiretap(controlFolder, name);
  const [first, address = "", port] = target;
  const server = () => ({ url: new URL(address), headers: parseHeaders(process.env[HEADERS_VARIABLE]) });
  if (first === "--url" && port !== undefined) {
    await (await import("./http-front.js")).serveHttp(server(), Number(port), openWiretap);
    return { code: 0 };
  }

  const wiretap = await openWiretap();
  const client = { input: process.stdin, output: process.stdout };
  try {
    if (first !== "--url") return await relayStdio(target, wiretap, client);
    await (await import("./http-bridge.js")).bridgeToHttp(server(), wiretap, client);
    return { code: 0 };
  } finally {
    await wiretap.end();
  }
}

function parseHeaders(lines = ""): Record<string, string> {
  const pairs = [...lines.matchAll(/^([^:\n]+):(.*)$/gm)];
  return Object.fromEntries(pairs.map(([, name = "", value = ""]) => [name.toLowerCase(), value.trim()]));
}
