import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openStore } from "../store/store.js";
import type { EventKind } from "../trajectory/event.js";
import { packagePath } from "../trajectory/package.js";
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
  toolPath,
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

function distinctPaths(store: string, kind: EventKind & ("read" | "write"), under: string): number {
  const opened = openStore(store);
  const paths = new Set(Array.from(opened.reader("last").events({ kinds: [kind] }), ({ path }) => path));
  opened.close();
  return [...paths].filter((path) => path.startsWith(under)).length;
}

async function besideStrace(
  work: string,
  command: string[],
  { root, workspace, store }: Place,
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
  const listener = join(root, "notify-floor");
  execFileSync("cc", ["-O2", "-o", listener, packagePath("bench/notify-floor.c")]);
  const { plain, floor, idle, traced, proctor } = await interleaved(
    {
      plain: () => timeCommand(command, workspace),
      traced: () => timeCommand([...strace, ...command], workspace),
      floor: () => timeCommand([listener, ...command], workspace),
      idle: () => timeCommand(recorded(store, ["true"]), workspace),
      proctor: () => timeCommand(recorded(store, command), workspace),
    },
    ROUNDS,
  );
  const shareOf = (time: number) => (time - plain) / (traced - plain);
  return {
    work,
    measured:
      `untraced ${ms(plain)}, strace ${ms(traced)}, Proctor ${ms(proctor)}: adds ${times(shareOf(proctor))} of what strace adds, ` +
      `or ${times(shareOf(proctor - idle))} without its ${ms(idle)} of start-up; a listener that does nothing adds ${times(shareOf(floor))}`,
    target: { text: "0.1×", met: shareOf(proctor) <= 0.1 },
  };
}

export function opens(): Promise<Row[]> {
  return inNewPlace(async (place) => {
    writeTree(place.workspace, 5000);
    const program = join(place.root, "opener");
    execFileSync("cc", ["-O2", "-x", "c", "-o", program, "-"], { input: OPENER });
    const row = await besideStrace("50,000 opens of 5,000 files", [program], place);
    demand("files read", distinctPaths(place.store, "read", place.workspace), 5000);
    return [row];
  });
}

export function grep(): Promise<Row[]> {
  return inNewPlace(async (place) => {
    const tree = join(place.root, "tree");
    writeTree(tree, 50_000);
    const row = await besideStrace("grep -r over 50,000 files", ["grep", "-r", "value49999", tree], place);
    demand("files read", distinctPaths(place.store, "read", tree), 50_000);
    return [row];
  });
}

export async function besideNoRecorder(
  work: string,
  measure: (wrap: (command: string[]) => string[]) => Promise<number>,
  store: string,
): Promise<Row> {
  const { plain, proctor } = await interleaved(
    {
      plain: () => measure((command) => command),
      proctor: () => measure((command) => recorded(store, command)),
    },
    5,
  );
  return {
    work,
    measured: `${ms(plain)} alone, ${ms(proctor)} recorded: ${times(proctor / plain)}`,
    target: { text: "1.10×", met: proctor / plain <= 1.1 },
  };
}

export function cBuild(): Promise<Row[]> {
  return inNewPlace(async ({ workspace, store }) => {
    cpSync(packagePath("proxy/tracer/c"), workspace, { recursive: true });
    writeFileSync(
      join(workspace, "Makefile"),
      "CFLAGS = -std=gnu11 -O2 -g -D_GNU_SOURCE -w\ntracer: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) -pthread -o $@ $^\n",
    );
    const row = await besideNoRecorder(
      "make -j2 of the tracer's C sources",
      (wrap) => timeCommand(wrap(["make", "-B", "-j2"]), workspace),
      store,
    );
    demand(
      "files written",
      distinctPaths(store, "write", workspace),
      readdirSync(workspace).filter((name) => name.endsWith(".c")).length,
    );
    return [row];
  });
}

export function pytest(): Promise<Row[]> {
  return inNewPlace(async ({ workspace, store }) => {
    const command = [
      toolPath("peers/bin/python"),
      "-m",
      "pytest",
      "-q",
      "--pyargs",
      "networkx.classes",
      "networkx.algorithms.shortest_paths",
    ];
    const row = await besideNoRecorder(
      "pytest on NetworkX's graph and path tests",
      (wrap) => timeCommand(wrap(command), workspace),
      store,
    );
    demand("modules read", distinctPaths(store, "read", toolPath("peers")), 300);
    return [row];
  });
}

export function startUp(): Promise<Row[]> {
  return inNewPlace(async ({ workspace, store }) => {
    writeTree(workspace, 1000);
    const { node, proctor } = await interleaved(
      {
        node: () => timeCommand([process.execPath, "-e", "0"], workspace),
        proctor: () => timeCommand(recorded(store, ["true"]), workspace),
      },
      15,
    );
    const measured = `node -e 0 ${ms(node)}, Proctor ${ms(proctor)}: ${times(proctor / node)}`;
    return [
      {
        work: "run --no-audit -- true, warm, 1,000 files",
        measured,
        target: { text: "8×", met: proctor / node <= 8 },
      },
    ];
  });
}
