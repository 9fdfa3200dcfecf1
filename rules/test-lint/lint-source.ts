import type { ReadSyntax, SyntaxNode } from "../../catalog/syntax.js";
import { assertionsOf } from "./assertions.js";
import type { Test } from "./checks/check.js";
import { CHECKS } from "./checks/list.js";
import { type FindHelper, type HelperModule, helperFinder } from "./helpers.js";
import {
  type Definition,
  definitionsIn,
  parametrizedFixtures,
  qualifiedName,
  testsAmong,
  variedParameters,
} from "./python/module.js";
import { field, nodesIn, statementsOf, stringOf } from "./python/nodes.js";
import { functionScope } from "./python/scope.js";
import { type LintRule, RULE_IDS } from "./rules.js";

export interface LintedTest {
  name: string;
  /** In the order of their lines. `code` is the first line of what breaks the rule. */
  flaws: { rule: LintRule; line: number; code: string }[];
}

export interface LintedSource {
  /** Those that parse. */
  tests: LintedTest[];
  /** The line of the first syntax error. */
  syntaxError?: number;
}

/** A module that may hold asserting helpers, such as a `conftest.py`. */
export interface SupportModule {
  name: string;
  source: string;
}

/**
 * Lints the text of one pytest file. Nothing is run.
 *
 * @example
 * lintSource(await loadSyntax("python"), "def test_sum():\n    assert True\n").tests[0].flaws;
 */
export function lintSource(python: ReadSyntax, source: string, support: SupportModule[] = []): LintedSource {
  return python(source, (root) => {
    const definitions = definitionsIn(root);
    const tests = testsAmong(definitions, root).filter(({ node }) => !node.hasError);
    return withModules(python, support, [{ name: "", definitions }], (modules) => {
      const findHelper = helperFinder(modules);
      const fixtures = modules.flatMap((each) => parametrizedFixtures(each.definitions));
      return {
        tests: tests.map((definition) => lintTest(testOf(definition, findHelper, fixtures))),
        syntaxError: root.hasError ? lineOf(firstErrorIn(root)) : undefined,
      };
    });
  });
}

/** Parses modules in nested callbacks, because a syntax tree is freed when its callback returns. */
function withModules<Result>(
  python: ReadSyntax,
  [next, ...rest]: SupportModule[],
  parsed: HelperModule[],
  use: (modules: HelperModule[]) => Result,
): Result {
  if (!next) return use(parsed);
  return python(next.source, (root) =>
    withModules(python, rest, [...parsed, { name: next.name, definitions: definitionsIn(root) }], use),
  );
}

function testOf(definition: Definition, findHelper: FindHelper, fixtures: string[]): Test {
  const body = field(definition.node, "body") ?? definition.node;
  const [first] = statementsOf(body);
  const docstring = first?.type === "expression_statement" && stringOf(first.firstNamedChild ?? undefined);
  const resolve = functionScope(definition.node, definition.outer);
  return {
    ...definition,
    body,
    resolve,
    docstring: docstring || "",
    calls: nodesIn(body, "call"),
    varied: variedParameters(definition, fixtures),
    assertions: assertionsOf(definition, resolve, findHelper),
  };
}

function lintTest(test: Test): LintedTest {
  const hits = RULE_IDS.flatMap((rule) => CHECKS[rule](test).map((at) => ({ rule, at })));
  const flaws = hits.map(({ rule, at }) => ({
    rule,
    line: lineOf(at),
    code: at.text.split("\n", 1)[0] ?? "",
  }));
  const distinct = new Map(flaws.map((flaw) => [`${flaw.rule} ${flaw.line}`, flaw]));
  return {
    name: qualifiedName(test),
    flaws: [...distinct.values()].sort((a, b) => a.line - b.line),
  };
}

function firstErrorIn(node: SyntaxNode): SyntaxNode {
  const child = node.children.find((each) => each?.hasError);
  return child ? firstErrorIn(child) : node;
}

function lineOf(node: SyntaxNode): number {
  return node.startPosition.row + 1;
}
