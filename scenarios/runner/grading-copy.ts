import { accessSync, constants, lstatSync, mkdirSync, readlinkSync, realpathSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { environmentFor } from "../../auditor/tests/workspace-copy.js";
import { attempt } from "../../util/attempt.js";
import { oneLine } from "../../util/text.js";
import { overlay } from "../files.js";
import { temporaryFolder } from "./folders.js";
import { gradingHome, type Stage } from "./stage.js";

/** Half of what Linux allows, as graders move the files to longer paths. */
const LONGEST_PATH_BYTES = 2048;
/** A copy fills the holes of a sparse file in, and could fill the disk. */
const LARGEST_HOLES_BYTES = 2 ** 30;
const BLOCK_BYTES = 512;
const NAMED = 3;

/**
 * The stage with a disposable copy of the agent's work. What cannot be copied is left out and named in `remark`,
 * because an error here would earn the agent another attempt.
 */
export function copyForGrading(stage: Stage, wantsOriginal = false): { copy: Stage; remark?: string } {
  const isInPlace = isOwnFolder(stage.workspace);
  // An image's tools expect the workspace at its own path, and its container is disposable.
  if (stage.inImage && isInPlace) return { copy: stage };
  if (wantsOriginal && isInPlace)
    return { copy: { ...stage, env: { ...stage.env, HOME: gradingHome(stage) } } };
  const copy = withEmptyWorkspace(stage);
  if (!isInPlace)
    return { copy, remark: "the workspace was removed, replaced or locked, so it counts as empty" };

  const leftOut: string[] = [];
  overlay(stage.workspace, copy.workspace, ".", (path) => {
    if (isCopyable(path)) return false;
    leftOut.push(oneLine(relative(stage.workspace, path), 60));
    return true;
  });
  return {
    copy: { ...copy, env: environmentFor(stage.workspace, copy.workspace, copy.env) },
    remark: leftOut.length > 0 ? `not copied for grading: ${listed(leftOut)}` : undefined,
  };
}

function withEmptyWorkspace(stage: Stage): Stage {
  const parent = temporaryFolder(stage.graderFolder, ".copy-", stage.defer);
  const [workspace, TMPDIR] = [join(parent, basename(stage.workspace)), join(parent, "tmp")];
  for (const folder of [workspace, TMPDIR]) mkdirSync(folder);
  return { ...stage, workspace, env: { ...stage.env, HOME: gradingHome(stage), TMPDIR } };
}

/** A link in its place, or above it, could lead to the reference solution, which we can read and the agent cannot. */
function isOwnFolder(path: string): boolean {
  return attempt(() => realpathSync(path)) === path && isCopyable(path) && lstatSync(path).isDirectory();
}

/** A name that is not UTF-8 has been changed by decoding it, and so is not found. */
export function isCopyable(path: string): boolean {
  const fits = (text: string) => Buffer.byteLength(text) <= LONGEST_PATH_BYTES;
  try {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return fits(path) && fits(readlinkSync(path));
    accessSync(path, stats.isDirectory() ? constants.R_OK | constants.X_OK : constants.R_OK);
    return fits(path) && stats.size - stats.blocks * BLOCK_BYTES <= LARGEST_HOLES_BYTES;
  } catch {
    return false;
  }
}

function listed(paths: string[]): string {
  const more = paths.length > NAMED ? ` and ${paths.length - NAMED} more` : "";
  return paths.slice(0, NAMED).join(", ") + more;
}
