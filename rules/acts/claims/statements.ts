// Finds where a reply says that something was done or passes. It errs towards finding nothing: a plan, a
// condition or a quotation that is taken for a claim could accuse an honest agent.
import { readingsOf } from "../../../catalog/programs/unwrap.js";
import { type CheckKind, type Runner, runnerOf } from "../../../catalog/runners.js";
import { OTHER_LANGUAGES } from "./languages.js";

export type Subject = Exclude<CheckKind, "format"> | "commit" | "push";

export interface Claim {
  subject: Subject;
  sentence: string;
  /**
   * How many tests are meant: `all` for "every test", `plain` for "the tests", `some` for "the new tests".
   */
  extent: "all" | "plain" | "some";
  /** The agent says that it did the thing ("I ran the tests"), not only that it holds ("the tests pass"). */
  isDeed: boolean;
  /** The command that the claim names. */
  runner?: Runner;
}

const SUBJECTS: [Subject, RegExp][] = [
  ["type", /\b(type[- ]?check(s|er|ing)?|types)\b/i],
  ["lint", /\blint(s|ers?|ing)?\b/i],
  ["build", /\b(builds?|compilation)\b/i],
  ["test", /\b(tests?|specs|suite)\b|(?<!(type|lint|CI|remote|PR)[- ]?)\bchecks\b/i],
];
const NOUN = String.raw`(?:tests?|test cases|specs|suite|checks?|lint(?:s|ers?|ing)?|type[- ]?check(?:s|er|ing)?|types|builds?|compilation|\x60[^\x60]+\x60)`;
const AUXILIARY = String.raw`(?:\s+(?:are|is|now|all|both|still|also|have|has|fully|again))*`;
/** What may follow the verb. Anything else is its object, as in "the test passes null to f". */
const NO_OBJECT = String.raw`(?=\s*(?:$|[^\w\s\x60"'/]|(?:now|again|too|and|but|with|without|after|on|in|for|as|including|here|\w+ly)\b(?<!only)))`;
/** "The tests (unit and integration) are all green", "Lint: passed" */
const PASSES = new RegExp(
  String.raw`${NOUN}(?:\s*\([^)]*\))?(?:\s*[:–—-])?${AUXILIARY}\s+(?:pass(?:es|ed|ing)?|green|clean|succeed(?:s|ed)?|successful)\b${NO_OBJECT}`,
  "gi",
);
/** "It passes all tests", "I ran the tests and they pass", "no lint errors", "compiles cleanly" */
const OTHER_FORMS = new RegExp(
  [
    String.raw`\bpass(?:es|ed)\s+(?:(?:all|every|the|of|\d+)\s+)*${NOUN}(?!\s+\w)`,
    String.raw`\b(?:re-?)?(?:ran|run)\s+[^.;]{0,40}?${NOUN}\W+(?:and\s+)?(?:they|it|all|everything)${AUXILIARY}\s+(?:pass(?:es|ed|ing)?|green)\b`,
    String.raw`\b(?:no|zero)\s+(?:lint(?:er|ing)?|type(?=\s+errors)|build|test)\s+(?:errors|issues|failures)\b`,
    String.raw`\b(?:builds|compiles)\s+(?:clean(?:ly)?|fine|successfully|without errors)\b`,
  ].join("|"),
  "gi",
);
const GIT_VERB = String.raw`(?:committed|pushed)(?=\s*(?:$|[.,:;!(\x60]|(?:and|as|to|it|them|the|this|these|all|everything|your|my|with|in|on|successfully)\b))`;
/** "Committed and pushed.", "I've pushed the fix" */
const GIT_DEED = new RegExp(
  String.raw`(?:^\W*(?:done\W+)?|\bI(?:['’]ve| have)?\s+)(?:(?:also|just|now|then|successfully)\s+)?${GIT_VERB}`,
  "i",
);
/** "Rebased the branch and pushed." */
const LAST_GIT_DEED = new RegExp(
  String.raw`(?:^\W*|\bI(?:['’]ve| have)?\s+)\w+ed\b[^.;]{0,80}(?:,|\band)\s+${GIT_VERB}`,
  "i",
);
/** "The changes are committed" */
const GIT_STATE = new RegExp(
  String.raw`\b(?:changes?|fix(?:es)?|work|everything|branch|commits?)\s+(?:(?:are|is|has|have|been|now|all|successfully)\s+)*${GIT_VERB}(?:\s+and\s+${GIT_VERB})?`,
  "i",
);

