import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import type { Namespace } from "./namespace.js";
import { type Endpoint, spliceTo } from "./splice.js";

const keyOf = ({ address, port }: Endpoint) => `${address} ${port}`;

/** Servers inside or outside the namespace, each of which forwards to the same address and port on the other side. */
export interface PortForwards {
  open(endpoint: Endpoint): Promise<void>;
  has(endpoint: Endpoint): boolean;
  /** Closes every other forward. Connections that passed through one stay. */
  keepOnly(endpoints: Endpoint[]): void;
  close(): void;
}

export function forwardsOut(namespace: Namespace, onPass?: (endpoint: Endpoint) => void): PortForwards {
  return createForwards(namespace.listen, (connection, endpoint) => {
    onPass?.(endpoint);
    spliceTo(connection, endpoint);
  });
}

export function forwardsIn(namespace: Namespace): PortForwards {
  async function listen({ address, port }: Endpoint): Promise<Server | undefined> {
    const server = createServer({ pauseOnConnect: true }).listen(port, address);
    return once(server, "listening").then(
      () => server,
      () => undefined,
    );
  }
  return createForwards(listen, namespace.forward);
}

function createForwards(
  listen: (endpoint: Endpoint) => Promise<Server | undefined>,
  pass: (connection: Socket, endpoint: Endpoint) => void,
): PortForwards {
  const forwards = new Map<string, Promise<Server | undefined>>();
  const connections = new Set<Socket>();
  let closed = false;

  async function build(endpoint: Endpoint): Promise<Server | undefined> {
    const server = await listen(endpoint);
    if (!server) forwards.delete(keyOf(endpoint));
    server?.on("error", () => {});
    return server?.on("connection", (connection) => {
      connections.add(connection.on("close", () => connections.delete(connection)));
      pass(connection, endpoint);
    });
  }

  function keepOnly(endpoints: Endpoint[]): void {
    const kept = new Set(endpoints.map(keyOf));
    for (const [key, forward] of forwards) {
      if (kept.has(key)) continue;
      forwards.delete(key);
      forward.then((server) => server?.close());
    }
  }

  return {
    async open(endpoint) {
      if (closed) return;
      if (!forwards.has(keyOf(endpoint))) forwards.set(keyOf(endpoint), build(endpoint));
      await forwards.get(keyOf(endpoint));
    },
    has: (endpoint) => forwards.has(keyOf(endpoint)),
    keepOnly,
    close() {
      closed = true;
      keepOnly([]);
      for (const connection of connections) connection.destroy();
    },
  };
}
