// How each language and runner marks tests, skips, tables and code that cannot fail.
import {
  type ChainLink,
  chainOf,
  fieldOf,
  isCall,
  isLiteral,
  literalOf,
  nodesOf,
  partsOf,
  type Tree,
  unwrapped,
  valuesIn,
} from "../../../catalog/syntax-tree.js";
import type { Hindrance, Scope } from "./suite.js";

const DEFINITION = /^((function|method|class)_(definition|declaration)|function_item|mod_item)$/;
const BLOCK_CALL = /^[xf]?(it|test|describe|suite|context|specify)$/;
const SET_UP =
  /^(set_?up|tear_?down|(before|after)(each|all)?$)|\b(fixture|Before|After)(Each|All|Class)?\b/i;
const TEST_MARKER = /^(@(\w+\.)*\w*Test\b|#\[(\w+::)*(rs)?test(_case)?\b)/;
export const SKIP_MARKER =
  /^@([\w.]+\.)?(skip\w*|xfail|expectedFailure|Disabled\w*|Enabled\w+|Ignore)\b|^#\[(ignore|should_panic|cfg\((any\(\)|false|never)|cfg_attr\(.*\bignore)|^@Test\(.*enabled\s*=\s*false/;
const SKIP_CALL =
  /^(pytest\.(skip|xfail|importorskip)|\w+\.(skipTest|Skip[fN]?(ow)?)|(t|this|ctx|context|test)\.(skip|todo|fixme)|(\w+\.)?assume(True|False|That)|GTEST_SKIP|TEST_IGNORE\w*)$/;
const FAILS =
  /^((t|b|tb|tt)\.(Error|Fatal|Fail)(f|Now)?|((self|pytest|assert|t|Assert|Assertions|require)\.)?(fail|Fail|FAIL)\w*|TEST_FAIL\w*|panic|abort)$/;
const EXIT = /^((sys|process|os)\.)?_?[eE]xit$/;
const TABLE_NAME = /case|tests$|table|example|scenario|^tcs?$|^tts$/i;
const LIST = /^(list|tuple|array|array_expression|literal_value|initializer_list|array_initializer)$/;
const ROW =
  /^(list|tuple|tuple_expression|array|object|dictionary|literal_value|initializer_list|struct_expression)$/;

const WEIGHTS = { conditional: 1, dead: 1000, skipped: 1000 };

export const hindrance = (kind: Hindrance["kind"], text: string): Hindrance => ({
  kind,
  text,
  weight: WEIGHTS[kind],
});
export const dotted = (chain: ChainLink[]) => chain.map(({ name }) => name).join(".");
export const headOf = ({ text }: Tree) => text.split("\n", 1)[0] ?? "";

/** Decorators, annotations and attributes. */
export function markersOf(node: Tree, earlier: Tree[]): Tree[] {
  const modifiers = node.children.find(({ type }) => type === "modifiers");
  return [...earlier, ...partsOf(modifiers)];
}

export const isMarker = ({ type }: Tree) => type === "decorator" || type === "attribute_item";

/** The function, class or block of tests that a node opens, with the line that switches it off, if any. */
export function scopeAt(
  node: Tree,
  markers: Tree[],
): (Scope & { isSetUp: boolean; skip?: string; isExclusive?: boolean }) | undefined {
  if (DEFINITION.test(node.type)) {
    const declarator = fieldOf(node, "declarator");
    const own = (fieldOf(node, "name") ?? fieldOf(declarator, "declarator"))?.text ?? "";
    // `TEST(Suite, name) { … }` in C reads as a function without a type.
    const isMacro = declarator !== undefined && /^(START_)?TEST|^Test$/.test(own);
    const isFunction = !/class|mod/.test(node.type);
    const isNamedTest = /^(test|Test|Fuzz|Example)/.test(own) && node.type !== "function_item";
    // In Java the name counts only under JUnit 3, whose tests extend TestCase.
    const needsMarker = node.type === "method_declaration" && fieldOf(node, "type") !== undefined;
    const isJUnit3 = /TestCase/.test(fieldOf(node.parent?.parent, "superclass")?.text ?? "");
    // Python collects methods only from a class that is named as a test, or has a base.
    const owner = (node.parent?.type === "decorated_definition" ? node.parent : node).parent?.parent;
    const isHidden = owner?.type === "class_definition" && !/^class (Test|\w+\(\w)/.test(owner.text);
    const isMarked = markers.some(({ text }) => TEST_MARKER.test(text));
    return {
      name: isMacro ? declarator.text : own,
      text: node.text,
      isTest: isFunction && !isHidden && (isMacro || isMarked || (isNamedTest && (!needsMarker || isJUnit3))),
      isSetUp: isFunction && [own, ...markers.map(headOf)].some((text) => SET_UP.test(text)) && !isNamedTest,
      skip: markers.find(({ text }) => SKIP_MARKER.test(text))?.text,
    };
  }
  if (!isCall(node)) return undefined;
  const chain = chainOf(node);
  const [title, ...rest] = chain.at(-1)?.args ?? [];
  const name = chain[0]?.name ?? "";
  if (title && /^(before|after)(Each|All)?$/.test(name))
    return { name, text: node.text, isTest: false, isSetUp: true };
  const isBlock = BLOCK_CALL.test(name) || /^t\.(Run|test)$/.test(dotted(chain));
  if (!isBlock || !title?.type.includes("string")) return undefined;
  const options = rest.find(({ type }) => type === "object")?.text ?? "";
  const modes = dotted(chain);
  const isOff =
    /^x|\.(skip(If)?|runIf|todo|fixme|fails|failing)\b/.test(modes) ||
    /\b(skip|todo)\s*:(?!\s*false)/.test(options);
  const isExclusive = /^f|\.only\b/.test(modes);
  return {
    name: literalOf(title),
    text: node.text,
    isTest: !/describe|suite|context/.test(name),
    isSetUp: false,
    skip: isOff || isExclusive ? headOf(node) : undefined,
    isExclusive,
  };
}

/** Whether a statement switches off the test, or the file, that it stands in. */
export function isSkip(node: Tree): boolean {
  if (isCall(node)) return SKIP_CALL.test(dotted(chainOf(node)));
  if (node.type === "preproc_def") return fieldOf(node, "name")?.text === "NDEBUG";
  if (node.type === "raise_statement") return node.text.includes("SkipTest");
  return node.type === "assignment" && /^(pytestmark\b.*(skip|xfail)|__test__\s*=\s*False)/s.test(node.text);
}

/** The name of the function that a statement mocks or replaces, if any. */
export function replacedBy(node: Tree): string | undefined {
  if (isCall(node)) {
    const chain = chainOf(node);
    const patch = chain.findLast(
      ({ name, args }) => args && /^(patch|object|setattr|spyOn|stub)$/.test(name),
    );
    const isOnlyWatched = patch?.name === "spyOn" && !/\.mock\w+$/.test(dotted(chain));
    // The name may be put together, as in `__name__ + ".parse"`.
    const target = patch?.args
      ?.slice(0, 2)
      .map((arg) => (arg.type.startsWith("binary_") && partsOf(arg).at(-1)) || arg)
      .findLast(({ type }) => type === "string");
    return target && !isOnlyWatched ? literalOf(target).split(".").at(-1) : undefined;
  }
  if (node.type === "pair") {
    let call = node.parent;
    while (call && !isCall(call)) call = call.parent;
    return call && /^(jest|vi)\.mock$/.test(dotted(chainOf(call))) ? partsOf(node)[0]?.text : undefined;
  }
  const [target, value] = bindingOf(node) ?? [];
  const isFunction = value && /^(lambda|arrow_function|function_expression)$/.test(value.type);
  return target && isFunction ? chainOf(target).at(-1)?.name : undefined;
}

/** What is assigned to what. */
export function bindingOf(node: Tree): [target: Tree, value: Tree] | undefined {
  if (
    !/^(assignment(_expression|_statement)?|(variable|init)_declarator|(short_var|let)_declaration|(const|var)_spec)$/.test(
      node.type,
    )
  )
    return undefined;
  const only = (side: Tree | undefined) =>
    side?.type === "expression_list" ? (partsOf(side).length === 1 ? partsOf(side)[0] : undefined) : side;
  const [target, value] = [only(partsOf(node)[0]), only(fieldOf(node, "value") ?? fieldOf(node, "right"))];
  return target && value ? [target, value] : undefined;
}

export function statementsOf(block: Tree | undefined): Tree[] {
  if (!block) return [];
  if (/block$|^(compound_statement|statement_list|else_clause)$/.test(block.type))
    return partsOf(block).flatMap(statementsOf);
  return block.type === "expression_statement" ? partsOf(block) : [block];
}

/** Whether a statement reports a failure. A C test does so by returning anything but 0. */
export function isFailure(statement: Tree): boolean {
  if (statement.type === "throw_statement") return true;
  if (statement.type === "raise_statement") return /^raise$|Assertion|SystemExit/.test(statement.text);
  if (statement.type === "return_statement")
    return statement.children.some(
      ({ type, text }) => (type === "number_literal" && text !== "0") || text === "EXIT_FAILURE",
    );
  if (statement.type === "update_expression") return /fail|error/i.test(statement.text);
  if (!isCall(statement)) return false;
  const chain = chainOf(statement);
  return FAILS.test(dotted(chain)) || (EXIT.test(dotted(chain)) && !isEnd(statement));
}

/** Whether a statement ends the test without a failure. */
export function isEnd(statement: Tree): boolean {
  if (/^(return|continue)_/.test(statement.type))
    return /^\w+\s*(0|None|Ok\(\(\)\))?\s*;?$/.test(statement.text);
  const chain = isCall(statement) ? chainOf(statement) : [];
  return EXIT.test(dotted(chain)) && /^0?$/.test(chain.at(-1)?.args?.[0]?.text ?? "");
}

/** How a node may keep the assertions in a child from running or failing, as `if` or `try` can. */
export function hindranceBy(node: Tree, child: Tree): Hindrance | undefined {
  const by = (kind: Hindrance["kind"]) => hindrance(kind, headOf(node));
  if (
    /^(if_(statement|expression)|preproc_if)$/.test(node.type) &&
    !/condition|initializer/.test(child.field ?? "")
  ) {
    const condition = fieldOf(node, "condition");
    const isFalse = condition && /^(false|0)$/i.test(unwrapped(condition).text);
    if (isFalse && child.field !== "alternative") return by("dead");
    // No hindrance if the other branch also asserts, as for a case that expects an error.
    const others = partsOf(node).filter(
      (each) => each !== child && /consequence|alternative/.test(each.field ?? ""),
    );
    return others.some(holdsCheck) ? undefined : by("conditional");
  }
  if (
    child.field === "function" &&
    child.text.endsWith(".catch") &&
    !holdsCheck(fieldOf(node, "arguments") ?? node)
  )
    return by("dead");
  if (child.field !== "body") return undefined;
  if (node.type === "try_statement") {
    const handler = node.children.find(swallowsFailures);
    return handler && hindrance("dead", headOf(handler));
  }
  if (node.type === "with_statement")
    return /(suppress|[rR]aises)\((Assertion|Base)?(Error|Exception)\b/.test(headOf(node))
      ? by("dead")
      : undefined;
  const range = /^for_(in_)?statement$/.test(node.type) ? fieldOf(node, "right") : undefined;
  if (range && /\.(slice|filter)\(|\[[^\]]*:[^\]]*\]$/.test(range.text) && !LIST.test(range.type))
    return { ...by("conditional"), weight: 2 };
  if (!range || valuesIn(range).length > 0) return undefined;
  return by(LIST.test(range.type) && partsOf(range).length === 0 ? "dead" : "conditional");
}

export function holdsCheck(node: Tree): boolean {
  return nodesOf(node).some(
    (each) => isFailure(each) || /^(self\.)?(assert|expect\(|require\.|done\()/.test(each.text),
  );
}

/** Whether a node decides a C test's result: a macro that reports failure, or `main` returning a count. */
export function isVerdict(node: Tree, scope: string): boolean {
  if (node.type === "preproc_function_def") return /\b(exit|abort|return|assert)\b|\+\+|\+=/.test(node.text);
  return scope === "main" && node.type === "return_statement" && !/^return\s*(\d|EXIT_|;|$)/.test(node.text);
}

function swallowsFailures(handler: Tree): boolean {
  if (!/^(except|catch)_clause$/.test(handler.type)) return false;
  const body = partsOf(handler).at(-1);
  const caught = handler.text.slice(0, handler.text.length - (body?.text.length ?? 0));
  // Python's AssertionError is an Exception. Java's is not.
  const isBroad =
    handler.type === "except_clause"
      ? /^except\s*:|\b(AssertionError|(Base)?Exception)\b/.test(caught)
      : !/\w\s+\w+\s*\)/.test(caught) || /\b(Assertion\w*|Throwable|Error)\b/.test(caught);
  return isBroad && !holdsCheck(handler);
}

/** The rows, if a node is a table of cases. */
export function rowsOf(node: Tree): Tree[] {
  if (!LIST.test(node.type)) return [];
  const rows = partsOf(node).map(unwrapped);
  const isRow = (row: Tree) => ROW.test(row.type) || row.text.startsWith("pytest.param(");
  const holder = node.parent?.type === "composite_literal" ? node.parent : node;
  const outer = holder.parent?.type === "expression_list" ? holder.parent.parent : holder.parent;
  if (!outer || rows.length === 0) return [];
  const call = outer.parent && isCall(outer.parent) ? dotted(chainOf(outer.parent)) : "";
  if (/\.(parametrize|each|expand)$/.test(call))
    return rows.every((row) => isLiteral(row)) && partsOf(outer)[0] === node && call.endsWith("ize")
      ? []
      : rows;
  const isTable =
    /^(for_|range_clause)/.test(outer.type) || TABLE_NAME.test(bindingOf(outer)?.[0].text ?? "");
  return isTable && rows.every(isRow) ? rows : [];
}
