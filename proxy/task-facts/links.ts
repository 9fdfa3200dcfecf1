import { absoluteGlobs, baseOf, NOT_FILES, type Place, splitGlobs } from "../../rules/match/globs.js";
import type { RuleFile } from "../../rules/rule-file.js";
import { followLinks } from "../../util/follow-links.js";

const GLOB_KEYS = new Set(["read", "write", "delete", "create", "in", "secret", "protected"]);

/** Events hold resolved paths, so a rule that names a file through a symbolic link needs to know its target. */
export function linksNamedIn(ruleFiles: RuleFile[], place: Place): Place["links"] {
  const links = pathsNamedIn(ruleFiles, place)
    .map((named) => [named, followLinks(named)] as const)
    .filter(([named, target]) => named !== target && !NOT_FILES.test(target));
  return links.length > 0 ? Object.fromEntries(links) : undefined;
}

/** The paths that the rules' globs start with. */
export function pathsNamedIn(ruleFiles: RuleFile[], place: Place): string[] {
  const { included, excluded } = splitGlobs(globsIn(ruleFiles));
  return absoluteGlobs([...included, ...excluded], place).map(baseOf);
}

function globsIn(value: unknown, key = ""): string[] {
  if (typeof value === "string") return GLOB_KEYS.has(key) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => globsIn(item, key));
  return Object.entries(value ?? {}).flatMap(([name, inner]) => globsIn(inner, name));
}
