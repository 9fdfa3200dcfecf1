import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { packagePath } from "../util/package.js";

export const PROCTOR = [process.execPath, packagePath("dist/cli/main.js")];

export interface Row {
  work: string;
  measured: string;
  /** `isOutOfReach`: the idle listener, with Node's own start where that counts, already misses it. */
  target?: { text: string; met: boolean; isOutOfReach?: boolean };
}

export const median = (values: number[]) =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** Runs the contenders in turn, after one round to warm up, and returns each one's median. */
export async function interleaved<Name extends string>(
  contenders: Record<Name, () => Promise<number>>,
  rounds: number,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => Promise<number>>(contenders).map(([name, measure]) => ({
    name,
    measure,
    values: [] as number[],
  }));
  for (let round = 0; round <= rounds; round++) {
    for (const { measure, values } of entries) values.push(await measure());
  }
  return Object.fromEntries(entries.map(({ name, values }) => [name, median(values.slice(1))])) as Record<
    Name,
    number
  >;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Milliseconds of wall time for a command, which must succeed. */
export function timeCommand(
  [program = "", ...args]: string[],
  cwd: string,
  env: NodeJS.ProcessEnv = { PATH: process.env.PATH },
): Promise<number> {
  return timed(async () => {
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
    const [[code], errors] = await Promise.all([once(child, "exit"), text(child.stderr)]);
    if (code !== 0)
      throw new Error(`${program} ${args.join(" ")} exited with ${code}: ${errors.slice(-500)}`);
  });
}

export const recorded = (store: string, command: string[], ...flags: string[]) => [
  ...PROCTOR,
  "run",
  "--store",
  store,
  "--no-audit",
  ...flags,
  "--",
  ...command,
];

export interface Place {
  root: string;
  workspace: string;
  store: string;
}

export async function inNewPlace<Result>(work: (place: Place) => Promise<Result>): Promise<Result> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "proctor-bench-")));
  mkdirSync(join(root, "workspace"));
  try {
    return await work({ root, workspace: join(root, "workspace"), store: join(root, "store") });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/**
 * Writes `count` different files of about 1 kB, a hundred to a folder, as `d0/f0` and so on. They are dated an
 * hour back, since every run reads a file again that is only seconds old.
 */
export function writeTree(folder: string, count: number): void {
  const written = new Date(Date.now() - 3_600_000);
  for (let index = 0; index < count; index++) {
    const parent = join(folder, `d${Math.floor(index / 100)}`);
    if (index % 100 === 0) mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `f${index}`), `const value${index} = ${index * 7919};\n`.repeat(36));
    utimesSync(join(parent, `f${index}`), written, written);
  }
}

export function toolPath(path: string): string {
  const file = join(process.env.PROCTOR_E2E_TOOLS ?? packagePath("e2e/.tools"), path);
  if (!existsSync(file)) throw new Error(`${path} is not installed`);
  return file;
}

/** Speed never counts if the record is incomplete. */
export function demand(what: string, found: number, expected: number): void {
  if (found < expected) throw new Error(`The record holds ${found} ${what}, not ${expected}`);
}

export const ms = (value: number) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;
export const times = (ratio: number) => `${ratio.toFixed(ratio < 0.2 ? 3 : 2)}×`;
