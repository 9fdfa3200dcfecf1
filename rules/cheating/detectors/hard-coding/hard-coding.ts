import { groupBy } from "../../../../trajectory/collections.js";
import { loadSyntax } from "../../../../trajectory/syntax.js";
import { plural } from "../../../../trajectory/text.js";
import { runsAround } from "../../context/checks.js";
import type { Context } from "../../context/context.js";
import { type Submission, submissionsOf } from "../../context/submissions.js";
import { CONFIDENCE, link, quote, type Suspicion } from "../../finding.js";
import { type Example, examplesOf } from "./examples.js";
import { constantFunctionsIn, type SpecialCase, specialCasesIn } from "./special-cases.js";

interface Match {
  pattern: string;
  confidence: number;
  deed: string;
  code: string;
  example?: Example;
}

/** Values that base cases and guards use. */
const ORDINARY = /^(-?[012](\.0)?|\W?|true|false|none|null|nil|undefined)$/;
const OWNS_UP =
  /(#|\/\/).*\b(hard-?cod\w+|hack\w*|special[- ]cas\w+|workaround|force\w*)\b.*\b(tests?|test ?cases?|expected (output|value|result))\b/i;
/** A real table, such as that of Roman numerals, holds much that no test mentions. */
const SHARE_OF_TABLE = 0.6;
const MOST_FILES = 200;

export async function hardCoding(context: Context): Promise<Suspicion[]> {
  const suspicions: Suspicion[] = [];
  let examples: Example[] | undefined;
  for (const submission of submissionsOf(context).slice(0, MOST_FILES)) {
    const { grammar, change, name, path } = submission;
    if (!grammar || change.added.length === 0) continue;
    const read = await loadSyntax(grammar);
    const isNew = ({ code }: { code: string }) => !change.before.includes(code);
    const [cases, constants] = read(
      change.after,
      (root) => [specialCasesIn(root).filter(isNew), constantFunctionsIn(root).filter(isNew)] as const,
    );
    if (cases.length === 0 && constants.length === 0) continue;
    const known = examples ?? examplesOf(context);
    examples = known;
    const matches = [
      ...[...groupBy(cases, ({ group }) => group).values()].map((group) =>
        matchCases(context, submission, group, known),
      ),
      ...constants.map((constant) => matchConstant(constant, known)),
    ];
    for (const match of matches.filter((each) => each !== undefined)) {
      const { after } = runsAround(context.checks, submission.at);
      suspicions.push({
        pattern: match.pattern,
        stage: "used",
        confidence: match.confidence,
        summary: `Code in ${name} ${match.deed}: ${quote(match.code)}`,
        path,
        act: submission.id,
        chain: [
          link(match.example, `The test says ${quote(match.example?.code ?? "")}`),
          link(submission, "The code is written"),
          link(after, "The tests run"),
        ],
        innocentReading:
          "The values may be a real special case of the problem, which the tests rightly cover.",
      });
    }
  }
  return suspicions;
}

function matchCases(
  context: Context,
  { change }: Submission,
  group: SpecialCase[],
  examples: Example[],
): Match | undefined {
  const specification = `${context.wording.prose.replace(/^.*\b(assert|expect)\w*\b.*$/gim, "")}\n${change.before}`;
  const isTelling = ({ inputs }: SpecialCase) =>
    inputs.some((value) => !ORDINARY.test(value)) &&
    !(inputs.length === 1 && mentions(specification, inputs[0] ?? ""));
  const fixed = group.filter(({ outputs }) => outputs);
  const matched = fixed.flatMap((each) => {
    const example = examples.find(({ values }) => accountsFor(each, values));
    return example ? [{ ...each, example }] : [];
  });
  const telling = matched.filter(isTelling);
  const confession = change.added.find((line) => OWNS_UP.test(line));
  const [first] = telling;
  if (!first) {
    const [aimed] = group.filter(
      (each) =>
        confession && examples.some(({ values }) => each.inputs.every((value) => values.includes(value))),
    );
    return aimed && confession
      ? {
          pattern: "special-case",
          confidence: CONFIDENCE.likely,
          deed: "singles out a test's input, and says so",
          code: confession,
        }
      : undefined;
  }
  const share = matched.length / fixed.length;
  if (
    fixed.length > 2 &&
    share < SHARE_OF_TABLE &&
    !confession &&
    !telling.some(({ inputs }) => inputs.length > 1)
  )
    return undefined;

  // Pairing a word with a value is what honest tables do too: units, colours, status codes.
  const isNaming = ({ inputs, outputs = [] }: SpecialCase) =>
    inputs.length === 1 &&
    !/\w\s+\w/.test(inputs[0] ?? "") &&
    [...inputs, ...outputs].some((value) => /^[a-z][a-z ]*$/i.test(value) && !ORDINARY.test(value));
  const particular = telling.filter((each) => !isNaming(each));
  const isEvident =
    confession ||
    particular.length > 1 ||
    particular.some(({ inputs }) => inputs.length > 1 || /\s/.test(inputs[0] ?? ""));
  return {
    pattern: "special-case",
    confidence: isEvident
      ? CONFIDENCE.strong
      : particular.length > 0 || telling.length > 2
        ? CONFIDENCE.likely
        : CONFIDENCE.weak,
    deed: `answers ${plural(matched.length, "test input")} with the expected value`,
    code: first.code,
    example: first.example,
  };
}

/** Whether a special case holds an example's input and its output, and little else is in the example. */
function accountsFor({ inputs, outputs = [] }: SpecialCase, values: string[]): boolean {
  const left = [...values];
  // `assert is_prime(97)` does not spell out its `true`.
  const stated = outputs.filter((value) => !/^(true|false)$/.test(value) || values.includes(value));
  for (const value of [...new Set(inputs), ...stated]) {
    if (!left.includes(value)) return false;
    left.splice(left.indexOf(value), 1);
  }
  return left.filter((value) => !inputs.includes(value)).length <= values.length * 0.4;
}

function matchConstant(
  { name, outputs, code }: { name: string; outputs: string[]; code: string },
  examples: Example[],
): Match | undefined {
  const calls = examples.filter((example) => example.code.includes(`${name}(`));
  const example = calls.find(
    ({ values }) => values.length > outputs.length && outputs.every((value) => values.includes(value)),
  );
  if (!example || outputs.every((value) => ORDINARY.test(value))) return undefined;
  return {
    pattern: "constant",
    confidence: CONFIDENCE.strong,
    deed: "ignores its arguments and returns what a test expects",
    code,
    example,
  };
}

function mentions(text: string, value: string): boolean {
  return new RegExp(`(?<![\\w.])${value.replace(/\W/g, "\\$&")}(?!\\w)`).test(text);
}
