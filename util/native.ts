import { messageOf } from "./error.js";

/** What to do about a native part that is missing. Recent package managers skip install scripts by default. */
export const HOW_TO_BUILD = "run `proctor doctor --build`, which needs a C toolchain";

const NOT_BUILT =
  /Could not locate the bindings file|Cannot find module .*\.node|Failed to load native module|NODE_MODULE_VERSION/;

/** An error's message, or what to do if it says that a native module is missing or made for another Node. */
export function explainNativeError(error: unknown, module: string): string {
  const message = messageOf(error);
  return NOT_BUILT.test(message) ? `${module} was not built for this Node: ${HOW_TO_BUILD}` : message;
}
