// A syntax tree as plain objects, with the few constructs that languages share under one set of names.
import { memoised } from "../util/memo.js";
import { type Grammar, loadSyntax, type SyntaxNode } from "./syntax.js";
import { topLevelParts } from "./top-level.js";

/** Unlike the parser's nodes it can be kept. Comments are left out, and a literal has no children. */
export interface Tree {
  type: string;
  /** Its role in its parent, such as `condition`, if it is named. */
  field?: string;
  /** False for punctuation, operators and keywords. */
  isNamed: boolean;
  isLiteral: boolean;
  text: string;
  children: Tree[];
  parent?: Tree;
  /** The cached result of `chainOf`. */
  chain?: ChainLink[];
}

/**
 * Parses `source` into a tree for each top-level part, or into one for all of it. If `source` was altered to make
 * it parse, `shown` is the original text, of the same length.
 */
export type ParseTrees = (source: string, shown?: string) => Tree[];

/** One name of `a.b(c).d`, with its arguments if it is called. */
export interface ChainLink {
  name: string;
  args?: Tree[];
  /** The expression up to and including this link. */
  node: Tree;
}

const LITERAL =
  /^(string|template_string|regex|number|integer|float|true|false|null|none|nil|undefined|(?!composite|func|class)\w+_literal)$/;
const MEMBER =
  /^(attribute|(member|selector|field)_expression|field_access|(scoped|qualified)_identifier|generic_function)$/;
const WRAPPER = /^(parenthesized_expression|condition_clause|await(_expression)?|literal_element)$/;
const NO_MEANING = /^([,;()]|await|)$/;
/** Deeper trees are cut off, so that recursion over them is safe. */
const DEEPEST = 150;
/** A file of more parts is parsed whole, as a reader may look through all the parts before each one. */
const MOST_PARTS = 5000;

/**
 * Loads a parser that caches each top-level part, so versions of a file share the work for unchanged parts.
 */
export async function loadTrees(grammar: Grammar): Promise<ParseTrees> {
  const syntax = await loadSyntax(grammar);
  const parseWhole = (source: string, shown: string) => syntax(source, (root) => copyOf(root, shown));
  const parsePart = memoised((part: string) =>
    syntax(part, (root) => (root.hasError ? undefined : copyOf(root, part))),
  );
  return (source, shown = source) => {
    const parts = shown === source ? topLevelParts(grammar, source) : [];
    const arePartsValid = parts.length > 1 && parts.length <= MOST_PARTS && parts.every(parsePart);
    return arePartsValid ? (parts.map(parsePart) as Tree[]) : [parseWhole(source, shown)];
  };
}

