import type { SyntaxNode } from "../../../../catalog/syntax.js";

/** Syntax nodes that bind every name directly inside them. */
const PATTERN = /^(parameters|pattern_list|(tuple|list|\w+_splat)_pattern|as_pattern_target)$/;
/** Syntax nodes that bind their first name. */
const BINDER = /^(assignment|for_statement|for_in_clause|named_expression|\w+_parameter)$/;

/** The names in a piece of code, by what they can refer to. */
export interface Names {
  variables: string[];
  /** Those of the variables that it sets itself. */
  locals: string[];
  /** What follows a dot. */
  attributes: string[];
}

export function namesIn(node: SyntaxNode): Names {
  const all = node.descendantsOfType("identifier").filter((each) => each !== null);
  const texts = (isWanted: (name: SyntaxNode) => boolean) => [
    ...new Set(all.filter(isWanted).map(({ text }) => text)),
  ];
  const globals = texts(({ parent }) => parent?.type === "global_statement");
  return {
    variables: texts((name) => !isAttribute(name) && !isKeyword(name)),
    locals: texts(isBound).filter((name) => !globals.includes(name)),
    attributes: texts(isAttribute),
  };
}

const isFirst = (name: SyntaxNode) => name.parent?.firstNamedChild?.id === name.id;
const isAttribute = (name: SyntaxNode) => name.parent?.type === "attribute" && !isFirst(name);
const isKeyword = (name: SyntaxNode) => name.parent?.type === "keyword_argument" && isFirst(name);

function isBound(name: SyntaxNode): boolean {
  const around = name.parent?.type ?? "";
  return PATTERN.test(around) || (BINDER.test(around) && isFirst(name));
}
