import { spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { CaptureOptions } from "../../proxy/capture/capture.js";
import { CONTROL_VARIABLE } from "../../proxy/control/protocol.js";
import { once } from "../../util/memo.js";
import { toolsInTmp } from "../graded/view.js";
import { type Layer, layers, viewWords } from "../mounts.js";
import { withoutIsolation } from "./served.js";
import { ISOLATE } from "./stub.js";

export interface CleanRoom {
  /** The stub's address. */
  address: string;
  /** The program that may be run but not read. */
  reference: string;
  /** A stub that the agent cannot change. The reference is told that this is its own file. */
  stub: string;
  /** A folder, hidden by `view` but not sealed, in which the reference is left for its server to pick up. */
  handover: string;
  view: Layer[];
}

/**
 * Starts the agent in a view of the machine that lacks whatever is sealed, beside a server that runs the
 * reference for it. Both are under the same tracer, so guards, holds and offline mode apply to both.
 */
export function inCleanRoom(cleanRoom: CleanRoom, options: CaptureOptions): CaptureOptions {
  const view = agentView(cleanRoom.view, options);
  const handedOver = join(cleanRoom.handover, cleanRoom.address);
  copyFileSync(cleanRoom.reference, handedOver);
  const rewrite = withoutIsolation(cleanRoom.address);
  return {
    ...options,
    command: [
      ...[ISOLATE, "secret", cleanRoom.address, handedOver, cleanRoom.stub, ...view, "--"],
      ...[ISOLATE, "enter", ...view, "--", ...options.command],
    ],
    packsReads: false,
    onCaptured: (batch) => options.onCaptured(batch.flatMap(rewrite)),
  };
}

/**
 * Like `inCleanRoom`, without a reference program. Setting the view up is left out of the record. `guarded`
 * folders stay in sight though they are sealed.
 */
export function inView(view: Layer[], options: CaptureOptions, guarded: string[] = []): CaptureOptions {
  const rewrite = withoutIsolation();
  const sealed = options.sealed?.filter((folder) => !guarded.includes(folder));
  const words = agentView([...view, ...layers("read", guarded)], { ...options, sealed });
  return {
    ...options,
    command: [ISOLATE, "enter", ...words, "--", ...options.command],
    packsReads: false,
    onCaptured: (batch) => options.onCaptured(batch.flatMap(rewrite)),
  };
}

/** A command prefix that applies these mounts, and makes everything else read-only. */
export const viewPrefix = (view: Layer[]) => [ISOLATE, "enter", ...wordsOf(view), "--"];

export const canEnterViews = once(
  () => spawnSync(ISOLATE, ["enter", "--", "/bin/sh", "-c", ":"], { cwd: "/", stdio: "ignore" }).status === 0,
);

// /proc is writable for a nested sandbox's id maps. /proc/sys is not, or root could set a core dump handler.
const wordsOf = (view: Layer[]) =>
  viewWords([
    ...layers("write", ["/proc"]),
    ...layers("read", ["/proc/sys", "/proc/sysrq-trigger"]),
    ...view,
  ]);

function agentView(view: Layer[], { workspace, scratch, env, sealed = [] }: CaptureOptions): string[] {
  const control = env[CONTROL_VARIABLE] ?? scratch;
  return wordsOf([
    ...layers("write", ["/tmp", "/dev/shm", tmpdir(), scratch, control, workspace]),
    ...layers("read", toolsInTmp(env.PATH ?? "")),
    ...view,
    ...layers("hide", sealed),
  ]);
}
