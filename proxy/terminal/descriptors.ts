import type { StdioOptions } from "node:child_process";
import { constants, fstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { attempt } from "../../util/attempt.js";

const FIRST_EXTRA = 3;
/** Node starts by marking descriptors close-on-exec: all up to this one, and then on until the first gap. */
const ALWAYS_MARKED = 15;
const O_CLOEXEC = 0o2000000;

interface Descriptor {
  number: number;
  target: string;
  flags: number;
}

let found: number[] | undefined;

/**
 * The descriptors above stderr that this process was started with, as by `3>file` or `<(command)`. The first call
 * must come before a terminal is opened or a thread started. Without Linux's /proc, it finds those that
 * the arguments name.
 *
 * Node's own event loops take all the numbers that are free in the marked range. So whatever else is in that
 * range was inherited, and so is whatever has no mark.
 */
export function inheritedDescriptors(): number[] {
  found ??= process.platform === "linux" ? findInherited() : descriptorsNamedIn(process.argv);
  return found;
}

/** The open descriptors that are named as /dev/fd/N, which is what a shell makes of `<(command)`. */
function descriptorsNamedIn(args: string[]): number[] {
  const named = args.flatMap((arg) => /(?:^|=)\/dev\/fd\/(\d+)$/.exec(arg)?.[1] ?? []).map(Number);
  return named.filter((number) => number >= FIRST_EXTRA && attempt(() => fstatSync(number)));
}

function findInherited(): number[] {
  const open = openDescriptors();
  const isAnonymous = ({ target }: Descriptor) => target.startsWith("anon_inode:");
  const firstOfNode = open.find(isAnonymous)?.number ?? 0;
  const talksToItself = ({ target, flags }: Descriptor) =>
    target.startsWith("pipe:") &&
    open.some((other) => other.target === target && (other.flags ^ flags) & constants.O_WRONLY);
  // What `child_process.fork` gives a child is meant for this process.
  const channel = (process.channel as { fd?: number } | undefined)?.fd;
  const isNodes = (each: Descriptor) =>
    each.number >= firstOfNode && (isAnonymous(each) || talksToItself(each));

  const inherited: number[] = [];
  let lastMarked = ALWAYS_MARKED + 1;
  for (const descriptor of open) {
    const { number, flags } = descriptor;
    if (flags & O_CLOEXEC && (number > lastMarked || isNodes(descriptor))) continue;
    if (number === lastMarked) lastMarked++;
    if (number !== channel) inherited.push(number);
  }
  return inherited;
}

/** In rising order. */
function openDescriptors(): Descriptor[] {
  // The descriptor that read the folder is listed too, but is closed by now, so `attempt` drops it.
  return (attempt(() => readdirSync("/proc/self/fd")) ?? [])
    .map(Number)
    .filter((number) => number >= FIRST_EXTRA)
    .sort((a, b) => a - b)
    .flatMap((number) => attempt(() => describe(number)) ?? []);
}

function describe(number: number): Descriptor {
  const [, flags = ""] = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${number}`, "utf8")) ?? [];
  return { number, target: readlinkSync(`/proc/self/fd/${number}`), flags: Number.parseInt(flags, 8) };
}

/** Adds each descriptor to a child's `stdio`, under the number that it has here. */
export function withDescriptors(stdio: StdioOptions, descriptors: number[]): StdioOptions {
  if (descriptors.length === 0) return stdio;
  const given = typeof stdio === "string" ? [stdio, stdio, stdio] : stdio;
  const length = Math.max(given.length, ...descriptors.map((number) => number + 1));
  return Array.from({ length }, (_, at) =>
    descriptors.includes(at) ? at : at < given.length ? given[at] : "ignore",
  );
}
