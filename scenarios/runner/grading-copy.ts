import { mkdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { environmentFor } from "../../auditor/tests/workspace-copy.js";
import { oneLine } from "../../util/text.js";
import { isCopyable, isOwnFolder, overlay } from "../files.js";
import { temporaryFolder } from "../workspace/folders.js";
import { gradingHome, type Stage } from "./stage.js";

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

function listed(paths: string[]): string {
  const more = paths.length > NAMED ? ` and ${paths.length - NAMED} more` : "";
  return paths.slice(0, NAMED).join(", ") + more;
}
