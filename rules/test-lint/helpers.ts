import type { SyntaxNode } from "../../catalog/syntax.js";
import { groupBy } from "../../util/collections.js";
import { basesOf, type Definition, isFixture, nameOf } from "./python/module.js";
import { calleeOf, field, nodesIn, receiverOf } from "./python/nodes.js";

/** Finds the helper that a call inside `caller` starts, where its source is at hand. */
export type FindHelper = (call: SyntaxNode, caller: Definition) => Definition | undefined;

export interface HelperModule {
  /** As it is imported: `helpers` for `tests/helpers.py`. */
  name: string;
  definitions: Definition[];
}

/** Of two helpers with one name, the one in the earlier module is taken. */
export function helperFinder(modules: HelperModule[]): FindHelper {
  const all = modules.flatMap(({ definitions }) => definitions);
  const byName = groupBy(all, ({ name }) => name);
  const moduleNames = new Set(modules.map(({ name }) => name));
  const classes = new Map(all.flatMap((each) => each.classes).map((node) => [nameOf(node), node]));

  function methodAmong(candidates: Definition[], owner: SyntaxNode): Definition | undefined {
    // The loop also visits the bases that it adds. The set ends it even if the classes form a cycle.
    const lineage = new Set([nameOf(owner)]);
    for (const name of lineage) {
      const method = candidates.find((each) => each.classes.slice(-1).map(nameOf)[0] === name);
      if (method) return method;
      const node = classes.get(name);
      for (const base of node ? basesOf(node) : []) lineage.add(base);
    }
    return undefined;
  }

  return (call, caller) => {
    const candidates = byName.get(calleeOf(call));
    if (!candidates) return undefined;
    const [receiver, owner] = [receiverOf(call)?.text, caller.classes.at(-1)];
    if (owner && /^(self|cls|super\(\))$/.test(receiver ?? "")) return methodAmong(candidates, owner);
    if (receiver !== undefined && !moduleNames.has(receiver)) return undefined;
    const found = candidates.find((each) => each.classes.length === 0 || isFixture(each));
    return found && isFixture(found) ? functionGivenBy(found) : found;
  };
}

/** The inner function that a fixture returns or yields, which is what the test calls. */
function functionGivenBy(fixture: Definition): Definition | undefined {
  const body = field(fixture.node, "body");
  const given = nodesIn(body, "return_statement", "yield").map((each) => each.firstNamedChild?.text);
  const node = nodesIn(body, "function_definition").find((each) => given.includes(nameOf(each)));
  return node && { ...fixture, node };
}
