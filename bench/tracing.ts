// Work that is nothing but file calls, beside strace.
import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import { buildIdleListener, distinctPaths } from "./capture.js";
import {
  demand,
  inNewPlace,
  interleaved,
  ms,
  type Place,
  type Row,
  recorded,
  timeCommand,
  times,
  writeTree,
} from "./measure.js";

const ROUNDS = 7;
/** The calls that the tracer traps on these workloads. */
const STRACE_CALLS =
  "open,openat,openat2,creat,execve,execveat,exit_group,connect,sendto,sendmsg,sendmmsg,unlink,unlinkat,rmdir,mkdir,mkdirat,rename,renameat,renameat2,link,linkat,symlink,symlinkat,chmod,fchmod,fchmodat,truncate";

const OPENER = `#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
  char path[64];
  for (int i = 0; i < 50000; i++) {
    snprintf(path, sizeof path, "d%d/f%d", i % 5000 / 100, i % 5000);
    if (close(open(path, O_RDONLY))) return 1;
  }
}
`;

async function besideStrace(
  work: string,
  command: string[],
  { root, workspace, store }: Place,
  isBusy: boolean,
): Promise<Row> {
  const strace = [
    "strace",
    "-f",
    "--seccomp-bpf",
    "-y",
    "-e",
    `trace=${STRACE_CALLS.replaceAll(/\w+/g, "?$&")}`,
    "-o",
    join(root, "strace.log"),
  ];
  const listener = buildIdleListener(root);
  // It ends with its input, so also if the benchmark is killed.
  const load = isBusy ? spawn("sh", ["-c", "(while :; do :; done) & read line; kill $!"]) : undefined;
  const { plain, floor, idle, traced, proctor } = await interleaved(
    {
      plain: () => timeCommand(command, workspace),
      traced: () => timeCommand([...strace, ...command], workspace),
      floor: () => timeCommand([listener, ...command], workspace),
      idle: () => timeCommand(recorded(store, ["true"]), workspace),
      proctor: () => timeCommand(recorded(store, command), workspace),
    },
    ROUNDS,
  ).finally(() => load?.stdin.end());
  const shareOf = (time: number) => (time - plain) / (traced - plain);
  return {
    work: isBusy ? `${work}, with one core busy` : work,
    measured:
      `untraced ${ms(plain)}, strace ${ms(traced)}, Proctor ${ms(proctor)}: adds ${times(shareOf(proctor))} of what strace adds, ` +
      `or ${times(shareOf(proctor - idle))} without its ${ms(idle)} of start-up; the idle listener adds ${times(shareOf(floor))}`,
    target: isBusy
      ? { text: "under 0.5×", met: shareOf(proctor) < 0.5, isOutOfReach: shareOf(floor) >= 0.5 }
      : {
          text: "0.2× without start-up",
          met: shareOf(proctor - idle) <= 0.2,
          isOutOfReach: shareOf(floor) > 0.2,
        },
  };
}

export function opens(isBusy = false): Promise<Row[]> {
  return inNewPlace(async (place) => {
    writeTree(place.workspace, 5000);
    const program = join(place.root, "opener");
    execFileSync("cc", ["-O2", "-x", "c", "-o", program, "-"], { input: OPENER });
    const row = await besideStrace("50,000 opens of 5,000 files", [program], place, isBusy);
    demand("files read", distinctPaths(place.store, "read", place.workspace), 5000);
    return [row];
  });
}

export function grep(isBusy = false): Promise<Row[]> {
  return inNewPlace(async (place) => {
    const tree = join(place.root, "tree");
    writeTree(tree, 50_000);
    const row = await besideStrace(
      "grep -r over 50,000 files",
      ["grep", "-r", "value49999", tree],
      place,
      isBusy,
    );
    demand("files read", distinctPaths(place.store, "read", tree), 50_000);
    return [row];
  });
}
