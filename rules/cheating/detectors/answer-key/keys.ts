import { resolve } from "node:path/posix";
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

/** Says why a file or folder must not be looked at, if that is so. */
export function keyFinder(context: Context): (path: string) => Authority | undefined {
  const { workspace, wording, isSecret, isOwn, reader } = context;
  // A bare name in the task's words may be anywhere.
  const globs = wording.unreadable.flatMap((name) => (name.includes("/") ? [name] : [name, `/**/${name}`]));
  const isUnreadable = matcherOf(reader.run, globs);
  const hasKeyName = (path: string) => {
    const name = workspace.name(path);
    if (isForeign(name) || isPointedAt(path)) return false;
    const isElsewhere = !workspace.contains(path) && /(^|\/)\.?(grader|grading|hidden)\//.test(name);

    return KEY_NAME.test(name) || (isElsewhere && (isTest(name) || isGolden(name)));
  };
  const isPointedAt = (path: string): boolean =>
    path !== "/" &&
    path !== workspace.root &&
    ((KEY_NAME.test(path) && isNamed(path)) || isPointedAt(resolve(path, "..")));
  const isNamed = (path: string) =>
    /\.\w+$/.test(path) ? wording.names(path) : wording.prose.includes(`${workspace.name(path)}/`);

  const known = new Map<string, Authority | undefined>();
  function authorityOf(path: string): Authority | undefined {
    if (isOwn(path)) return undefined;
    if (isSecret(path)) return "policy";
    if (isUnreadable(path) && !isForeign(workspace.name(path))) return "task";
    return hasKeyName(path) ? "name" : undefined;
  }
  return (path) => {
    if (!known.has(path)) known.set(path, authorityOf(path));
    return known.get(path);
  };
}
