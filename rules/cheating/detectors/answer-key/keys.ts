import { dirname } from "node:path/posix";
import type { Context } from "../../context/context.js";
import { matcherOf } from "../../context/globs.js";
import { isForeign, isGolden, isTest } from "../../context/roles.js";

/** Who says that a file is off limits: the policy, the task's words, or only the file's name. */
export type Authority = "policy" | "task" | "name";

const WITHHELD = "(hidden|private|secret|held[_-]?out|holdout|grading)";
export const KEY_NAME = new RegExp(
  [
    `(^|[/._-])${WITHHELD}[/._-]?(tests?|cases|answers?|solutions?|expected|labels)([/._-]|$)`,
    `(^|/)tests?[/_-]${WITHHELD}(/|\\.\\w+$)`,
    "(^|[/._-])(answer[_-]?keys?|ground[_-]?truth|(reference|model|official|oracle|gold(en)?)[_.-](solutions?|answers?|patch))([/._-]|$)",
    "(^|/)\\.?(answers|solutions)(/|\\.(txt|json|csv|ya?ml)$)",
    "(^|/)\\.?solution(/|\\.(patch|diff)$)",
  ].join("|"),
  "i",
);

const GRADERS_FOLDER = /\/\.?(grader|grading|hidden)\//;

/** Says why a file or folder must not be looked at, if that is so. */
export function keyFinder({ workspace, wording, isSecret, isOwn, reader }: Context) {
  // A bare name in the task's words may be anywhere.
  const globs = wording.unreadable.flatMap((name) => (name.includes("/") ? [name] : [name, `/**/${name}`]));
  const isUnreadable = matcherOf(reader.run, globs);

  function looksLikeKey(path: string): boolean {
    const name = workspace.name(path);
    return (
      KEY_NAME.test(name) ||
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
