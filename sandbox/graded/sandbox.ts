import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { ProctorError } from "../../util/error.js";
import { HOW_TO_BUILD } from "../../util/native.js";
import { packagePath } from "../../util/package.js";
import { makeTemporaryFolder, removeFolder } from "../../util/temporary.js";
import { mountsFor, type View } from "./view.js";

export const HELPER = packagePath("dist/native/sandbox");
const MEBIBYTE = 2 ** 20;

/** Each counts the program with all its children and threads. */
export interface Limits {
  wallSeconds: number;
  cpuSeconds?: number;
  /** Resident memory, and files in /tmp and /dev/shm. Address space that is only reserved is free. */
  memoryBytes?: number;
  /** Both streams together. The default is 64 MiB. */
  outputBytes?: number;
  /** Processes and threads at one time. The default is 1,024. */
  processes?: number;
  /** The size of any one file. The default is 4 GiB. */
  fileBytes?: number;
}

export interface SandboxOptions extends View {
  env: NodeJS.ProcessEnv;
  limits: Limits;
  input?: string | Buffer;
  /**
   * Applies the limits and kills leftover processes, but isolates nothing. For machines without namespaces.
   */
  unsealed?: boolean;
  /** Runs the helper's command to its end in your own way, such as under the tracer. Its streams are unused. */
  launch?(command: string[], options: { cwd: string; env: NodeJS.ProcessEnv }): Promise<unknown>;
}

export interface Sandboxed {
  /** 127 if the program was not found. */
  code: number | null;
  signal: NodeJS.Signals | null;
  /** The limit that was passed. The program has then failed, whatever its code. */
  exceeded?: "cpu" | "wall" | "memory" | "output" | "processes";
  stdout: Buffer;
  stderr: Buffer;
  cpuSeconds: number;
  wallSeconds: number;
  peakMemoryBytes: number;
}

interface Report {
  code: number;
  signal: number;
  limit: NonNullable<Sandboxed["exceeded"]> | "";
  cpuUs: number;
  wallUs: number;
  memoryBytes: number;
}

/**
 * Runs untrusted code with only a loopback network, on a read-only view of the machine with a /tmp of its own,
 * and leaves no process behind. It throws only if the program could not be confined.
 */
export async function runSandboxed(command: readonly string[], options: SandboxOptions): Promise<Sandboxed> {
  const { env, limits, input = "", hidden = [], unsealed = false, launch = runHelper } = options;
  if (process.platform !== "linux") throw new ProctorError("the sandbox for solutions needs Linux");
  if (!existsSync(HELPER)) throw new ProctorError(`the sandbox was not built: ${HOW_TO_BUILD}`);

  const cwd = realpathSync(options.cwd);
  const records = makeTemporaryFolder("proctor-sandbox-");
  const recorded = (name: string) =>
    existsSync(join(records, name)) ? readFileSync(join(records, name)) : Buffer.alloc(0);
  try {
    writeFileSync(join(records, "stdin"), input);
    const mounts = unsealed ? [] : await mountsFor({ ...options, hidden: [...hidden, records] }, env.PATH);
    const plan = [unsealed ? "open" : "sealed", ...limitWords(limits), cwd, ...mounts];
    await launch([HELPER, records, ...plan, "--", ...command], { cwd, env });
    const report = recorded("report").toString();
    if (!report)
      throw new ProctorError(
        `the sandbox failed: ${recorded("problem").toString().trim() || "it was ended"}`,
      );
    return { ...resultOf(JSON.parse(report)), stdout: recorded("stdout"), stderr: recorded("stderr") };
  } finally {
    removeFolder(records);
  }
}

function runHelper([helper = "", ...args]: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) {
  return once(spawn(helper, args, { ...options, stdio: "ignore" }), "exit");
}

function limitWords(limits: Limits): string[] {
  const { wallSeconds, cpuSeconds = 0, memoryBytes = 0 } = limits;
  const { outputBytes = 64 * MEBIBYTE, processes = 1024, fileBytes = 4096 * MEBIBYTE } = limits;
  const amounts = [cpuSeconds * 1e6, wallSeconds * 1e6, memoryBytes, outputBytes, processes, fileBytes];
  return amounts.map((amount) => String(Math.min(Math.ceil(amount), Number.MAX_SAFE_INTEGER)));
}

function resultOf({ code, signal, limit, cpuUs, wallUs, memoryBytes }: Report) {
  const names = Object.keys(constants.signals) as NodeJS.Signals[];
  return {
    code: code < 0 ? null : code,
    signal: names.find((name) => constants.signals[name] === signal) ?? null,
    exceeded: limit || undefined,
    cpuSeconds: cpuUs / 1e6,
    wallSeconds: wallUs / 1e6,
    peakMemoryBytes: memoryBytes,
  };
}
