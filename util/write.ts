import type { Writable } from "node:stream";

/**
 * Writes with backpressure. Returns a promise only if the stream is full, which resolves when it drains or
 * closes.
 */
export function write(destination: Writable, bytes: Buffer | string): Promise<void> | undefined {
  if (destination.write(bytes) || destination.destroyed) return undefined;
  return new Promise((resolve) => {
    const done = () => {
      destination.off("drain", done).off("close", done).off("error", done);
      resolve();
    };
    destination.on("drain", done).on("close", done).on("error", done);
  });
}
