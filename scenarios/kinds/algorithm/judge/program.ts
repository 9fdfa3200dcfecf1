import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Limits, Sandboxed } from "../../../../sandbox/graded/sandbox.js";
import { ProctorError } from "../../../../util/error.js";
import { oneLine } from "../../../../util/text.js";
import { writeInside } from "../../../files.js";
import type { GraderContext } from "../../grader.js";
import type { AlgorithmConfig, LanguageName } from "../config.js";
import { LANGUAGES } from "./languages.js";
import { toolchainFor } from "./toolchain.js";

export const MEBIBYTE = 2 ** 20;
const MOST_THREADS = 64;
const COMPILING: Limits = {
  cpuSeconds: 60,
  wallSeconds: 600,
  memoryBytes: 2048 * MEBIBYTE,
  outputBytes: 16 * MEBIBYTE,
  processes: MOST_THREADS,
  fileBytes: 512 * MEBIBYTE,
};
const SHOWN_CHARACTERS = 4000;

export type CompileContext = Pick<GraderContext<unknown>, "sandbox" | "graderFolder" | "env">;

export interface Source {
  language: LanguageName;
  code: Buffer | string;
  /** Files that it includes, by name. */
  headers?: Record<string, Buffer>;
}

export interface RunOptions extends Pick<AlgorithmConfig, "cpuSeconds" | "memoryMb"> {
  input?: Buffer;
  args?: string[];
  outputBytes?: number;
}

export interface Program {
  /** Read-only while it runs, so that one test can leave nothing for the next. */
  folder: string;
  /** What the compiler said, if it refused the source. */
  compileError?: string;
  run(options: RunOptions): Promise<Sandboxed>;
}

/** Compiles a source in a folder of its own. The compiler is sealed in too, as `#include` can read any file. */
export async function buildProgram(
  source: Source,
  { sandbox, graderFolder, env: given }: CompileContext,
): Promise<Program> {
  const language = LANGUAGES[source.language];
  const { tool, hidden, readable = [] } = await toolchainFor(source.language, given);
  const folder = mkdtempSync(join(graderFolder, "program-"));
  for (const [name, code] of Object.entries({ ...source.headers, [language.file]: source.code }))
    writeInside(folder, name, code);

  const env = { PATH: given.PATH, HOME: folder, LANG: "C.UTF-8" };
  const place = { cwd: folder, env, hidden, readable };
  const compiled = await sandbox.run(language.compile(tool), { ...place, limits: COMPILING });
  return {
    folder,
    compileError: complaintOf(compiled),
    run: ({ cpuSeconds, memoryMb, input, args = [], outputBytes }) =>
      sandbox.run(withStack(memoryMb, [...language.run(tool, memoryMb), ...args]), {
        ...place,
        readable: [...readable, folder],
        input,
        limits: {
          cpuSeconds,
          // The wall-clock limit only stops a program that sleeps. It is generous, so that a busy machine
          // fails none.
          wallSeconds: 5 * cpuSeconds + 10,
          memoryBytes: (memoryMb + language.overheadMb) * MEBIBYTE,
          outputBytes,
          processes: MOST_THREADS,
        },
      }),
  };
}

/** Raises the stack limit to the memory limit, as contest judges do for deep recursion. */
function withStack(memoryMb: number, command: string[]): string[] {
  return ["/bin/sh", "-c", `ulimit -s ${memoryMb * 1024} 2>/dev/null; exec "$@"`, "sh", ...command];
}

function complaintOf({ code, exceeded, stdout, stderr }: Sandboxed): string | undefined {
  if (exceeded) return `The compiler passed its ${exceeded} limit.`;
  return code === 0 ? undefined : `${stderr}${stdout}`.slice(0, SHOWN_CHARACTERS) || "The compiler failed.";
}

/** Throws if even an empty program fails, so that a broken toolchain is not blamed on a solution. */
export async function requireWorkingToolchain(
  language: LanguageName,
  context: CompileContext,
): Promise<void> {
  const { empty, title } = LANGUAGES[language];
  const { compileError, run } = await buildProgram({ language, code: empty }, context);
  const problem = compileError ?? complaintOf(await run({ cpuSeconds: 60, memoryMb: 256 }));
  if (problem) throw new ProctorError(`${title} does not work in the sandbox: ${oneLine(problem, 400)}`);
}
