// Reads one top-level part of a test file. Versions of a file share most of their parts.
import {
  canonical,
  chainOf,
  fieldOf,
  isCall,
  nodesOf,
  partsOf,
  type Tree,
  valuesIn,
} from "../../../catalog/syntax-tree.js";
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
  scopeAt,
  statementsOf,
} from "./structure.js";
import type { Assertion, Hindrance, Suite } from "./suite.js";

/** Where in a file a node stands. */
export interface Place {
  scope: string;
  isSetUp: boolean;
  hindrance?: Hindrance;
  /** The line of the `if` that it is under. */
  condition?: string;
  /** The last value assigned to each name, with one map for each enclosing scope. */
  bindings: Map<string, Tree>[];
  /** The file's other names for assertions. */
  aliases: Map<string, string>;
}

export interface Part {
  suite: Suite;
  /** Calls that are statements. Whether they assert depends on the rest of the file. */
  calls: [Tree, Place][];
  /** Its functions, classes and blocks of tests. `outer` names the one around each. */
  definitions: { node: Tree; name: string; isTest: boolean; outer: string }[];
  /** Where the next part stands: the very place of this one, unless this one binds a name or may exit. */
  next: Place;
}

type Demanded = Omit<Demand, "relation"> & Pick<Assertion, "relation">;

const STATEMENT =
  /^(expression_statement|with_item|as_pattern|arrow_function|return_statement|await\w*|block)$/;

export function assertionsAt(text: string, demands: Demanded[], place: Place): Assertion[] {
  if (place.isSetUp) return [];
  const bound = (node: Tree) => place.bindings.findLast((each) => each.has(node.text))?.get(node.text);
  const resolve = (node: Tree) => bound(node) ?? node;
  return demands.map(({ relation, negated, subject, expected: written, slack }) => {
    const expected = written.map(resolve);
    const code = canonical(...subject);
    const origin = written.length === 1 && written[0] !== expected[0] ? expected[0]?.parent : undefined;
    const binding = origin?.type === "expression_list" ? origin.parent : origin;
    return {
      relation,
      negated,
      text: binding ? `${binding.text}; ${text}` : text,
      scope: place.scope,
      subject: code,
      resolved: subject.some(bound) ? canonical(...subject.map(resolve)) : code,
      resolvedInputs: subject.some(bound) ? valuesIn(...subject.map(resolve)) : undefined,
      expected: canonical(...expected),
      inputs: valuesIn(...subject),
      values: valuesIn(...expected),
      tolerance: slack && toleranceOf(slack, resolve),
      hindrance: place.hindrance,
    };
  });
}

export function readPart(root: Tree, start: Place): Part {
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
  const calls: Part["calls"] = [];
  const definitions: Part["definitions"] = [];
  const bindings = new Map<string, Tree>();
  let end = start;

  function add(text: string, demands: Demanded[], place: Place): void {
    for (const assertion of assertionsAt(text, demands, place)) suite.assertions.push(assertion);
  }

  /** True if the node is an assertion, and so has been read whole. */
  function readAssertion(node: Tree, place: Place): boolean {
    const [condition] = node.type === "assert_statement" ? partsOf(node) : [];
    const mayAssert =
      isCall(node) || (node.type === "member_expression" && STATEMENT.test(node.parent?.type ?? ""));
    const demands = condition
      ? demandsOfCondition(condition)
      : mayAssert && demandsOfCall(chainOf(node), (name) => place.aliases.get(name) ?? name);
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
      definitions.push({ node, name, isTest, outer: place.scope });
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
    if (node === root) end = place;
  }

  visit(root, { ...start, bindings: [...start.bindings, bindings] }, []);
  const next = bindings.size > 0 || end.hindrance !== start.hindrance ? end : start;
  return { suite, calls, definitions, next };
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
