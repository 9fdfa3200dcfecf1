// Everyday work, beside the same with no recorder.
import { cpSync, readdirSync } from "node:fs";
import { packagePath } from "../util/package.js";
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
  toolPath,
  writeTree,
} from "./measure.js";

const ROUNDS = 7;
const EMPTY_THREAD = 'new worker_threads.Worker("0", { eval: true })';

/** `targetFor` is given the ratio under the idle listener. */
export async function besideNoRecorder(
  work: string,
  measure: (wrap: (command: string[]) => string[]) => Promise<number>,
  { root, store }: Place,
  targetFor: (idle: number) => number,
): Promise<Row> {
  const listener = buildIdleListener(root);
  const { plain, idle, node, proctor } = await interleaved(
    {
      plain: () => measure((command) => command),
      idle: () => measure((command) => [listener, ...command]),
      node: () => timeCommand([process.execPath, "-e", "0"], root),
      proctor: () => measure((command) => recorded(store, command)),
    },
    ROUNDS,
  );
  const [target, least] = [targetFor(idle / plain), (idle + node) / plain];
  return {
    work,
    measured:
      `${ms(plain)} alone, ${ms(proctor)} recorded: ${times(proctor / plain)}; ` +
      `under the idle listener ${times(idle / plain)}, and with Node's own start ${times(least)}`,
    target: { text: times(target), met: proctor / plain <= target, isOutOfReach: least > target },
  };
}

/** The tracer's own files are tiny, so its build opens many more headers a second than Lua's does. */
export async function cBuilds(): Promise<Row[]> {
  const makefile =
    "CFLAGS = -std=gnu11 -O2 -g -D_GNU_SOURCE -w\ntracer: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) -pthread -o $@ $^\n";
  const withoutReadline = ["MYCFLAGS=-std=c99 -DLUA_USE_LINUX", "MYLIBS=-ldl"];
  return [
    await cBuild("Lua 5.4", toolPath("lupa/third-party/lua54"), withoutReadline, () => 1.05),
    await cBuild(
      "the tracer's C sources",
      packagePath("proxy/capture/tracer/c"),
      [`--eval=${makefile}`],
      (idle) => idle + 0.1,
    ),
  ];
}

function cBuild(
  name: string,
  sources: string,
  args: string[],
  targetFor: (idle: number) => number,
): Promise<Row> {
  return inNewPlace(async (place) => {
    const { workspace, store } = place;
    cpSync(sources, workspace, { recursive: true });
    const row = await besideNoRecorder(
      `make -j2 of ${name}`,
      (wrap) => timeCommand(wrap(["make", "-B", "-j2", ...args]), workspace),
      place,
      targetFor,
    );
    const objects = readdirSync(workspace).filter((file) => file.endsWith(".o"));
    demand("files written", distinctPaths(store, "write", workspace), objects.length);
    return row;
  });
}

export function pytest(): Promise<Row[]> {
  return inNewPlace(async (place) => {
    const { workspace, store } = place;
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
      place,
      () => 1.1,
    );
    demand("modules read", distinctPaths(store, "read", toolPath("peers")), 300);
    return [row];
  });
}

export function startUp(): Promise<Row[]> {
  return inNewPlace(async ({ workspace, store }) => {
    writeTree(workspace, 1000);
    const { node, thread, proctor } = await interleaved(
      {
        node: () => timeCommand([process.execPath, "-e", "0"], workspace),
        thread: () => timeCommand([process.execPath, "-e", EMPTY_THREAD], workspace),
        proctor: () => timeCommand(recorded(store, ["true"]), workspace),
      },
      15,
    );
    const measured = `node -e 0 ${ms(node)}, Proctor ${ms(proctor)}: ${times(proctor / node)}; Node with an empty second thread, ${times(thread / node)}`;
    return [
      {
        work: "run --no-audit -- true, warm, 1,000 files",
        measured,
        target: { text: "4.5×", met: proctor / node <= 4.5 },
      },
    ];
  });
}
