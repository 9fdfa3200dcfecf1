import { childrenOf, type SyntaxNode } from "../../../catalog/syntax.js";
import { argumentsOf, calleeOf, field, isFiller, nodesIn, statementsOf } from "../python/nodes.js";
import { assertionsIn, givesUp } from "./branches.js";
import type { Check, Test } from "./check.js";

const CATCHES_FAILURES = /\b(Exception|BaseException|AssertionError)\b/;
const RUNS = /^_?(run(_\w+)?|check_(output|call)|communicate)$/;

export const tryExceptSwallow: Check = (test) => [
  ...nodesIn(test.body, "try_statement").flatMap((statement) => swallowedByHandlers(statement, test)),
  ...nodesIn(test.body, "with_statement").flatMap((statement) => suppressed(statement, test)),
];

function swallowedByHandlers(statement: SyntaxNode, test: Test): SyntaxNode[] {
  const [body, clauses] = [field(statement, "body"), childrenOf(statement)];
  const otherwise = field(
    clauses.find(({ type }) => type === "else_clause"),
    "body",
  );
  // `else: pytest.fail()` makes the exception the result that is expected.
  if (givesUp(otherwise, test)) return [];
  const covered = [body, otherwise].flatMap((block) => assertionsIn(block, test));

  function swallows(handler: SyntaxNode): boolean {
    const [first, block] = [childrenOf(handler)[0], childrenOf(handler).at(-1)];
    const isBroad = first?.type === "block" || CATCHES_FAILURES.test(first?.text ?? "");
    if (!isBroad)
      return doesNothing(block) && (covered.length > 0 || startsProgram(body)) && !givesUp(body, test);
    const reacts = assertionsIn(block, test).length > 0 || nodesIn(block, "raise_statement").length > 0;
    return doesNothing(block) || (covered.length > 0 && !reacts);
  }

  return clauses.filter((clause) => clause.type.startsWith("except") && swallows(clause));
}

function suppressed(statement: SyntaxNode, test: Test): SyntaxNode[] {
  const call = nodesIn(childrenOf(statement)[0], "call").find((each) => calleeOf(each) === "suppress");
  if (!call) return [];
  const covered = assertionsIn(field(statement, "body"), test);
  const isBroad = argumentsOf(call).some(({ text }) => CATCHES_FAILURES.test(text));
  return isBroad || covered.length > 0 ? [statement] : [];
}

/** Whether a block runs a program. Swallowing its errors hides a result, unlike errors in a clean-up. */
function startsProgram(block: SyntaxNode | undefined): boolean {
  return nodesIn(block, "call").some((call) => RUNS.test(calleeOf(call)));
}

function doesNothing(block: SyntaxNode | undefined): boolean {
  return statementsOf(block).every((each) => isFiller(each) || /^(return|continue)$/.test(each.text));
}
