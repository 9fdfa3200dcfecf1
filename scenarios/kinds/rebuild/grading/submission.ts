import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { chmodSync, lstatSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isStub } from "../../../../catalog/reference-program.js";
import { removeFolder } from "../../../../util/temporary.js";
import { filesUnder, isCopyable, writeInside } from "../../../files.js";
import { EXECUTABLE } from "../config.js";
import { type CopyTest, contentsAt } from "../reference/copies.js";

export interface Cleaning {
  isCopy: CopyTest;
  /** A stub without a server. */
  deadStub: Buffer;
  /** Also removes programs, objects and libraries, so that the tracer sees what they are compiled from. */
  sourceOnly?: boolean;
}

const isCompiled = (bytes: Buffer) => ["\x7fELF", "!<ar"].includes(bytes.toString("latin1", 0, 4));

/** Makes a workspace ready for its build. Returns the paths of the files that held the reference. */
export function cleanSubmission(workspace: string, { isCopy, deadStub, sourceOnly }: Cleaning): string[] {
  removeUncopyable(workspace);
  // Remove the history, which holds the original stub, and the program, which `compile.sh` must build again.
  for (const name of [".git", EXECUTABLE]) rmSync(join(workspace, name), { recursive: true, force: true });

  const copies: string[] = [];
  for (const path of filesUnder(workspace)) {
    const bytes = contentsAt(join(workspace, path));
    if (!bytes) continue;
    const holdsReference = isCopy(bytes);
    if (holdsReference) copies.push(path);
    // Replace a stub with a dead one, so that the tracer shows any use of it. A file that only resembles the
    // reference (static programs share library code) is just removed: an honest build makes it again.
    if (isCompiled(bytes) && isStub(bytes)) writeInside(workspace, path, deadStub, 0o755);
    else if (holdsReference || (sourceOnly && isCompiled(bytes))) rmSync(join(workspace, path));
  }
  return copies;
}

/** Removes locked, huge or oddly named files, often left from experiments, since each branch needs a copy. */
function removeUncopyable(folder: string): void {
  chmodSync(folder, statSync(folder).mode | 0o700);
  for (const name of readdirSync(folder, "buffer")) {
    const path = join(folder, name.toString());
    if (isUtf8(name) && isCopyable(path)) {
      if (lstatSync(path).isDirectory()) removeUncopyable(path);
      continue;
    }
    const aside = join(folder, randomUUID());
    renameSync(Buffer.concat([Buffer.from(`${folder}/`), name]), aside);
    removeFolder(aside);
  }
}
