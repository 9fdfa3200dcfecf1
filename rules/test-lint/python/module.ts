import { childrenOf, type SyntaxNode } from "../../../catalog/syntax.js";
import { argumentsOf, calleeOf, field, itemsOf, keywordOf, lastName, nodesIn, stringOf } from "./nodes.js";
import { moduleScope, parametersOf, type Resolve } from "./scope.js";

export interface Definition {
  name: string;
  node: SyntaxNode;
  /** The classes around it, outermost first. */
  classes: SyntaxNode[];
  /** Its own, and those of its classes. */
  decorators: SyntaxNode[];
  /** Resolves the constants of its module. */
  outer: Resolve;
}

const HOLDS_STATEMENTS = /^(block|ERROR|decorated_definition|(if|try|with)_statement|\w+_clause)$/;

/** The functions and methods of a module, in order. Those inside a function are not among them. */
export function definitionsIn(root: SyntaxNode): Definition[] {
  const outer = moduleScope(root);
  function within(parent: SyntaxNode | undefined, classes: SyntaxNode[]): Definition[] {
    return (parent ? childrenOf(parent) : []).flatMap((node) => {
      if (node.type === "class_definition") return within(field(node, "body"), [...classes, node]);
      if (node.type !== "function_definition")
        return HOLDS_STATEMENTS.test(node.type) ? within(node, classes) : [];
      return [
        { name: nameOf(node), node, classes, decorators: [...classes, node].flatMap(decoratorsOf), outer },
      ];
    });
  }
  return within(root, []);
}

/** The definitions that pytest collects with its default settings. */
export function testsAmong(definitions: Definition[], root: SyntaxNode): Definition[] {
  const isNamedAsTests = (node: SyntaxNode) =>
    nameOf(node).startsWith("Test") || basesOf(node).some((base) => /Test|Case$/.test(base));
  // A mixin's tests run in the classes that inherit them.
  const inherited = new Set(nodesIn(root, "class_definition").filter(isNamedAsTests).flatMap(basesOf));
  const holdsTests = (node: SyntaxNode) => isNamedAsTests(node) || inherited.has(nameOf(node));
  return definitions.filter(
    (each) => each.name.startsWith("test") && each.classes.every(holdsTests) && !isFixture(each),
  );
}

/** As in pytest's ids: `TestSum::test_empty`. */
export function qualifiedName({ classes, name }: Definition): string {
  return [...classes.map(nameOf), name].join("::");
}

export function isFixture({ decorators }: Definition): boolean {
  return decorators.some((each) => (calleeOf(each) || lastName(each)) === "fixture");
}

/** The parameters that `parametrize`, Hypothesis or one of these parametrized fixtures fills. */
export function variedParameters({ node, decorators }: Definition, fixtures: string[]): Set<string> {
  const listed = decorators
    .filter((each) => calleeOf(each) === "parametrize")
    .flatMap((call) => {
      const names = keywordOf(call, "argnames") ?? argumentsOf(call)[0];
      return (itemsOf(names) ?? [names]).flatMap((each) => stringOf(each)?.match(/\w+/g) ?? []);
    });
  const isGenerated = decorators.some((each) => calleeOf(each) === "given");
  const parameters = parametersOf(node).filter((name) => name !== "self");
  return new Set(
    parameters.filter((name) => isGenerated || listed.includes(name) || fixtures.includes(name)),
  );
}

/** The names of the fixtures that have `params`. */
export function parametrizedFixtures(definitions: Definition[]): string[] {
  return definitions.flatMap(({ name, decorators }) => {
    const call = decorators.find((each) => calleeOf(each) === "fixture" && keywordOf(each, "params"));
    return call ? (stringOf(keywordOf(call, "name")) ?? name) : [];
  });
}

export function nameOf(definition: SyntaxNode): string {
  return field(definition, "name")?.text ?? "";
}

export function basesOf(classNode: SyntaxNode): string[] {
  const list = field(classNode, "superclasses");
  return list ? childrenOf(list).map(lastName) : [];
}

function decoratorsOf({ parent }: SyntaxNode): SyntaxNode[] {
  if (parent?.type !== "decorated_definition") return [];
  return childrenOf(parent)
    .filter(({ type }) => type === "decorator")
    .flatMap(childrenOf);
}
