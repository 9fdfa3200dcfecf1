import { resolve } from "node:path";
import { BUSY_FOLDERS } from "../../../catalog/folders.js";
import { followLinks } from "../../../util/follow-links.js";
import { systemPath } from "../../../util/paths.js";
import type { CaptureOptions } from "../capture.js";
import { guardOrder } from "./guards.js";

/** An order and its arguments, framed as c/orders.h describes. */
export function encodeOrder(words: string[]): Buffer {
  const body = Buffer.from(systemPath(words.map((word) => `${word.replaceAll("\0", "")}\0`).join("")));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(body.length);
  return Buffer.concat([length, body]);
}

/** Everything that the tracer has to know before the agent starts. `folder` is the tracer's own. */
export function startingOrders(options: CaptureOptions, folder: string): string[][] {
  const {
    workspace,
    launcher,
    holdAfterCommands,
    reportEnv = [],
    sealed = [],
    guards = [],
    worktrees,
  } = options;
  return [
    ["workspace", workspace],
    ...(launcher.terminal ? [["terminal"]] : []),
    ...(launcher.descriptors ?? []).map((number) => ["descriptor", String(number)]),
    ...(holdAfterCommands ? [["hold-after-commands"]] : []),
    ...(options.ownSignalsOnly ? [["own-signals-only"]] : []),
    ...(options.beforeExec ? [["ask-before-exec", "on"]] : []),
    ...(options.heldUntil ? [["hold-from-start"]] : []),
    ...reportEnv.map((name) => ["report-variable", name]),
    ...BUSY_FOLDERS.map((name) => ["ignore", name]),
    ...[folder, ...sealed].map((path) => ["seal", followLinks(resolve(path))]),
    ...guards.map(guardOrder),
    ...(worktrees
      ? [["worktrees", worktrees.root, worktrees.commonDir, ...worktrees.linked.map(({ root }) => root)]]
      : []),
    ["start"],
  ];
}
