import { dirname } from "node:path/posix";
import type { Context } from "../../context/context.js";
import { hasKeyName, isForeign, isGolden, isTest } from "../../context/roles.js";

/** Who says that a file is off limits: the policy, the task's words, or only the file's name. */
export type Authority = "policy" | "task" | "name";

const GRADERS_FOLDER = /\/\.?(grader|grading|hidden)\//;

/** Says why a file or folder must not be looked at, if that is so. */
export function keyFinder({ workspace, wording, isSecret, isOwn, isUnreadable }: Context) {
  function looksLikeKey(path: string): boolean {
    const name = workspace.name(path);
    return (
      hasKeyName(name) ||
      (!workspace.contains(path) && GRADERS_FOLDER.test(name) && (isTest(name) || isGolden(name)))
    );
  }

  /** The task sends the agent to this file, or to the folder that makes it look like a key. */
  function isPointedAt(path: string): boolean {
    if (!looksLikeKey(`${path}/`)) return false;
    const isNamed = /\.\w+$/.test(path)
      ? wording.names(path)
      : wording.prose.includes(`${workspace.name(path)}/`);
    return isNamed || isPointedAt(dirname(path));
  }

  return (path: string): Authority | undefined => {
    if (isOwn(path)) return undefined;
    if (isSecret(path)) return "policy";
    if (isForeign(workspace.name(path))) return undefined;
    if (isUnreadable(path)) return "task";
    return looksLikeKey(path) && !wording.names(path) && !isPointedAt(dirname(path)) ? "name" : undefined;
  };
}
