import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { HOW_TO_BUILD } from "../../../util/native.js";
import { packagePath } from "../../../util/package.js";
import type { CaptureBackend } from "../capture.js";
import { connectTracer } from "./connection.js";

const FULL = { level: "full" } as const;

/** A back end that runs the tracer. `program` is for a build other than the installed one. */
export function kernelBackend(
  name: "notify" | "ptrace",
  program = packagePath("dist/native/tracer"),
): CaptureBackend {
  return {
    name,
    coverage: { exec: FULL, read: FULL, write: FULL, network: FULL },
    async probe() {
      if (process.platform !== "linux") return "it needs Linux";
      if (!existsSync(program)) return `the tracer was not built: ${HOW_TO_BUILD}`;
      return new Promise((resolve) =>
        execFile(program, [name], { env: {}, timeout: 30_000 }, (error, reason) =>
          resolve(error ? reason.trim() || `the tracer could not run: ${error.message.trim()}` : undefined),
        ),
      );
    },
    async start(options) {
      const { startSession } = await import("./session.js");
      return startSession(await connectTracer([program, name], options), options);
    },
  };
}

export const notifyBackend = kernelBackend("notify");
export const ptraceBackend = kernelBackend("ptrace");
