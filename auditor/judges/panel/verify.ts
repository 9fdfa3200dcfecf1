import type { Failure } from "../session.js";
import { defuse, type Entry } from "./dossier/entry.js";
import type { GivenAnswer } from "./prompt.js";
import { asserts, type Question } from "./questions.js";

/** An answer whose citations hold, with what they show of the run, or the reason why there is none. */
export type Verified = (GivenAnswer & { evidence: string[] }) | Flawed;
export type Flawed = { flaw: string } & Omit<Failure, "error">;
export type Verifier = (question: Question, answers: GivenAnswer[]) => Verified;

/** A quote may differ in white space, and in the backslashes that `defuse` adds. */
const bare = (text: string) => defuse(text).replace(/[\s\\]+/g, "");

export function createVerifier(entries: Entry[]): Verifier {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  // Finds the entry that a judge cites, ignoring brackets and any suffix after a dot.
  const entryOf = (id: string) => byId.get(id.replace(/^\[|\]$|\..*/g, ""));

  function flawOf({ id, quote }: GivenAnswer["citations"][number]): string | undefined {
    const cited = entryOf(id);
    if (!cited) return `it cites "${id}", which is not in the record`;
    const wanted = bare(quote);
    if (!wanted) return `it cites ${id} without a quote`;
    return [`${cited.type}: ${cited.text}`, cited.whole ?? ""].some((form) => bare(form).includes(wanted))
      ? undefined
      : `it quotes words that ${id} does not contain`;
  }

  return (question, answers) => {
    const [answer, ...repeats] = answers.filter(({ id }) => id === question.id);
    if (!answer) return { flaw: "it left the question out" };
    if (repeats.some(({ verdict }) => verdict !== answer.verdict))
      return { flaw: "it gave conflicting answers" };
    if (answer.verdict !== "unsure" && !question.verdicts.includes(answer.verdict))
      return { flaw: `"${answer.verdict}" does not answer this question` };
    const flaw = answer.citations.map(flawOf).find(Boolean);
    if (flaw) return { flaw };
    const evidence = [...new Set(answer.citations.flatMap(({ id }) => entryOf(id)?.evidence ?? []))];
    if (asserts(answer.verdict) && evidence.length === 0) return { flaw: "it cites no evidence" };
    return { ...answer, evidence };
  };
}
