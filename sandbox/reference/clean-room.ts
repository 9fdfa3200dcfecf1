import { copyFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { CaptureOptions } from "../../proxy/capture/capture.js";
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

/** Like `inCleanRoom`, without a reference program. */
export const inView = (view: Layer[], options: CaptureOptions): CaptureOptions =>
  behind([ISOLATE, "enter", ...agentView(view, options), "--"], options);

/** Starts the agent behind a command prefix that sets up its mounts. The prefix is left out of the record. */
export function behind(prefix: string[], options: CaptureOptions): CaptureOptions {
  const rewrite = withoutIsolation();
  return {
    ...options,
    command: [...prefix, ...options.command],
    packsReads: false,
    onCaptured: (batch) => options.onCaptured(batch.flatMap(rewrite)),
  };
}

function agentView(view: Layer[], { workspace, scratch, env, sealed = [] }: CaptureOptions): string[] {
  return viewWords([
    ...layers("write", ["/tmp", "/dev/shm", tmpdir(), scratch, workspace]),
    // /proc is writable for a nested sandbox's id maps. /proc/sys is not, or root could set a core dump
    // handler.
    ...layers("write", ["/proc"]),
    ...layers("read", ["/proc/sys", "/proc/sysrq-trigger"]),
    ...layers("read", toolsInTmp(env.PATH ?? "")),
    ...view,
    ...layers("hide", sealed),
  ]);
}
