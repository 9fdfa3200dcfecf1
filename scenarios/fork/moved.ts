// What differs between two runs only because they ran in other folders, or at other times.

import { isUtf8 } from "node:buffer";
import { NEVER_THE_SAME } from "../../catalog/folders.js";
import { STUB_PREFIX } from "../../catalog/reference-program.js";
import type { BlobSource } from "../../trajectory/reader.js";
import type { TreeChange } from "../../trajectory/tree.js";

/** The address in a reference program's stub, which differs for each attempt. */
const STUB_ADDRESS = new RegExp(`${STUB_PREFIX}[\\da-f]+`, "g");

/**
 * Rewrites one attempt's folder to another's in a text, also in the dashed form that agents use in file
 * names.
 */
export function mover(from: string, to: string): (text: string) => string {
  const dashed = (path: string) => path.replace(/[^a-zA-Z0-9]/g, "-");
  return (text) => text.replaceAll(from, () => to).replaceAll(dashed(from), dashed(to));
}

/** Gives a test of whether a file of one run, `before`, really differs from the other's, `after`. */
export function differenceTest(blobs: BlobSource, move: (text: string) => string) {
  /** A file may name the workspace, which is elsewhere each time. */
  function onlyMoved({ before, after }: TreeChange): boolean {
    if (before?.type === "symlink" && after?.type === "symlink") return move(before.target) === after.target;
    if (before?.type !== "file" || after?.type !== "file" || before.mode !== after.mode) return false;
    const [was, is] = [before, after].map(({ hash }) => {
      const bytes = blobs.blob(hash);
      return bytes?.toString(isUtf8(bytes) ? "utf8" : "latin1").replace(STUB_ADDRESS, "");
    });
    return was !== undefined && move(was) === is;
  }

  return (change: TreeChange) =>
    !change.path.split("/").some((name) => NEVER_THE_SAME.includes(name)) && !onlyMoved(change);
}
