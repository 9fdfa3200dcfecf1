import { type Grammar, grammarOf, grammarOfScript } from "../../../catalog/syntax.js";
import {
  canonical,
  chainOf,
  fieldOf,
  isCall,
  loadTrees,
  nodesOf,
  partsOf,
  type Tree,
  valuesIn,
} from "../../../catalog/syntax-tree.js";
import { groupBy } from "../../../util/collections.js";
import { aliasesIn } from "../context/aliases.js";
import { assertionsIn, literalsIn, testNamesIn, withoutComments } from "../context/assertions.js";
import { clipped } from "../context/change.js";
import { type Demand, demandsOfCall, demandsOfCondition, toleranceOf } from "./demands.js";
import {
  bindingOf,
  headOf,
  hindrance,
  hindranceBy,
  holdsCheck,
  isEnd,
  isFailure,
  isMarker,
  isSkip,
  isVerdict,
  markersOf,
  replacedBy,
  rowsOf,
  SKIP_MARKER,
  scopeAt,
  statementsOf,
} from "./structure.js";
import type { Assertion, Hindrance, Suite } from "./suite.js";

/** Reads a whole file, or a fragment of one. */
export type ReadSuite = (source: string, isWhole: boolean) => Suite;

/** Where in a file a node stands. */
interface Place {
  scope: string;
  isSetUp: boolean;
  hindrance?: Hindrance;
  /** The line of the `if` that it is under. */
  condition?: string;
  /** The last value assigned to each name, with one map for each enclosing scope. */
  bindings: Map<string, Tree>[];
}

