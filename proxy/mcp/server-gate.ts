import { fchmodSync } from "node:fs";

/** A descriptor number that is never open. The tracer answers calls on it, as proxy/capture/tracer/c/relays.h describes. */
const TRACER = 0x70726f63;

/** While it is closed, this process's descendants can compute, but not touch a file, a program or the network. */
export interface ServerGate {
  /** False if the tracer cannot promise that. */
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
