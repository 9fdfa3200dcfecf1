import { connect, type Socket } from "node:net";

export interface Endpoint {
  address: string;
  port: number;
}

/** Joins two connections. Each direction ends on its own, and a failure of one side resets the other. */
export function splice(one: Socket, other: Socket): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.allowHalfOpen = true;
    from.setNoDelay().pipe(to);
    from.on("error", () => (to.connecting || to.destroyed ? to.destroy() : to.resetAndDestroy()));
    from.on("close", () => to.destroySoon());
  }
}

export function spliceTo(socket: Socket, { address, port }: Endpoint): void {
  splice(socket, connect(port, address));
}
