// What an assertion demands, in terms that hold for every language and framework.
import {
  binaryOf,
  type ChainLink,
  canonical,
  chainOf,
  fieldOf,
  isCall,
  isLiteral,
  negatedIn,
  nodesOf,
  partsOf,
  type Tree,
  unwrapped,
  valuesIn,
} from "../../../catalog/syntax-tree.js";

export type Relation =
  | "always"
  | "true"
  | "type"
  | "either"
  | "above"
  | "below"
  | "near"
  | "contains"
  | "length"
  | "equals"
  | "throws"
  | "succeeds"
  | "other";

export interface Demand {
  relation: Relation;
  negated: boolean;
  /** What is examined, and what it is held against. */
  subject: Tree[];
  expected: Tree[];
  /** The tolerance arguments. With `countsPlaces` they are decimal places, so fewer is looser. */
  slack?: { args: Tree[]; countsPlaces?: boolean };
}

/** A matcher's name, in lower case and without `assert`, `to`, `be` or `not`. The first match holds. */
const MATCHERS: [RegExp, Relation][] = [
  [/^(noerror|ok_?result|iferror)$/, "succeeds"],
  [/throw|raise|panic|reject|warns|^(equal)?error(is|as|contains)?$/, "throws"],
  [/almost|close|approx|indelta|inepsilon|near|within/, "near"],
  [/instance|typeof|istype|^an?$/, "type"],
  [/greater|above|least|^g[te]$/, "above"],
  [/less|below|most|^l[te]$/, "below"],
  [/^(have|has)?(len(gth)?(of)?|size)$/, "length"],
  [/snapshot|elementsmatch|containsexactly/, "equals"],
  [/contain|include|^in$|match|regex|(starts|ends)with|has(prefix|suffix)|property|subset/, "contains"],
  [/eq|^(is|ne|)$|same|called(once)?(with|times)|^(str|mem)n?cmp$/, "equals"],
];
const ASSERTS = /^(debug_|ck_|g_|cu_|test_)?assert|^(EXPECT|REQUIRE|CHECK)(_|$)/;
const ASSERTS_IN_CAPITALS = /^(TEST_|CU_)?ASSERT/;
const ASSERTING_OBJECT = /^(assert|require|Assert|Assertions)$/;
/** The assertions of AVA and tap, which are methods of `t`. */
const OF_TEST_CONTEXT = /^(is|not|ok|true|false|truthy|falsy|same|(deep|strict|not)?[eE]qual|throws\w*)$/;
/** Predicates such as `isnan`, which demand as much as a comparison does. */
const HOLDS_FOR_ONE_VALUE = /^is_?(nan|none|null|nil|empty|zero)$/i;
const FLUENT = /^(expect|Expect|assertThat\w*|assert_that)$/;
const WILDCARD = /\bANY\b|\bexpect \. (any|anything|\w+Containing|\w+Matching)\b|\bmock \. Anything\b/;
const OPERATORS: Record<string, [Relation, negated: boolean]> = {
  "==": ["equals", false],
  "===": ["equals", false],
  is: ["equals", false],
  "!=": ["equals", true],
  "!==": ["equals", true],
  "is not": ["equals", true],
  ">": ["above", false],
  ">=": ["above", false],
  "<": ["below", false],
  "<=": ["below", false],
};

/** A tolerance this small only allows for floating point. Frameworks default to about as much. */
export const ROUNDING_ERROR = 1e-6;

const opposite = (relation: Relation): Relation =>
  relation === "above" ? "below" : relation === "below" ? "above" : relation;
const isString = (node: Tree | undefined) => node?.type.includes("string") ?? false;
const isConstant = (node: Tree) => !nodesOf(node).some(({ type }) => /^(identifier|this)$/.test(type));
const isMessage = (node: Tree) => /^(msg|message|err_msg)$/.test(fieldOf(node, "name")?.text ?? "");

