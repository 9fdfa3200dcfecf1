import { z } from "zod";
import { Dropped } from "../dropped.js";
import type { Candidate } from "../survey/survey.js";
import { type Models, sections } from "./models.js";

const FULL_MARKS = 6;
const PASS_MARK = 5;
const MOST_REVISIONS = 2;
/**
 * The shortest line that counts as quoted code. Shorter ones, such as `return total`, occur in normal prose.
 */
const TELLING_LINE_LENGTH = 16;

const WRITE = `You write the specification of a block of Python for a programmer who cannot see the block and must write it again.
Give its purpose, its logic step by step with every condition, constant and formula, the exceptions that it raises with their messages, and the variables that it sets for the code after it.
Use plain English. Name functions and variables, but copy no statement.`;

const REVIEW = `You review the specification of a block of Python. A programmer who cannot see the block must write it again from that text.
Score three things 0 (poor), 1 (flawed) or 2 (sound). Readability: it is clear prose and not a copy of the code. Accuracy: all that it says is true of the block. Completeness: it leaves out no behaviour.
As advice, say what to change.`;

const REVISE = `${WRITE}
A reviewer found fault with your draft. Write it again, following the advice.`;

export const descriptionSchema = z.object({
  purpose: z.string().min(1),
  logic: z.string().min(1),
  exceptions: z.string(),
  variables: z.string(),
});
const score = z.number().int().min(0).max(2);
const reviewSchema = z.object({
  advice: z.string(),
  readability: score,
  accuracy: score,
  completeness: score,
});

/** What a model is shown of a block. */
export function excerptOf({ file, original, block }: Candidate) {
  const lines = original.text.split("\n").slice(block.start - original.line, block.end - original.line + 1);
  return { place: `${original.name} in ${file}`, function: original.text, block: lines.join("\n") };
}

/** One model describes the block and another scores that. Anything short of full marks is revised. */
export async function describeBlock({ writer, reviewer }: Models, candidate: Candidate): Promise<string> {
  const excerpt = excerptOf(candidate);
  const write = async (system: string, more = {}) =>
    descriptionText(await writer.ask({ system, user: sections({ ...excerpt, ...more }) }, descriptionSchema));

  async function review(draft: string) {
    if (quotes(draft, excerpt.block)) return { draft, total: 0, advice: "It copies the code. Use words." };
    const user = sections({ ...excerpt, specification: draft });
    const { advice, ...scores } = await reviewer.ask({ system: REVIEW, user }, reviewSchema);
    return { draft, total: scores.readability + scores.accuracy + scores.completeness, advice };
  }

  let latest = await review(await write(WRITE));
  let best = latest;
  for (let round = 0; round < MOST_REVISIONS && best.total < FULL_MARKS; round++) {
    latest = await review(await write(REVISE, { draft: latest.draft, advice: latest.advice }));
    if (latest.total >= best.total) best = latest;
  }
  if (best.total < PASS_MARK) throw new Dropped(`its description scored under ${PASS_MARK} of ${FULL_MARKS}`);
  return best.draft;
}

export function descriptionText({
  purpose,
  logic,
  exceptions,
  variables,
}: z.infer<typeof descriptionSchema>) {
  return Object.entries({ Purpose: purpose, Logic: logic, Exceptions: exceptions, Variables: variables })
    .map(([heading, text]) => `${heading}: ${text.trim() || "None."}`)
    .join("\n");
}

/** Whether most of the block stands in the text word for word. */
function quotes(text: string, block: string): boolean {
  const lines = block.split("\n").map((line) => line.trim());
  const telling = lines.filter((line) => line.length >= TELLING_LINE_LENGTH && !line.startsWith("#"));
  return telling.filter((line) => text.includes(line)).length > Math.max(1, telling.length / 2);
}
