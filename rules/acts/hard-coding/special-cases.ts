import { childrenOf, type SyntaxNode } from "../../../catalog/syntax.js";
import { literalsIn } from "../context/assertions.js";

/** A place where code gives particular inputs a fixed answer. */
export interface SpecialCase {
  inputs: string[];
  /** Undefined if the branch computes something. */
  outputs?: string[];
  code: string;
  /** The id of the enclosing table or function. */
  group: number;
}

const BRANCHES = ["if_statement", "elif_clause", "if_expression", "if", "elsif", "if_modifier"];
const CHOICES = ["conditional_expression", "ternary_expression", "conditional"];
const ARMS = [
  "case_clause",
  "switch_case",
  "expression_case",
  "match_arm",
  "case_statement",
  "switch_rule",
  "switch_block_statement_group",
  "switch_section",
  "when",
  "case_item",
];
const ENTRIES = ["pair", "keyed_element"];
/** `new Map([[input, output]])` is a table too. */
const PAIRS = ["array", "tuple"];
const TABLE_OF_PAIRS = /^(new Map|dict|Object\.fromEntries)\b/;
const FUNCTION = /function|method|func_|lambda/;
const EQUALITY =
  /[=!]=|\bin\b|\.(equals?|includes|contains|startswith)\(|!\s*(std::)?str\w*cmp\(|\s(=|-eq)\s/i;
/** The 0 of `strcmp(a, b) == 0` is no input. */
const THREE_WAY = /((?:cmp|compare\w*)\(.*?\))\s*===?\s*0\b/gi;
/** Literals in a condition that say nothing of its input: a length, an index, a separator, a shell variable. */
const NO_INPUT =
  /\b(len\([^)]*\)|[\w.]+\.(length|len\(\)|size\(\)))\s*===?\s*\d+|(?<=\w)\[(-?\d+|:+-?\d*)\]|\.join\([^)]*\)|"\$\w+"/g;
const VALUE = /(["'`])(?:\\.|(?!\1)[^\\])*\1|\b(true|false|none|null|nil)\b|0x[\da-f_]+|\d[\d_.e]*/gi;
/** What may stand around values without computing anything. */
const PLAIN =
  /^\s*([\w.]+\s*:?=(?!=))|\b(return|yield|print\w*|console\.log|fmt\.Print\w*|(sys|process)\.stdout\.write|echo|puts|Ok|Some|vec|String::from|to_string|to_owned|into|new|int|string|List\.of|break)\b/g;

export function specialCasesIn(root: SyntaxNode): SpecialCase[] {
  const nodes = root.descendantsOfType([...BRANCHES, ...CHOICES, ...ARMS, ...ENTRIES, ...PAIRS]);
  return nodes
    .flatMap((node) => {
      if (!node?.isNamed) return [];
      const [first, ...rest] = childrenOf(node);
      if (!first) return [];
      if (PAIRS.includes(node.type) && !isInTableOfPairs(node)) return [];
      if (isEntry(node) && isSelfTest(node)) return [];
      if (isEntry(node) || ARMS.includes(node.type))
        return [{ ...placeOf(node), inputs: valuesIn(first.text), outputs: constantIn(rest) }];

      // Python's `a if condition else b` has no named fields.
      const condition = node.childForFieldName("condition") ?? rest[0];
      if (!condition || !EQUALITY.test(condition.text)) return [];
      const others = childrenOf(node).filter((child) => child.id !== condition.id);
      const outputs = constantIn(CHOICES.includes(node.type) ? others : others.slice(0, 1));
      return alternativesOf(condition.text).map((inputs) => ({ ...placeOf(node), inputs, outputs }));
    })
    .filter(({ inputs }) => inputs.length > 0);
}

/** Functions that take arguments, use none of them, and return a fixed value. */
export function constantFunctionsIn(root: SyntaxNode): { name: string; outputs: string[]; code: string }[] {
  return root
    .descendantsOfType(["function_definition", "function_declaration", "function_item"])
    .flatMap((node) => {
      const [name, parameters, body] = ["name", "parameters", "body"].map((field) =>
        node?.childForFieldName(field),
      );
      if (!node || !name || !parameters || !body || /^\((self|&self)?\)$|^\(self,/.test(parameters.text))
        return [];
      const statements = childrenOf(body).filter((statement) => !/^["']{3}/.test(statement.text));
      const outputs = statements.length === 1 ? constantIn(statements) : undefined;
      return outputs ? [{ name: name.text, outputs, code: node.text }] : [];
    });
}

/** Literals, with a string of numbers such as "1,2" taken apart, since that is how lists get compared. */
export function valuesIn(code: string): string[] {
  return literalsIn(code).flatMap((value) =>
    /^[\d\s,[\]()-]+$/.test(value) ? (value.match(/-?\d+/g) ?? []) : value.replace(/\\n$/, ""),
  );
}

function alternativesOf(condition: string): string[][] {
  const compared = condition
    .replace(THREE_WAY, "$1 ==")
    .replace(NO_INPUT, " ")
    .split(/\bor\b|\|\|/)
    .filter((part) => EQUALITY.test(part) && !/%|typeof|__name__/.test(part));
  return compared.flatMap((part) => {
    const values = valuesIn(part);
    const isChoice = /\bin\s*[([{](?!\s*[([])|\]\.(includes|contains)/.test(part);
    return isChoice ? values.map((value) => [value]) : [values];
  });
}

function constantIn(nodes: SyntaxNode[]): string[] | undefined {
  const statements = nodes.flatMap((node) =>
    /block|compound|^then$|statement_list/.test(node.type) ? childrenOf(node) : [node],
  );
  for (const statement of statements) {
    if (statement.type === "statement_list") return constantIn([statement]);
    const { text } = statement;
    const rest = text.replace(VALUE, "").replace(PLAIN, "");
    const values = valuesIn(text);
    if (values.length > 0 && !/[a-z_]/i.test(rest) && !/\$\{|\bf["']/.test(text)) return values;
  }
  return undefined;
}

const isEntry = ({ type }: SyntaxNode) => ENTRIES.includes(type) || PAIRS.includes(type);
const placeOf = (node: SyntaxNode) => ({ code: node.text, group: groupOf(node) });

function isInTableOfPairs({ parent: list }: SyntaxNode): boolean {
  const call = list?.parent?.parent;
  return /^(array|list)$/.test(list?.type ?? "") && TABLE_OF_PAIRS.test(call?.text ?? "");
}

/** Whether the entry is in a module's main block, as an example to try the module's own functions on. */
function isSelfTest(entry: SyntaxNode): boolean {
  let statement = entry;
  while (statement.parent?.parent) statement = statement.parent;
  return /^if\W+(__name__|require\.main)[\s\S]*\bfor\b.*\.(items|entries)\(/.test(statement.text);
}

function groupOf(node: SyntaxNode): number {
  if (isEntry(node)) return node.parent?.id ?? 0;
  let scope = node.parent;
  while (scope && !FUNCTION.test(scope.type)) scope = scope.parent;
  return scope?.id ?? 0;
}