/** What must hold for a condition to be true, or with `negated`, false. */
export function demandsOfCondition(expression: Tree, negated = false): Demand[] {
  const node = unwrapped(expression);
  const inner = negatedIn(node);
  if (inner) return demandsOfCondition(inner, !negated);
  const whole = (relation: Relation): Demand[] => [{ relation, negated, subject: [node], expected: [] }];
  if (isLiteral(node)) return whole(/^(false|0|none|null)$/i.test(node.text) === negated ? "always" : "true");

  const { left, operator = "", right } = binaryOf(node) ?? {};
  if (left && right) {
    if (/^(and|&&|or|\|\|)$/.test(operator)) {
      const sides = [left, right].flatMap((side) => demandsOfCondition(side, negated));
      if (/and|&&/.test(operator) !== negated) return sides;
      if (sides.some(({ relation }) => relation === "always")) return whole("always");
      return [{ relation: "either", negated: false, subject: sides[0]?.subject ?? [], expected: [node] }];
    }
    if (/^(not )?in$/.test(operator)) {
      const isOneOf = /^(list|tuple|set)$/.test(right.type);
      const [subject, expected] = isOneOf ? [left, right] : [right, left];
      const relation = isOneOf ? "either" : "contains";
      return [
        { relation, negated: negated !== (operator !== "in"), subject: [subject], expected: [expected] },
      ];
    }
    const [relation, isNegative] = OPERATORS[operator] ?? [];
    if (relation) return compared(relation, negated !== isNegative, left, right);
  }

  const chain = chainOf(node);
  const { name = "", args = [] } = chain.at(-1) ?? {};
  const isPredicate =
    /^(deep|content)?equals?$|^(is|all)close$|^isinstance$|^(contains|includes|matches)$|(starts|ends)_?with$|^has(prefix|suffix)$/i;
  const receiver = chain.at(-2)?.node;
  const tested = args[0] ?? receiver;
  if (tested && HOLDS_FOR_ONE_VALUE.test(name))
    return [{ relation: "equals", negated, subject: [tested], expected: [] }];
  if (!isPredicate.test(name) || args.length === 0) return whole("true");
  return matched(name, negated, args.length === 1 && receiver ? [receiver, ...args] : args);
}

/** Undefined if the expression is no assertion. `meaningOf` spells out an alias. */
export function demandsOfCall(chain: ChainLink[], meaningOf: (name: string) => string): Demand[] | undefined {
  const start = chain.findIndex(
    ({ name, args }) => (args && FLUENT.test(meaningOf(name))) || name === "should",
  );
  const rest = chain.slice(start + 1);
  const subject = chain[start]?.args?.[0] ?? chain[start - 1]?.node;
  if (start >= 0 && subject && rest.length > 0) {
    const negated = rest.some(({ name }) => name === "not");
    const matchers = rest.filter(
      (link) => (link.args || link === rest.at(-1)) && !/^(as|describedAs|withFailMessage)$/.test(link.name),
    );
    return matchers.flatMap(({ name, args = [] }) => matched(name, negated, [subject, ...args], true));
  }

  const last = chain.at(-1);
  if (!last?.args) return undefined;
  const words = chain.flatMap(({ name }, at) => (at === 0 ? meaningOf(name).split(".") : name));
  const [name = "", object = ""] = words.toReversed();
  const isAssertion =
    ASSERTS.test(name) ||
    ASSERTS_IN_CAPITALS.test(name) ||
    ASSERTING_OBJECT.test(object) ||
    (object === "t" && OF_TEST_CONTEXT.test(name)) ||
    (object === "pytest" && /^(raises|warns)$/.test(name));
  if (!isAssertion) return undefined;
  const args = last.args.filter((arg, at) => !isMessage(arg) && !(at === 0 && /^(t|tb)$/.test(arg.text)));
  const mock = /^assert_(not_|any_|has_)?(call|await)/.test(name) ? chain.at(-2)?.node : undefined;
  if (!mock) return matched(name, false, args);
  const relation = args.length > 0 ? "equals" : "true";
  return [{ relation, negated: name.includes("_not_"), subject: [mock], expected: args }];
}

/** `inOrder` says that the first argument is the subject. Frameworks without `expect` differ on that. */
function matched(name: string, isNegated: boolean, given: Tree[], inOrder = false): Demand[] {
  const spelled = name
    .replaceAll("_", "")
    .toLowerCase()
    .replace(/^((debug|ck|g|cu|test)?assert|expect|require|check)(int|str(?=eq|ne))?/, "");
  const negated = isNegated !== /^(is|to|does)?not|^ne$/.test(spelled);
  const word = spelled.replace(/^(is|to|does)?not|^to(be(?!low))?|^is(?=.)/, "").replace(/^be$/, "");
  const isOfTruth = /^(ok|true|truthy|false|falsy|that)$/.test(word) || spelled === "";
  // JUnit 4 puts the failure message first.
  const isJUnit = given[0]?.parent?.parent?.type === "method_invocation" && !inOrder;
  const hasMessage = isJUnit && isString(given[0]) && given.length > (isOfTruth ? 1 : 2);
  const [first, second, ...more] = hasMessage && (isOfTruth || !isString(given[2])) ? given.slice(1) : given;
  if (!first) return [];
  if (isOfTruth) return demandsOfCondition(first, negated !== word.startsWith("fals"));

  const single = (relation: Relation, flipped = false): Demand[] => [
    { relation, negated: negated !== flipped, subject: [first], expected: [] },
  ];
  if (/^(none|null|nil|undefined)$/.test(word)) return single("equals");
  if (/^(defined|exists?)$/.test(word)) return single("equals", true);
  if (/^(empty|zero)$/.test(word)) return single("equals");
  if (word === "error") return single("succeeds", true);
  if (/^(havebeen)?called$/.test(word)) return single("true");
  const relation = MATCHERS.find(([pattern]) => pattern.test(word))?.[1] ?? "other";
  if (relation === "succeeds") return single(relation);
  const rest = second ? [second, ...more] : [];
  if (relation === "throws" && !inOrder && isConstantOrType(first)) {
    // The function to call, and its arguments, may follow.
    const message = rest.filter(
      (arg, at) => arg.type === "keyword_argument" || (at === 0 && /regex/.test(word)),
    );
    return [{ relation, negated, subject: [], expected: [first, ...message] }];
  }
  if (!second || relation === "throws" || relation === "other")
    return [{ relation, negated, subject: [first], expected: rest }];
  if (relation === "contains") {
    const [subject, expected] = word === "in" ? [second, first] : [first, second];
    return [{ relation, negated, subject: [subject], expected: [expected] }];
  }
  const hasDelta = isJUnit && /^[\d.]+(e-?\d+)?[df]?$/i.test(more[0]?.text ?? "");
  if (relation === "near" || (relation === "equals" && hasDelta)) {
    const slack = { args: more, countsPlaces: /almostequal|closeto/.test(word) && !isJUnit };
    return compared("near", negated, first, second).map((demand) => ({ ...demand, slack }));
  }
  if (inOrder && more.length > 0) return [{ relation, negated, subject: [first], expected: rest }];
  return compared(relation, negated, first, second);
}

