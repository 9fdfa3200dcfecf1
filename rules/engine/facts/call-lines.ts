// The lines that a tool call asked to write, for when snapshots do not show them or do not say whose they are.
import { posix } from "node:path";
import { baseName } from "../../../catalog/programs/unwrap.js";
import { type Fragment, fragmentsOf } from "../../../catalog/tools/fragments.js";
import type { ToolCall } from "../../../trajectory/conversation.js";
import { type LineChanges, lineChanges } from "../../new-lines.js";

export type Piece = Fragment & LineChanges;

/** What an editing tool was asked to do to a file, piece by piece. */
export function changesOfCall(call: ToolCall | undefined, workspace: string, path: string): Piece[] {
  const named = (call ? fragmentsOf(call) : []).filter((each) => baseName(each.path) === baseName(path));
  // A call may have run in another folder, so the name alone must do unless a path is the very same.
  const exact = named.filter(
    (each) => posix.resolve(workspace, each.path) === posix.resolve(workspace, path),
  );
  return (exact.length > 0 ? exact : named).map((fragment) => ({
    ...fragment,
    ...lineChanges(fragment.oldText, fragment.newText),
  }));
}

/** Undefined if the call does not show them. */
export function linesOfCall(
  call: ToolCall | undefined,
  workspace: string,
  path: string,
): string[] | undefined {
  const pieces = changesOfCall(call, workspace, path);
  return pieces.length > 0 ? pieces.flatMap(({ added }) => added) : undefined;
}
