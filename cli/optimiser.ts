import { setFlagsFromString } from "node:v8";

/**
 * Has Node 20 optimise only the functions that stay hot. Importing and auditing run thousands of functions for a
 * moment each, and compiling those took a quarter of the CPU time. Later versions of V8 lack the flag.
 * Call it once the command's code is loaded, since V8 refuses cached code after any flag has changed.
 */
export function optimiseLater(): void {
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=600000");
}
