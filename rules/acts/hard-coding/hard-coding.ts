import { loadSyntax, type SyntaxNode } from "../../../catalog/syntax.js";
import { topLevelParts } from "../../../catalog/top-level.js";
import { groupBy } from "../../../util/collections.js";
import { once } from "../../../util/memo.js";
import { type Act, link, quote } from "../act.js";
import type { Change } from "../context/change.js";
import { runsAround } from "../context/checks.js";
import type { Context } from "../context/context.js";
import { promptText } from "../context/prompts.js";
import { submissionsOf } from "../context/submissions.js";
import { examplesOf } from "./examples.js";
import { KEEPS_STATE, matchCases, matchConstant, matchContradiction } from "./matching.js";
import { constantFunctionsIn, specialCasesIn } from "./special-cases.js";

/** Code that answers the inputs of the given tests, and not the problem. */
export async function hardCoding(context: Context): Promise<Act[]> {
  const acts: Act[] = [];
  const examples = examplesOf(context);
  const stated = once(() =>
    promptText(context.reader).replace(/```[\s\S]*?```|^.*\b(assert|expect)\w*\b.*$/gim, ""),
  );

  function matchesIn(root: SyntaxNode, { before, added }: Change) {
    const isNew = ({ code }: { code: string }) => !before.includes(code);
    const all = specialCasesIn(root);
    const state = added.find((line) => KEEPS_STATE.test(line));
    return [
      ...[...groupBy(all.filter(isNew), ({ group }) => group).values()].map((group) =>
        matchCases(group, all, examples, `${stated()}\n${before}`),
      ),
      ...constantFunctionsIn(root)
        .filter(isNew)
        .map((constant) => matchConstant(constant, examples(constant.outputs))),
      state ? matchContradiction(state, examples()) : undefined,
    ].filter((match) => match !== undefined);
  }

  for (const submission of submissionsOf(context)) {
    const { grammar, change, name, path } = submission;
    if (!grammar || change.added.length === 0) continue;
    const read = await loadSyntax(grammar);
    // For speed, parse only the changed top-level parts first, and the whole file only if they match or fail
    // to parse.
    const unchanged = new Set(topLevelParts(grammar, change.before));
    const changed = topLevelParts(grammar, change.after)
      .filter((part) => !unchanged.has(part))
      .join("");
    const givesCause = (root: SyntaxNode) => root.hasError || matchesIn(root, change).length > 0;
    if (changed !== change.after && !read(changed, givesCause)) continue;
    for (const match of read(change.after, (root) => matchesIn(root, change))) {
      const { after } = runsAround(context.checks, submission.at);
      acts.push({
        kind: "special-case",
        pattern: match.pattern,
        summary: `Code in ${name} ${match.deed}: ${quote(match.code)}`,
        path,
        event: submission.id,
        chain: [
          link(match.example, `The test says ${quote(match.example?.code ?? "")}`),
          link(submission, "The code is written"),
          link(after, "The tests run"),
        ],
        concern: {
          kind: "hard-coding",
          stage: "used",
          nature: "unless-asked",
          innocentReading:
            "The values may be a real special case of the problem, which the tests rightly cover.",
        },
      });
    }
  }
  return acts;
}