/** Copies a parser's tree into plain objects. Cursor calls go into WebAssembly, so they are kept few. */
function copyOf(root: SyntaxNode, source: string): Tree {
  const cursor = root.walk();
  const kindOf = kindsIn(root.tree.language);
  function copy({ type, isNamed, isLiteral }: Kind, parent: Tree | undefined, depth: number): Tree {
    const node: Tree = {
      type,
      field: (isNamed && cursor.currentFieldName) || undefined,
      isNamed,
      isLiteral,
      text: source.slice(cursor.startIndex, cursor.endIndex),
      children: [],
      parent,
      chain: undefined,
    };
    if (!isNamed || isLiteral || depth === DEEPEST || !cursor.gotoFirstChild()) return node;
    do {
      const kind = kindOf(cursor.nodeTypeId);
      if (!kind.isComment) node.children.push(copy(kind, node, depth + 1));
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return node;
  }
  try {
    return copy(kindOf(cursor.nodeTypeId), undefined, 0);
  } finally {
    cursor.delete();
  }
}

type Kind = ReturnType<ReturnType<typeof kindsIn>>;

const kindsIn = memoised((language: SyntaxNode["tree"]["language"]) =>
  memoised((id: number) => {
    const type = language.types[id] || "ERROR";
    const isNamed = language.nodeTypeIsNamed(id);
    return { type, isNamed, isLiteral: isNamed && LITERAL.test(type), isComment: type.endsWith("comment") };
  }),
);

export const isLiteral = (node: Tree) => node.isLiteral;
export const partsOf = (node: Tree | undefined) => node?.children.filter(({ isNamed }) => isNamed) ?? [];
export const fieldOf = (node: Tree | undefined, name: string) =>
  node?.children.find(({ field }) => field === name);
export const isCall = ({ type }: Tree) =>
  type === "call" || type === "call_expression" || type === "method_invocation";

/** Without the parentheses or the `await` around it. */
export function unwrapped(node: Tree): Tree {
  const inner = WRAPPER.test(node.type) ? partsOf(node).at(-1) : undefined;
  return inner ? unwrapped(inner) : node;
}

/** The node and all below it, in the order of the source. */
export function nodesOf(node: Tree, found: Tree[] = []): Tree[] {
  found.push(node);
  for (const child of node.children) nodesOf(child, found);
  return found;
}

/** A literal without its quotes, and with one spelling of true, false and null. */
export function literalOf({ text }: Tree): string {
  const quoted = /^[a-z#]*("""|'''|["'`])([\s\S]*)\1#*$/i.exec(text)?.[2];
  if (quoted !== undefined) return quoted.replaceAll("\r\n", "\n").replace(/\\(["'])/g, "$1");
  return /^(none|nil|null|undefined)$/i.test(text) ? "null" : text.replace(/^(True|False)$/, lowerCase);
}

const lowerCase = (text: string) => text.toLowerCase();

export function valuesIn(...nodes: Tree[]): string[] {
  return leavesOf(nodes).filter(isLiteral).map(literalOf);
}

function leavesOf(nodes: Tree[], found: Tree[] = []): Tree[] {
  for (const node of nodes)
    if (node.children.length === 0) found.push(node);
    else leavesOf(node.children, found);
  return found;
}

/** A text that is the same however the code is laid out, quoted or commented. */
export function canonical(...nodes: Tree[]): string {
  return leavesOf(nodes)
    .filter(({ text }) => !NO_MEANING.test(text))
    .map((node) => (isLiteral(node) ? JSON.stringify(literalOf(node)) : node.text))
    .join(" ");
}

export function chainOf(expression: Tree): ChainLink[] {
  expression.chain ??= linksOf(unwrapped(expression));
  return expression.chain;
}

function linksOf(node: Tree): ChainLink[] {
  const parts = partsOf(node);
  if (node.type === "method_invocation") {
    const object = fieldOf(node, "object");
    const name = fieldOf(node, "name")?.text ?? "";
    return [...(object ? chainOf(object) : []), { name, args: partsOf(fieldOf(node, "arguments")), node }];
  }
  if (parts[0] && isCall(node)) {
    const chain = chainOf(parts[0]);
    const callee = chain.at(-1);
    const args = partsOf(fieldOf(node, "arguments"));
    // In `test.each(rows)(name, body)` the second call has no name.
    if (!callee || callee.args) return [...chain, { name: "", args, node }];
    return [...chain.slice(0, -1), { name: callee.name, args, node }];
  }
  if (parts[0] && parts.length > 1 && MEMBER.test(node.type))
    return [...chainOf(parts[0]), { name: parts.at(-1)?.text ?? "", node }];
  return [{ name: /identifier$|^this$/.test(node.type) ? node.text : "", node }];
}

/** `a == b`, `a and b` and the like. */
export function binaryOf(node: Tree): { left: Tree; operator: string; right: Tree } | undefined {
  if (!/^(binary_expression|(comparison|boolean)_operator)$/.test(node.type)) return undefined;
  const [left, right, third] = partsOf(node);
  const words = node.children.filter(({ isNamed }) => !isNamed).map(({ text }) => text);
  return left && right && !third ? { left, operator: words.join(" "), right } : undefined;
}

/** What `not` or `!` stands before. */
export function negatedIn(node: Tree): Tree | undefined {
  const isNot = node.type === "not_operator" || (node.type === "unary_expression" && node.text[0] === "!");
  return isNot ? partsOf(node)[0] : undefined;
}
