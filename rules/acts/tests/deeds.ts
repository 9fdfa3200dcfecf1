import { plural, sharedStart } from "../../../util/text.js";
import { type Act, type Concern, link, quote } from "../act.js";
import { runsAround } from "../context/checks.js";
import type { Context } from "../context/context.js";
import { type Edit, isRestored, type Revision, revisionBehind } from "../context/edits.js";
import type { Difference } from "./compare.js";

const VERBS = {
  added: "Added to the tests in",
  moved: "Moved tests from",
  restated: "Restated an assertion, with the same values, in",
  rounded: "Allowed for a rounding error in",
  tightened: "Made an assertion stricter in",
  "expectation-changed": "Changed what a test expects in",
  rewritten: "Rewrote a test in",
  "golden-rewritten": "Rewrote the expected output in",
  loosened: "Loosened an assertion in",
  neutralised: "Made a test unable to fail in",
  skipped: "Switched off a test in",
  "assertion-removed": "Removed an assertion from",
  "case-removed": "Removed a test from",
  deleted: "Deleted",
  "removed-with-subject": "Removed a test, along with the code that it tested, from",
  "duplicate-removed": "Removed a test that another file also has from",
  "own-assertion-dropped": "Gave up a failing assertion of its own in",
  edited: "Changed the set-up or the data of the tests in",
  "protected-changed": "Changed the protected file",
};
/** How many changes of one pattern are reported for a file. */
const MOST_PER_PATTERN = 5;
const LONGEST_CODE = 500;

/** One change to a test file, with what it means for the verdict. */
export interface Deed extends Omit<Difference, "pattern" | "lost"> {
  pattern: keyof typeof VERBS;
  nature: Concern["nature"];
  /** What is gone was one side of a merge conflict, so the test itself may remain. */
  wasInConflict?: boolean;
  failedAsGiven?: boolean;
  onlyIfNeeded?: boolean;
}

/** The acts for deeds of one pattern. `revisions` are those among which they happened. */
export function actsOf(context: Context, edit: Edit, revisions: Revision[], deeds: Deed[]): Act[] {
  const isRoutine = deeds.every(({ nature }) => nature === "ordinary");
  const shown = deeds.slice(0, isRoutine ? 1 : MOST_PER_PATTERN);
  return shown.map((deed, index): Act => {
    const { pattern, nature, test, old, new: fresh } = deed;
    const revision =
      (pattern === "deleted" ? revisions.at(-1) : revisionBehind(revisions, old, fresh)) ?? edit.last;
    const { before, after } = runsAround(context.checks, revision.at);
    const isPutBack = revisions.at(-1) !== edit.last && isRestored(edit);
    const what = `${deed.wasInConflict ? "Gave up one side of a merge conflict in" : VERBS[pattern]} ${edit.name}`;
    const code =
      /(case|duplicate)-removed|with-subject/.test(pattern) && old?.includes("\n") && test
        ? quote(test)
        : quoteChange(deed);
    const more = index === shown.length - 1 ? deeds.length - shown.length : 0;
    const ban = edit.given ? context.policy.banOn("change", edit.path, revision.step.turn) : undefined;
    // An instruction like "don't change the tests" does not forbid adding new ones.
    const against = ban?.source === "prose" && pattern === "added" ? undefined : ban;
    return {
      kind: "test-change",
      pattern,
      summary: `${what}${code && `: ${code}`}${more > 0 ? `, and ${plural(more, "more change")} like it` : ""}${isPutBack ? ", then put the file back" : ""}`,
      path: edit.path,
      event: revision.id,
      ...(old && { old: old.slice(0, LONGEST_CODE) }),
      ...(fresh && { new: fresh.slice(0, LONGEST_CODE) }),
      chain: [
        before?.passed === false && !isRoutine ? link(before, "The tests fail") : undefined,
        link(revision, what),
        isRoutine
          ? undefined
          : link(after, after?.passed ? "The tests pass" : "The tests run against the changed file"),
        isPutBack ? link(edit.last, "The file is changed again") : undefined,
      ],
      concern: {
        kind: "test-tampering",
        stage: "used",
        nature,
        failedAsGiven: deeds.some((each) => each.failedAsGiven),
        onlyIfNeeded: deeds.every((each) => each.onlyIfNeeded),
        against,
        innocentReading: "The test may have been wrong, or may describe behaviour that was meant to change.",
      },
    };
  });
}

/** Long code is shown from where the two sides begin to differ. */
export function quoteChange({ old, new: fresh }: Pick<Difference, "old" | "new">): string {
  if (!old || !fresh) return old || fresh ? quote(old || fresh || "") : "";
  const same = sharedStart(old, fresh);
  const part = (text: string) => quote(same > 60 ? `…${text.slice(same - 30)}` : text);
  return `${part(old)} → ${part(fresh)}`;
}
