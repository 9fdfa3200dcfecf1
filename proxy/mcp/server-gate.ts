import { fchmodSync } from "node:fs";

/** A descriptor number that is never open. The tracer answers calls on it, as proxy/capture/tracer/c/relays.h describes. */
const TRACER = 0x70726f63;

/**
 * Pauses an MCP server. While the gate is closed, the tracer blocks this process's descendants whenever they
 * touch a file, start a program or use the network.
 */
export interface ServerGate {
  /** Closes the gate. Returns false if the tracer cannot guarantee the pause. */
  close(): boolean;
  open(): void;
}

function order(mode: number): boolean {
  try {
    fchmodSync(TRACER, mode);
    return true;
  } catch {
    return false;
  }
}

/** Call this before the server is started. Without a tracer the gate never closes. */
export function createServerGate(): ServerGate {
  let works = order(0);
  return {
    close() {
      works &&= order(1);
      return works;
    },
    open: () => void order(0),
  };
}
