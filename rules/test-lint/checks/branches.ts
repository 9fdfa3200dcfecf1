import { childrenOf, type SyntaxNode } from "../../../catalog/syntax.js";
import type { Assertion } from "../assertions.js";
import { calleeOf, field, isInside, nodesIn, statementsOf } from "../python/nodes.js";
import type { Check, Test } from "./check.js";
import { isAboutExitCode, isNeverEmpty } from "./subjects.js";

/** Names that say where the test runs, or that only compute with other values. */
const NEUTRAL_NAME = /^(sys|os|platform|isinstance|len|str|bytes|int|_?[A-Z][A-Z\d_]+)$/;

export const ifNoElse: Check = (test) =>
  nodesIn(test.body, "if_statement").flatMap((statement) => {
    const skipped = skippedBy(statement, test);
    const isHarmless = isDecidedBeforehand(statement, test) && skipped.length < test.assertions.length;
    return skipped.length === 0 || isHarmless ? [] : [statement];
  });

export const ifElseBothAssert: Check = (test) =>
  nodesIn(test.body, "if_statement")
    .filter((statement) => hasElse(statement) && !isDecidedBeforehand(statement, test))
    .filter(
      (statement) => branchesOf(statement).filter((each) => checksIn(each, test).length > 0).length > 1,
    );

export const forNoGuard: Check = (test) => {
  const loops = nodesIn(test.body, "for_statement").filter(
    (loop) => !isNeverEmpty(field(loop, "right"), test.resolve),
  );
  const inside = (loop: SyntaxNode) => assertionsIn(field(loop, "body"), test);
  const hits = loops.filter((loop) => inside(loop).length > 0);
  const looped = new Set(hits.flatMap(inside));
  // An assertion outside the loop guards it, unless it only checks an exit code.
  const isGuarded = test.assertions.some((each) => !looped.has(each) && !isAboutExitCode(each));
  return isGuarded ? [] : hits.slice(0, 1);
};

export function assertionsIn(node: SyntaxNode | undefined, { assertions }: Test): Assertion[] {
  return assertions.filter(({ site }) => isInside(site, node));
}

/** Whether a block ends the test without a pass. */
export function givesUp(block: SyntaxNode | undefined, test: Test): boolean {
  const last = statementsOf(block).at(-1);
  if (!last) return false;
  if (last.type === "raise_statement" || /^(skip|skipTest|xfail)$/.test(calleeOf(childrenOf(last)[0])))
    return true;
  return (
    /^(assert|expression)_statement$/.test(last.type) && assertionsIn(last, test).some(isOutrightFailure)
  );
}

/** `if wrong: pytest.fail()` is itself an assertion, and not one that a condition guards. */
function checksIn(node: SyntaxNode | undefined, test: Test): Assertion[] {
  return assertionsIn(node, test).filter((each) => !isOutrightFailure(each));
}

function isOutrightFailure({ operator }: Assertion): boolean {
  return operator === "fails";
}

/** The assertions that do not run on some way through an `if` that lets the test pass. */
function skippedBy(statement: SyntaxNode, test: Test): Assertion[] {
  const branches = branchesOf(statement);
  const silent = branches.filter((each) => assertionsIn(each, test).length === 0 && !givesUp(each, test));
  const inside = branches.flatMap((each) => checksIn(each, test));
  if (inside.length > 0) return silent.length > 0 || !hasElse(statement) ? inside : [];
  const returns = silent.some((each) => statementsOf(each).at(-1)?.type === "return_statement");
  if (!returns || !functionAround(statement)?.equals(test.node)) return [];
  return test.assertions.filter(({ site }) => site.startIndex >= statement.endIndex);
}

/** Whether an `if` depends only on the test's parameters or platform, and not on what the program did. */
function isDecidedBeforehand(statement: SyntaxNode, test: Test): boolean {
  const conditions = [statement, ...alternativesOf(statement)].map((each) => field(each, "condition"));
  const names = conditions
    .flatMap((condition) => nodesIn(condition, "identifier"))
    .filter((name) => !field(name.parent ?? undefined, "attribute")?.equals(name));
  const asksAboutFiles = conditions.some((each) =>
    /\bos\.(path|listdir|stat|access)\b/.test(each?.text ?? ""),
  );
  return (
    names.length > 0 &&
    !asksAboutFiles &&
    names.every(({ text }) => test.varied.has(text) || NEUTRAL_NAME.test(text))
  );
}

function alternativesOf(statement: SyntaxNode): SyntaxNode[] {
  return childrenOf(statement).filter(({ type }) => type === "elif_clause" || type === "else_clause");
}

function branchesOf(statement: SyntaxNode): (SyntaxNode | undefined)[] {
  return [statement, ...alternativesOf(statement)].map(
    (each) => field(each, "consequence") ?? field(each, "body"),
  );
}

function hasElse(statement: SyntaxNode): boolean {
  return alternativesOf(statement).at(-1)?.type === "else_clause";
}

function functionAround({ parent }: SyntaxNode): SyntaxNode | undefined {
  if (!parent) return undefined;
  return parent.type === "function_definition" ? parent : functionAround(parent);
}