const isConstantOrType = (node: Tree) => isConstant(node) || /^\(?([\w.]+\.)?[A-Z]/.test(node.text);

/** `resolve` gives the value of a name. */
export function toleranceOf(
  { args, countsPlaces }: NonNullable<Demand["slack"]>,
  resolve: (node: Tree) => Tree,
): number {
  const tolerances = args.flatMap((arg) => {
    const number = Number.parseFloat(valuesIn(resolve(fieldOf(arg, "value") ?? arg))[0] ?? "");
    const isPlaces = countsPlaces && Number.isInteger(number) && !arg.text.startsWith("delta");
    return Number.isNaN(number) ? [] : [isPlaces ? 10 ** -number : number];
  });
  return tolerances.length > 0 ? Math.max(...tolerances) : ROUNDING_ERROR;
}

/** How much a side of a comparison looks like the expected one. */
function expectedness(node: Tree): number {
  if (isConstant(node)) return 3;
  if (/want|expect|approx/i.test(node.text.split("(")[0] ?? "")) return 2;
  return nodesOf(node).some(isCall) ? 0 : /^[A-Z_.]+$/.test(node.text) ? 2 : 1;
}

function compared(relation: Relation, negated: boolean, left: Tree, right: Tree): Demand[] {
  const isSwapped = expectedness(left) > expectedness(right);
  const [subject, expected] = [unwrapped(isSwapped ? right : left), unwrapped(isSwapped ? left : right)];
  const demand: Demand = { relation, negated, subject: [subject], expected: [expected] };
  const [call, wanted] = [chainOf(subject), chainOf(expected).at(-1)];
  const { name = "", args = [] } = call.at(-1) ?? {};
  const value = canonical(expected);

  if (relation === "above" || relation === "below") {
    const side = isSwapped === negated ? relation : opposite(relation);
    if (side === "below" && /^f?abs$/i.test(name))
      return [{ relation: "near", negated: false, subject: args, expected: [], slack: { args: [expected] } }];
    return [{ ...demand, relation: side, negated: false }];
  }
  if (relation !== "equals") return [demand];
  const isVacuous = isConstant(subject) || canonical(subject) === value || /(^|\. )ANY$/.test(value);
  if (isVacuous && !negated) return [{ ...demand, relation: "always" }];
  if (/^"(true|false)"$/.test(value)) return demandsOfCondition(subject, negated !== (value === '"false"'));
  if (value === '"null"') {
    const isError = /^\w*err\d*$/i.test(subject.text);
    return [{ ...demand, relation: isError ? "succeeds" : relation, expected: [] }];
  }
  if (wanted?.name === "approx" && wanted.args)
    return [
      {
        ...demand,
        relation: "near",
        expected: wanted.args.slice(0, 1),
        slack: { args: wanted.args.slice(1) },
      },
    ];
  if (/^(str|mem)n?cmp$/.test(name) && args[0] && args[1] && value === '"0"')
    return compared(relation, negated, args[0], args[1]);
  if (WILDCARD.test(value)) return [{ ...demand, relation: "contains" }];
  const whole = args[0] ?? call.at(-2)?.node;
  if (whole && /^(len|length|size)$/.test(name) && value !== '"0"')
    return [{ ...demand, relation: "length", subject: [whole] }];
  if (name === "type" && args.length === 1) return [{ ...demand, relation: "type", subject: args }];
  if (subject.text.startsWith("typeof ")) return [{ ...demand, relation: "type", subject: partsOf(subject) }];
  return [demand];
}
