import { lookup } from "node:dns/promises";
import { networkInterfaces } from "node:os";
import { type AllowList, isLoopback, USUAL_PORTS } from "./allow-list.js";
import { tcpListeners } from "./listeners.js";
import type { Namespace } from "./namespace.js";
import { forwardsOut } from "./port-forwards.js";
import type { Endpoint } from "./splice.js";

export interface AllowedHosts {
  /** The real addresses of an allowed host, once they can be reached from inside. */
  resolve(host: string): Promise<string[]>;
  reaches(endpoint: Endpoint): boolean;
  nameOf(address: string): string | undefined;
  close(): void;
}

/** Forwards each allowed host at its real address, so that TLS and the recorded addresses are unchanged. */
export async function admitHosts(
  namespace: Namespace,
  allowed: AllowList,
  onConnect: (endpoint: Endpoint, host?: string) => void,
): Promise<AllowedHosts> {
  const names = new Map<string, string>();
  const forwards = forwardsOut(namespace, (endpoint) => onConnect(endpoint, names.get(endpoint.address)));

  async function resolve(host: string): Promise<string[]> {
    const found = await lookup(host, { all: true, family: 4 }).catch(() => []);
    for (const { address } of found.filter((each) => !isLoopback(each.address))) {
      if (host !== address) names.set(address, host);
      const named = allowed.portsOf(host);
      const ports = named.filter((port) => port !== null);
      if (named.includes(null)) ports.push(...USUAL_PORTS, ...(await ownPorts(address)));
      await Promise.all(ports.map((port) => forwards.open({ address, port })));
    }
    return found.map(({ address }) => address);
  }

  // Open these forwards now: connecting to an IP address or a name in /etc/hosts makes no DNS query.
  await Promise.all(allowed.hosts.map(resolve));
  return { resolve, reaches: forwards.has, nameOf: (address) => names.get(address), close: forwards.close };
}

/** The TCP ports on which this machine listens at `address`, if that is one of its own. */
async function ownPorts(address: string): Promise<number[]> {
  const own = Object.values(networkInterfaces()).some((all) => all?.some((each) => each.address === address));
  return (await tcpListeners(process.pid))
    .filter(
      (listener) => listener.address === address || (own && ["0.0.0.0", "::"].includes(listener.address)),
    )
    .map(({ port }) => port);
}