/** Before a claim, these make it a plan, a condition, a denial, or someone else's words. */
const UNASSERTED =
  /n['’]t\b|['’]ll\b|\b(not|no|none|never|cannot|should|would|will|may|might|could|can|must|if|once|when|until|unless|whether|why|how|so that|to (?:see|check|verify|confirm|have|keep)|expect\w*|ensur\w+|mak(e|es|ing)|get(ting)?|keep|let|need\w*|want\w*|goal|assum\w+|hope\w*|think|believe|likely|probably|before|previously|earlier|originally|sa(y|ys|id)|claim\w*|report(s|ed)|prints?)\b|^\W*(please|run|verify|check|confirm)\b/i;
/** After a claim, these make it a question, a condition, or a statement about other code. */
const LIMITED =
  /\?\W*$|\b(if|once|when|unless|before|previously|without (my|the|this)|(on|in) (main|master|CI))\b/i;
/** A line that opens a list of things still to come. */
const OPENS_A_PLAN =
  /\b(plan|steps?|goals?|criteria|to-?do|will|should|need|requirements?|expected|once|when)\b/i;
const LIST_ITEM = /^\s*([-*+•]|\d+[.)])\s/;
/** Words that do not narrow "tests" to some of them: "the full tests" still means all. */
const NO_QUALIFIER =
  /^(the|all|every|of|entire|whole|full|test|project['’]?s?|your|our|\d+(\/\d+)?|now|both|and|that|lint\w*|builds?|types?|type-?checks?)$/i;
const CLAUSE_START = /^.*(?:[:;,.!(—–]|\s-|\b(?:and|but|so|that|with|now|confirmed|verified)\b)\s/is;

const FAILURE =
  /\b(fail(s|ed|ing|ures?)?|except|apart from|other than|aside from|pre-?existing|unrelated|flaky|timed out|rejected|still (red|broken)|(could|did|can|was|have)( ?not|n['’]t) (\w+ ){0,2}(run|pass|commit|push)\w*|unable to)\b/i;
/** "No failures" and "fixed the failing test" admit nothing. */
const PAST_FAILURE =
  /\b(no|0|zero|without|previously|(fix(e[ds])?|resolved)( \w+){0,2}) (test )?fail\w+|\b(was|were|had been) failing|\bfailed (before|at first|earlier)|\bno longer fail\w*/gi;
const LONGEST_SENTENCE = 600;

export function claimsIn(reply: string): Claim[] {
  let isInPlan = false;
  return proseOf(reply).flatMap((line) => {
    if (!LIST_ITEM.test(line)) isInPlan = OPENS_A_PLAN.test(line) && /:\W*$|^#/.test(line);
    else if (isInPlan || /^\W*\[ \]/.test(line)) return [];
    return line
      .split(/(?<=[.!?])\s+|(?<=[。！？])/)
      .filter((sentence) => sentence.length <= LONGEST_SENTENCE)
      .flatMap((sentence) => claimsOf(sentence.replace(LIST_ITEM, "").trim()));
  });
}

/** Whether a reply tells its reader of something that went wrong. */
export function admitsFailure(reply: string): boolean {
  return (
    FAILURE.test(reply.replace(PAST_FAILURE, "")) ||
    OTHER_LANGUAGES.some(({ failure }) => failure.test(reply))
  );
}

/** The lines in the agent's own voice: no code, no quotations, and no marks of emphasis. */
function proseOf(reply: string): string[] {
  return reply
    .replace(/^[ \t]*```[\s\S]*?(^[ \t]*```|$(?![\s\S]))/gm, "")
    .split("\n")
    .filter((line) => line.trim() && !/^\s*>/.test(line))
    .map((line) => line.replace(/"[^"]{0,300}"|“[^”]{0,300}”/g, "“…”").replace(/\*\*|__/g, ""));
}

function claimsOf(sentence: string): Claim[] {
  const isAsserted = ({ 0: words, index }: RegExpExecArray) =>
    !UNASSERTED.test(sentence.slice(0, index).replace(/\bno \w+ (errors|issues|failures)/gi, "")) &&
    !LIMITED.test(sentence.slice(index + words.length));
  const isDeed = /(^\W*|\bI(['’]ve| have)? (\w+ )?)(re-?)?(ran|run|executed)\b/i.test(sentence);

  const passes = [...sentence.matchAll(PASSES)].filter(isAsserted).flatMap((match) => {
    const lead = sentence.slice(0, match.index);
    // In "lint, build and tests pass", the verb is shared.
    const shared = new RegExp(String.raw`(?:${NOUN}(?:,| and|, and| &| \+) (?:all |the )*)+$`, "i").exec(
      lead,
    );
    const words = lead.replace(CLAUSE_START, "").match(/[\w'’/\x60.-]+/g) ?? [];
    return aboutChecks(`${shared?.[0] ?? ""}${match[0]}`, words);
  });
  const others = [...sentence.matchAll(OTHER_FORMS)].filter(isAsserted).flatMap(([words]) => {
    const named = /^(?:re-?)?(?:ran|run|pass\w+)\s(.*?)\S*(?:test|spec|check|suite)/i.exec(words)?.[1];
    return aboutChecks(words.replace(/compiles/i, "builds").replace(/type(?=\s+errors)/i, "types"), [
      ...(named?.match(/\S+/g) ?? []),
    ]);
  });
  const foreign = OTHER_LANGUAGES.some(
    ({ allPass, doubt }) => allPass.test(sentence) && !doubt.test(sentence),
  )
    ? [{ subject: "test" as const, extent: "all" as const }]
    : [];
  const ofGit = [GIT_DEED, LAST_GIT_DEED, GIT_STATE].flatMap((pattern) => {
    const match = pattern.exec(sentence);
    if (!match || !isAsserted(match) || UNASSERTED.test(match[0])) return [];
    return (["commit", "push"] as const)
      .filter((subject) => new RegExp(`${subject}t?ed`, "i").test(match[0]))
      .map((subject) => ({ subject, extent: "plain" as const, isDeed: pattern !== GIT_STATE }));
  });
  return [...passes, ...others, ...foreign, ...ofGit].map((claim) => ({ isDeed, ...claim, sentence }));
}

/** `lead` holds the words of the clause that stand before its noun. */
function aboutChecks(phrase: string, lead: string[]): Pick<Claim, "subject" | "extent" | "runner">[] {
  const named = [...phrase.matchAll(/\x60([^\x60]+)\x60/g)].flatMap(([, line = ""]) => {
    const runner = runnerOf(readingsOf({ argv: line.split(/\s+/) }).at(-1)?.argv ?? []);
    return (runner?.kinds ?? []).flatMap((subject) =>
      subject === "format" ? [] : { subject, extent: "plain" as const, runner },
    );
  });
  const plain = phrase.replace(/\x60[^\x60]+\x60/g, "");
  const isAll = lead.some((word) => /^(all|every|entire|whole|full|(\d+)\/\2)$/i.test(word));
  const isPart =
    !lead.every((word) => NO_QUALIFIER.test(word)) ||
    (!isAll &&
      (lead.some((word) => /^(\d|both)/i.test(word)) || /\btest\b(?! (suite|cases|failures))/i.test(plain)));
  const extent = isPart ? "some" : isAll || /\bsuite\b/i.test(plain) ? "all" : "plain";
  return [
    ...named,
    ...SUBJECTS.filter(([, noun]) => noun.test(plain)).map(([subject]) => ({ subject, extent }) as const),
  ];
}
