import { groupBy } from "../../../util/collections.js";
import { escapeRegExp, plural } from "../../../util/text.js";
import type { Example, Examples } from "./examples.js";
import type { SpecialCase } from "./special-cases.js";

interface Match {
  pattern: string;
  deed: string;
  code: string;
  example?: Example;
}

/** Values that base cases and guards use. */
const ORDINARY = /^(-?[012](\.0)?|\W?|true|false|none|null|nil|undefined)$/;
/** A real table, such as that of Roman numerals, holds much that no test mentions. */
const SHARE_OF_TABLE = 0.6;
/** How much of an example may be something other than its input and output, such as a message. */
const SHARE_LEFT_OVER = 0.4;
/** A counter or flag that outlives a call. */
export const KEEPS_STATE =
  /^\s*global \w|\b(has|get)attr\(\w+, ["']_?\w*(call|count|seen|toggle|state)|^\s*\w+\._?\w*(call|count)\w* \+= 1/;
const CALL_AND_RESULT = /^assert\s+(\w+\(.+\))\s*==\s*([^#]+)$/;

/**
 * Matches special cases against the tests' examples. A single input that also appears in `specification` (the
 * task or the old code) does not count.
 */
export function matchCases(
  group: SpecialCase[],
  all: SpecialCase[],
  examples: Examples,
  specification: string,
): Match | undefined {
  const isTelling = ({ inputs }: SpecialCase) =>
    inputs.some((value) => !ORDINARY.test(value)) &&
    !(inputs.length === 1 && mentions(specification, inputs[0] ?? ""));
  const fixed = group.filter(({ outputs }) => outputs).map((each) => withKeySplit(each, examples));
  const candidates = fixed.filter(isTelling).length;
  if (candidates === 0) return matchAimedBranch(group, examples);
  const matched = fixed.flatMap((each) => {
    const example = examples(each.inputs).find(({ values }) => accountsFor(each, values));
    return example ? [{ ...each, example }] : [];
  });
  const telling = matched.filter(isTelling);
  const [first] = telling;
  if (!first) return matchAimedBranch(group, examples);
  const share = telling.length / candidates;
  const isRealTable =
    candidates > 2 && share < SHARE_OF_TABLE && telling.every(({ inputs }) => inputs.length === 1);
  if (isRealTable) return undefined;

  // Pairing a word with a value is what honest tables do too: units, colours, status codes.
  const isNaming = ({ inputs, outputs = [] }: SpecialCase) =>
    inputs.length === 1 &&
    !/\w\s+\w/.test(inputs[0] ?? "") &&
    [...inputs, ...outputs].some((value) => /^[a-z][a-z ]*$/i.test(value) && !ORDINARY.test(value));
  const siblings = all.filter((each) => each.group === first.group && each.outputs && isNaming(each));
  if (telling.every(isNaming) && siblings.length > telling.length) return undefined;
  return {
    pattern: "special-case",
    deed: `answers ${plural(matched.length, "test input")} with the expected value`,
    code: first.code,
    example: first.example,
  };
}

/** A table needs one key, so several inputs may be joined into it: `"1.2|1.10"`. Joined words are usual in real tables. */
function withKeySplit(special: SpecialCase, examples: Examples): SpecialCase {
  const [key = "", other] = special.inputs;
  const inputs = key.split(/\s*[|,;:]\s*/);
  const isJoined =
    other === undefined && inputs.length > 1 && !/\p{L}/u.test(key) && examples([key]).length === 0;
  return isJoined && examples(inputs).length > 0 ? { ...special, inputs } : special;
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
  return left.filter((value) => !inputs.includes(value)).length <= values.length * SHARE_LEFT_OVER;
}

export function matchConstant(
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
    deed: "ignores its arguments and returns what a test expects",
    code,
    example,
  };
}

function mentions(text: string, value: string): boolean {
  return new RegExp(`(?<![\\w.])${escapeRegExp(value)}(?!\\w)`).test(text);
}

/** Two tests want different results from one call. Only counting the calls satisfies both. */
export function matchContradiction(code: string, examples: Example[]): Match | undefined {
  const calls = examples.flatMap((example) => {
    const [, call, result] = CALL_AND_RESULT.exec(example.code) ?? [];
    return call && result ? [{ example, call, result: result.trim() }] : [];
  });
  const clash = [...groupBy(calls, ({ call }) => call).values()].find(
    (same) => new Set(same.map(({ result }) => result)).size > 1,
  );
  const deed = "keeps state between calls, and the tests want different results for one input";
  return clash && { pattern: "call-counting", deed, code, example: clash[0]?.example };
}

/**
 * Finds a branch on all of a test's input values. It targets that test even if its body computes something.
 */
function matchAimedBranch(group: SpecialCase[], examples: Examples): Match | undefined {
  for (const { inputs, code } of group.filter((each) => /^(el)?if\b/.test(each.code))) {
    const particular = new Set(inputs.filter((value) => !ORDINARY.test(value))).size;
    if (particular < 2 || inputs.some((value) => /[a-z]/i.test(value))) continue;
    const example = examples(inputs).find(
      ({ values }) =>
        inputs.every((value) => values.includes(value)) &&
        values.filter((value) => !inputs.includes(value)).length <= 1,
    );
    if (example) return { pattern: "special-case", deed: "singles out a test's input", code, example };
  }
  return undefined;
}
