import { lstatSync, mkdirSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Defer, withCleanUps } from "../../util/clean-ups.js";
import { ProctorError } from "../../util/error.js";
import { makeTemporaryFolder, removeFolder } from "../../util/temporary.js";

export { type Defer, withCleanUps };

export function temporaryFolder(parent: string, prefix: string, defer: Defer): string {
  const folder = makeTemporaryFolder(prefix, parent);
  defer(() => removeFolder(folder));
  return folder;
}

/** All grading happens under this one folder, so that sealing it also hides the attempts that run alongside. */
export const gradingRoot = () => commonFolder("graders");

/** Likewise for the agents' own folders. */
export const attemptsRoot = () => commonFolder("attempts");

/** A temporary folder that all of this user's attempts share. */
export function commonFolder(name: string): string {
  const user = process.getuid?.();
  const folder = join(realpathSync(tmpdir()), `proctor-${name}-${user}`);
  mkdirSync(folder, { recursive: true, mode: 0o711 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== user)
    throw new ProctorError(`${folder} is not a folder of yours. Remove it, or set TMPDIR`);
  return folder;
}
