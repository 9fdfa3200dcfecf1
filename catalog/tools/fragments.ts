import type { ToolCall } from "../../trajectory/conversation.js";
import { actionsOf } from "./actions.js";
import { type FilePatch, parsePatch } from "./patch.js";

/** A piece of a file, before and after a call. Both are empty where the call does not show them. */
export interface Fragment {
  path: string;
  oldText: string;
  newText: string;
  /** The piece is replaced wherever it occurs. */
  all?: boolean;
  /** It takes the place of whatever the file held. */
  whole?: boolean;
}

const APPLIES_PATCH = /\b(apply_?patch|git apply|patch -)/;

/** The text that a write, an edit or a patch takes out and puts in, also when the whole file is not known. */
export function fragmentsOf(call: Pick<ToolCall, "name" | "input">): Fragment[] {
  const ofPatch = (files: FilePatch[]) =>
    files.flatMap(({ path, hunks }) => hunks.map(({ oldText, newText }) => ({ path, oldText, newText })));
  return actionsOf(call).flatMap((action) => {
    switch (action.kind) {
      case "write":
        return [{ path: action.path, oldText: "", newText: action.content ?? "", whole: true }];
      case "edit": {
        const { path, oldText = "", newText = "", all } = action;
        return [{ path, oldText, newText, all }];
      }
      case "patch":
        return ofPatch(action.files);
      case "shell":
        return APPLIES_PATCH.test(action.command) ? ofPatch(parsePatch(action.command)) : [];
      default:
        return [];
    }
  });
}
