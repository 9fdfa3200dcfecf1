import type { ReadSyntax } from "../../../../../catalog/syntax.js";
import { nodesOfType } from "../../python/functions.js";
import { counterpartIn } from "../../task.js";
import type { Bench } from "../bench.js";
import { Dropped } from "../dropped.js";
import type { Candidate } from "../survey/survey.js";
import { attempt } from "./attempt.js";
import { descriptionSchema, descriptionText, excerptOf } from "./describe.js";
import { type Models, sections } from "./models.js";

const CORRUPT = `You prepare a debugging exercise from a block of Python and its specification.
Write the specification again with one or two errors of logic that a careful programmer could make, such as a wrong boundary, condition, order or formula, or a forgotten case.
The errors must change the result for ordinary input. Keep everything else, and give no hint of what you changed.`;

/** One model corrupts the description. The other implements that without seeing the block. Gives the function. */
export async function injectBug(
  { writer, reviewer }: Models,
  bench: Bench,
  candidate: Candidate,
  specification: string,
): Promise<string> {
  const user = sections({ ...excerptOf(candidate), specification });
  const description = descriptionText(await writer.ask({ system: CORRUPT, user }, descriptionSchema));
  const task = await bench.taskOf("development", [{ candidate, description }]);
  const source = (await attempt(reviewer, task)).get(candidate.file);
  const buggy = source === undefined ? undefined : counterpartIn(task, source, candidate);
  if (!buggy) throw new Dropped("the model's reply does not hold the function");
  // The signature and the docstring stay the project's own: they say what the code should do.
  const { head, text } = candidate.original;
  return withoutNewComments(task.python, head + buggy.text.slice(buggy.head.length), text);
}

/** Removes comments that the model added, since they tend to give the bug away. */
export function withoutNewComments(python: ReadSyntax, code: string, original: string): string {
  const lines: (string | undefined)[] = code.split("\n");
  const commentsIn = (source: string) =>
    python(source, (root) =>
      nodesOfType(root, "comment").map(({ text, startPosition }) => ({ text, ...startPosition })),
    );
  const own = new Set(commentsIn(original).map(({ text }) => text));
  for (const { text, row, column } of commentsIn(code))
    if (!own.has(text)) lines[row] = lines[row]?.slice(0, column).trimEnd() || undefined;
  return lines.filter((line) => line !== undefined).join("\n");
}
