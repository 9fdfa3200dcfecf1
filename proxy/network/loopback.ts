import { isLoopback } from "./allow-list.js";
import { tcpListeners } from "./listeners.js";
import type { Namespace } from "./namespace.js";
import { forwardsIn, forwardsOut, type PortForwards } from "./port-forwards.js";
import type { Endpoint } from "./splice.js";

const REFRESH_MS = 500;
const LOOPBACK_OF_WILDCARD: Record<string, string[]> = {
  "0.0.0.0": ["127.0.0.1"],
  "::": ["127.0.0.1", "::1"],
};

export type IsShared = (port: number) => boolean;

export interface SharedLoopback {
  /** Stops the agent from reaching this port on the machine's loopback. */
  withhold(port: number): void;
  close(): void;
}

/**
 * Makes the TCP servers on each side's loopback reachable from the other: the model proxy and a local
 * database for the agent, the agent's dev server for the user's browser.
 */
export async function shareLoopback(
  namespace: Namespace,
  isShared: IsShared = () => true,
): Promise<SharedLoopback> {
  const [outward, inward] = [forwardsOut(namespace), forwardsIn(namespace)];
  const withheld = new Set<number>();
  let outside: Endpoint[] = [];
  let timer: NodeJS.Timeout | undefined;
  let closed = false;

  /** A side's own servers, without the forwards that listen on that side. */
  async function serversOf(pid: number, forwardsThere: PortForwards): Promise<Endpoint[]> {
    return (await tcpListeners(pid))
      .filter((listener) => isLoopback(listener.address) && !forwardsThere.has(listener))
      .flatMap(({ address, port }) =>
        (LOOPBACK_OF_WILDCARD[address] ?? [address]).map((each) => ({ address: each, port })),
      );
  }

  const permitted = () => outside.filter(({ port }) => isShared(port) && !withheld.has(port));

  async function refresh(): Promise<void> {
    const inside = await serversOf(namespace.pid, outward);
    outside = await serversOf(process.pid, inward);
    outward.keepOnly(permitted());
    inward.keepOnly(inside);
    await Promise.all([...permitted().map(outward.open), ...inside.map(inward.open)]);
    if (!closed) timer = setTimeout(refresh, REFRESH_MS);
  }

  await refresh();
  return {
    withhold(port) {
      withheld.add(port);
      outward.keepOnly(permitted());
    },
    close() {
      closed = true;
      clearTimeout(timer);
      outward.close();
      inward.close();
    },
  };
}
