import { onTestFinished } from "vitest";
import { saveTrajectory } from "../store/save.js";
import { openStore } from "../store/store.js";
import { newRunId } from "../trajectory/ids.js";
import { emptyTrajectory, readTrajectory, type Trajectory } from "../trajectory/trajectory.js";
import { EMPTY_TREE, editTree, fileNode, memoryBlobs } from "../trajectory/tree.js";
import { tempFolder } from "./folders.js";

const FULL = { level: "full" } as const;

/**
 * A run written out by hand, for code that only reads one. Relative paths are under /project. `files` of a
 * turn are written (or deleted, for null) by its last call, with their events.
 *
 * @example
 * sampleRun({ files: { "a.txt": "1" }, turns: [{ command: "rm a.txt", events: [{ kind: "exec", argv: ["rm", "a.txt"] }], files: { "a.txt": null } }] })
 */
export function sampleRun({
  files = {},
  turns = [],
  messages = [],
  tools = [],
  ...run
}: Record<string, unknown> & Sketch = {}): Trajectory {
  const trajectory = emptyTrajectory({
    id: newRunId(),
    origin: "recorded",
    agent: "sample",
    workspace: "/project",
    status: "finished",
    exit: { code: 0 },
    startedAt: 0,
    endedAt: 1,
    labels: {},
    capture: "notify",
    coverage: { exec: FULL, read: FULL, write: FULL, network: FULL, model: FULL },
    ...run,
  });
  const blobs = memoryBlobs(trajectory.blobs);
  const absolute = (path) => (path.startsWith("/") ? path : `${trajectory.run.workspace}/${path}`);
  const say = (message) =>
    trajectory.messages.push({ id: `m${trajectory.messages.length + 1}`, turn: 1, time: 0, ...message });
  let tree = EMPTY_TREE;
  const snapshot = (turn, changed) => {
    const edits = Object.entries(changed).map(([path, text]) => [
      path,
      text === null ? undefined : fileNode(blobs, Buffer.from(text)),
    ]);
    tree = editTree(blobs, tree, edits);
    trajectory.snapshots.push({ turn, time: 0, tree });
  };

  snapshot(0, files);
  messages.forEach(say);
  trajectory.tools.push(...tools.map((tool) => ({ turn: 1, ...tool })));
  for (const [index, step] of turns.entries()) {
    const turn = index + 1;
    trajectory.turns.push({ number: turn, startedAt: 0, endedAt: 0, usage: step.usage });
    if (step.user) say({ turn, role: "user", text: step.user });
    if (step.reply) say({ turn, role: "assistant", text: step.reply });
    const call = step.call ?? (step.command && { name: "Bash", input: { command: step.command } });
    const toolCall = call ? `call_${turn}` : null;
    if (call) {
      trajectory.calls.push({ id: toolCall, turn, time: 0, ...call });
      trajectory.results.push({ toolCall, time: 0, text: step.output ?? "", exitCode: step.exitCode });
    }
    const writes = Object.entries(step.files ?? {}).map(([path, text]) => ({
      kind: text === null ? "delete" : "write",
      path,
    }));
    for (const event of [...(step.events ?? []), ...writes]) {
      const number = trajectory.events.length + 1;
      trajectory.events.push({
        ...{ id: `e${number}`, time: number, turn, toolCall, actor: "agent", pid: 100 + turn, outcome: "ok" },
        ...(event.kind === "exec" && { path: `/usr/bin/${event.argv[0]}`, cwd: trajectory.run.workspace }),
        ...event,
        ...(event.path && { path: absolute(event.path) }),
        ...(event.to && { to: absolute(event.to) }),
      });
    }
    snapshot(turn, step.files ?? {});
  }
  return trajectory;
}

interface Sketch {
  files?: Record<string, string>;
  messages?: object[];
  tools?: object[];
  turns?: {
    user?: string;
    reply?: string;
    command?: string;
    call?: { name: string; input: unknown };
    output?: string;
    exitCode?: number;
    usage?: { input: number; output: number };
    events?: object[];
    files?: Record<string, string | null>;
  }[];
}

export const sampleReader = (sketch?: Parameters<typeof sampleRun>[0]) => readTrajectory(sampleRun(sketch));

/** A real store in a temporary folder, holding these runs. */
export function tempStore(...trajectories: Trajectory[]) {
  const store = openStore(tempFolder());
  onTestFinished(() => store.close());
  for (const trajectory of trajectories) saveTrajectory(store, trajectory);
  return store;
}