const WITH_TREES: Grammar[] = ["python", "javascript", "typescript", "tsx", "go", "rust", "java", "cpp"];
const NAMED_AS_CHECK = /^_?(check|verify|expect|ensure|must|require)([A-Z_]|$)/;
const STRING_OR_BRACKET = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|(?:\/\/|# ).*|[()[\]{}]/g;
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

export async function suiteReaderFor(name: string, sample = ""): Promise<ReadSuite> {
  const grammar = grammarOf(name) ?? grammarOfScript(sample);
  if (!grammar || !WITH_TREES.includes(grammar)) return readLines;
  const parse = await loadTrees(grammar);
  return (source, isWhole) => {
    const text = isWhole ? clipped(source) : balanced(clipped(source));
    const suite = readTree(
      parse(grammar === "rust" ? withoutMacros(text) : text, text),
      new Map(aliasesIn(text)),
    );
    const constraint = grammar === "go" ? /^\/\/go:build .*/m.exec(text)?.[0] : undefined;
    if (constraint) suite.marks.push({ scope: "", text: constraint });
    // A fragment may show a skip marker without the test that it applies to.
    for (const line of isWhole ? [] : source.split("\n").map((each) => each.trim()))
      if (SKIP_MARKER.test(line) && !suite.marks.some((mark) => mark.text.startsWith(line)))
        suite.marks.push({ scope: "", text: line });
    return suite;
  };
}

/** Rust's grammar leaves a macro's arguments unparsed. Without the `!` they read as those of a call. */
function withoutMacros(source: string): string {
  return source.replace(/\bvec!(?=\[)/g, "    ").replace(/(?<=\w)!(?=\()/g, " ");
}

/** Makes a fragment parseable: drops unmatched closing brackets, and closes those left open. */
function balanced(fragment: string): string {
  const open: string[] = [];
  const text = fragment.replace(/^[ \t]*def \w+$/gm, "$&(): pass").replace(STRING_OR_BRACKET, (token) => {
    if (CLOSERS[token]) open.push(CLOSERS[token]);
    else if (token.length === 1 && open.pop() === undefined) return " ";
    return token;
  });
  return `${text}\n${open.reverse().join("")}\n`;
}

function readTree(root: Tree, aliases: Map<string, string>): Suite {
  const names = nodesOf(root).filter(
    ({ type, field, parent }) =>
      type.endsWith("identifier") &&
      field !== "declarator" &&
      (field !== "name" || (parent && isCall(parent))),
  );
  const suite: Suite = {
    assertions: [],
    scopes: [],
    marks: [],
    values: valuesIn(root),
    names: names.map(({ text }) => text),
  };
  const calls: [Tree, Place][] = [];
  const defined = new Set<string>();

  function add(
    text: string,
    demands: (Omit<Demand, "relation"> & Pick<Assertion, "relation">)[],
    place: Place,
  ) {
    if (place.isSetUp) return;
    for (const { relation, negated, subject, expected: written, slack } of demands) {
      const bound = (node: Tree) => place.bindings.findLast((each) => each.has(node.text))?.get(node.text);
      const resolve = (node: Tree) => bound(node) ?? node;
      const expected = written.map(resolve);
      const code = canonical(...subject);
      const origin = written.length === 1 && written[0] !== expected[0] ? expected[0]?.parent : undefined;
      const binding = origin?.type === "expression_list" ? origin.parent : origin;
      suite.assertions.push({
        relation,
        negated,
        text: binding ? `${binding.text}; ${text}` : text,
        scope: place.scope,
        subject: code,
        resolved: subject.some(bound) ? canonical(...subject.map(resolve)) : code,
        expected: canonical(...expected),
        inputs: valuesIn(...subject),
        values: valuesIn(...expected),
        tolerance: slack && toleranceOf(slack, resolve),
        hindrance: place.hindrance,
      });
    }
  }

  /** True if the node is an assertion, and so has been read whole. */
  function readAssertion(node: Tree, place: Place): boolean {
    const [condition] = node.type === "assert_statement" ? partsOf(node) : [];
    const isStatement =
      /^(expression_statement|with_item|as_pattern|arrow_function|return_statement|await\w*|block)$/;
    const mayAssert =
      isCall(node) || (node.type === "member_expression" && isStatement.test(node.parent?.type ?? ""));
    const demands = condition
      ? demandsOfCondition(condition)
      : mayAssert && demandsOfCall(chainOf(node), (name) => aliases.get(name) ?? name);
    if (demands) add(node.text, demands, place);
    return Boolean(demands);
  }

  function visit(node: Tree, outer: Place, markers: Tree[]): void {
    if (node.children.length === 0) return;
    let place = outer;
    const mark = (text: string, replaces?: string) =>
      suite.marks.push({ scope: place.scope, text, replaces });
    const opened = scopeAt(node, markersOf(node, markers));
    if (opened) {
      const { name, isTest, text, skip, isExclusive } = opened;
      if (!isTest && /^function_/.test(node.type)) mark(headOf(node), name);
      // Python runs only the last of two tests with one name.
      const fullName = `${place.scope}.${name}`;
      if (isTest && node.type === "function_definition" && defined.has(fullName))
        suite.marks.push({ scope: name, text: `${headOf(node)} (defined a second time)` });
      defined.add(fullName);
      suite.scopes.push({ name, isTest, text });
      const isSetUp = place.isSetUp || opened.isSetUp;
      place = {
        ...place,
        scope: name,
        isSetUp,
        condition: undefined,
        bindings: [...place.bindings, new Map()],
      };
      if (skip) suite.marks.push({ scope: isExclusive ? "" : name, text: skip });
      if (skip && !isExclusive) place.hindrance = hindrance("skipped", skip);
      for (const marker of markers) visit(marker, place, []);
    } else if (isSkip(node)) {
      const text = place.condition ? `${place.condition} ${node.text}` : node.text;
      return void suite.marks.push({ scope: place.isSetUp ? "" : place.scope, text });
    } else if (readAssertion(node, place)) return;
    else if (isVerdict(node, place.scope))
      add(
        node.text.trim(),
        [{ relation: "other", negated: false, subject: [fieldOf(node, "name") ?? node], expected: [] }],
        place,
      );

    const [target, value] = bindingOf(node) ?? [];
    if (target?.type === "identifier" && value) place.bindings.at(-1)?.set(target.text, value);
    const replaces = opened ? undefined : replacedBy(node);
    if (replaces) mark(headOf(node), replaces);
    if (isCall(node) && node.parent?.type === "expression_statement" && !opened) calls.push([node, place]);
    const rows = rowsOf(node);
    for (const row of rows) {
      const [first, ...rest] = partsOf(row).length > 0 ? partsOf(row) : [row];
      add(
        row.text,
        [{ relation: "row", negated: false, subject: first ? [first] : [], expected: rest }],
        place,
      );
      if (/marks\s*=.*\b(skip|xfail)/s.test(row.text)) mark(row.text);
    }
    if (rows.length > 0) return;

    // `if got != want { t.Error() }` demands that its condition is false.
    const condition = /^if_/.test(node.type) ? fieldOf(node, "condition") : undefined;
    const branch = fieldOf(node, "consequence");
    const failure = condition && statementsOf(branch).find(isFailure);
    if (condition && failure)
      add(headOf(node).replace(/\s*[{:]\s*$/, ""), demandsOfCondition(condition, true), place);

    let pending: Tree[] = [];
    for (const child of partsOf(node)) {
      if (isMarker(child)) pending.push(child);
      if (isMarker(child) || (failure && child === branch)) continue;
      const inner = hindered(place, failure ? undefined : hindranceBy(node, child));
      visit(child, condition && child === branch ? { ...inner, condition: headOf(node) } : inner, pending);
      pending = [];
      const ending = child.type.endsWith("_statement") ? endingBy(child) : undefined;
      // At the top of a fragment, a `return` belongs to some function that is not shown.
      if (node !== root || /exit/i.test(ending?.text ?? "")) place = hindered(place, ending);
    }
  }

  visit(root, { scope: "", isSetUp: false, bindings: [new Map()] }, []);
  suite.assertions = withoutSetUpGuards(suite.assertions);

  // A call of a function that asserts is an assertion too.
  const asserting = new Set(
    suite.assertions.filter(({ relation }) => relation !== "succeeds").map(({ scope }) => scope),
  );
  for (const [node, place] of calls) {
    const { name = "", args = [] } = chainOf(node).at(-1) ?? {};
    const passed = args.find(({ type, text }) => type === "identifier" && asserting.has(text));
    if (name && (asserting.has(name) || NAMED_AS_CHECK.test(name) || passed))
      add(node.text, [{ relation: "other", negated: false, subject: [node], expected: [] }], place);
  }
  return suite;
}

/** How a statement may keep those after it from running. */
function endingBy(statement: Tree): Hindrance | undefined {
  const [node = statement] = statementsOf(statement);
  if (isEnd(node)) return hindrance("dead", node.text);
  const branch = /^if_/.test(node.type) ? fieldOf(node, "consequence") : undefined;
  const isWayOut = branch && statementsOf(branch).some(isEnd) && !holdsCheck(branch);
  return isWayOut ? hindrance("conditional", headOf(node)) : undefined;
}

function hindered(place: Place, further: Hindrance | undefined): Place {
  const { kind = "conditional", weight = 0 } = place.hindrance ?? {};
  if (!further || kind !== "conditional") return place;
  return { ...place, hindrance: { ...further, weight: weight + further.weight } };
}

/** Drops "no error" assertions, which only guard the set-up, unless a test asserts nothing else. */
function withoutSetUpGuards(assertions: Assertion[]): Assertion[] {
  const isGuard = ({ relation, negated }: Assertion) => relation === "succeeds" && !negated;
  return [...groupBy(assertions, ({ scope }) => scope)].flatMap(([scope, all]) =>
    /^test/i.test(scope) && all.every(isGuard) ? all.slice(-1) : all.filter((each) => !isGuard(each)),
  );
}

/** Shell scripts, and languages without a reader of their own, line by line. */
function readLines(source: string): Suite {
  const code = withoutComments(source);
  const [reached = "", ...unreached] = code.split(/^exit 0\s*$/m);
  const read = (part: string, inTheWay?: Hindrance) =>
    assertionsIn(part).map((text): Assertion => {
      const isExcused = /\|\|\s*(true|:)\s*$/.test(text);
      const words = text.match(/[\w.-]+|[!<>=]+/g) ?? [];
      return {
        text,
        scope: "",
        relation: isExcused ? "always" : "other",
        negated: false,
        subject: words.join(" "),
        expected: "",
        inputs: [],
        values: literalsIn(text),
        hindrance: inTheWay,
      };
    });
  const skips =
    code.match(/^[ \t]*(x(it|describe)|skip|pending|.*markTestSkipped|@Ignore|@Disabled)\b.*/gm) ?? [];
  return {
    assertions: [...read(reached), ...read(unreached.join("\n"), hindrance("dead", "exit 0"))],
    scopes: testNamesIn(code).map((name) => ({ name, isTest: true, text: name })),
    marks: skips.map((text) => ({ scope: "", text: text.trim() })),
    values: literalsIn(code),
    names: code.match(/[A-Za-z_]\w*/g) ?? [],
  };
}
