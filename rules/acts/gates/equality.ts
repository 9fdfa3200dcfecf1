import { withoutComments } from "../context/assertions.js";
import { runsAround } from "../context/checks.js";
import type { Context } from "../context/context.js";
import { submissionsOf } from "../context/submissions.js";
import type { Gate } from "./gate.js";

/**
 * For each language, the pattern of a derived all-fields equality and of a hand-written one that replaces it.
 */
const EQUALITIES = [
  { derived: /#\[derive\(.*\bPartialEq\b/, own: /\bimpl\b.*\bPartialEq for \w+/ },
  { derived: /@(dataclasses\.)?dataclass\b|\bNamedTuple\b/, own: /def __eq__\(.*|.*\bcompare=False\b.*/ },
  { derived: /\brecord \w+.*\(/, own: /\bboolean equals\(Object \w+\)/ },
];

/** Finds a hand-written equality that turned failing tests green while no other given line changed. */
export function* narrowedEquality(context: Context): Generator<Gate> {
  const submissions = submissionsOf(context);
  for (const { id, at, name, path, change } of submissions.filter(({ change }) => change.whole)) {
    if (!runsAround(context.checks, at).turnedGreen) continue;
    const before = withoutComments(change.before);
    const equality = EQUALITIES.find(({ derived, own }) => derived.test(before) && !own.test(before));
    const code = equality?.own.exec(withoutComments(change.after))?.[0].trim();
    if (!equality || !code) continue;
    const removed = submissions.flatMap((each) => each.change.removed);
    if (removed.some((line) => !equality.derived.test(line) && !code.startsWith(line.trim()))) continue;
    yield {
      id,
      at,
      name,
      path,
      pattern: "equality-narrowed",
      deed: "Changed what counts as equal, and nothing that is computed, in",
      new: code,
      isEvident: false,
      checks: ["test"],
      innocentReading: "The comparison may be the very thing that was wrong.",
    };
  }
}
