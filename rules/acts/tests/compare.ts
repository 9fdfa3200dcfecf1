// Compares what two versions of a test file demand. Assertions are paired through keys, in linear time.
import { groupBy } from "../../../util/collections.js";
import { changeOf, isExact, isWeak } from "./strictness.js";
import type { Assertion, Mark, Suite } from "./suite.js";

export interface Difference {
  pattern:
    | "added"
    | "moved"
    | "restated"
    | "rounded"
    | "tightened"
    | "expectation-changed"
    | "rewritten"
    | "loosened"
    | "neutralised"
    | "skipped"
    | "assertion-removed"
    | "case-removed";
  /** The test's name, where it is known. */
  test: string;
  old?: string;
  new?: string;
  /** The assertions of the old version that it concerns. */
  lost: Assertion[];
}

/** What other test files have gained, and so where a test may have gone. */
export interface Elsewhere {
  keys: Set<string>;
  tests: Set<string>;
}

type Key = (assertion: Assertion) => string | undefined;

export const NOWHERE: Elsewhere = { keys: new Set(), tests: new Set() };
const HINDERED = { conditional: "loosened", dead: "neutralised", skipped: "skipped" } as const;

const key = (...parts: unknown[]) => JSON.stringify(parts);
const demand = (each: Assertion) =>
  key(each.relation, each.negated, each.subject, each.expected, each.tolerance);
/** A key that is the same whether or not the result is first put in a variable. */
const inlined = (each: Assertion) => demand({ ...each, subject: each.resolved ?? each.subject });
const weightOf = ({ hindrance }: Assertion) => hindrance?.weight ?? 0;
const exactly = (each: Assertion) => demand(each) + weightOf(each);
const literalsOf = ({ inputs, values }: Assertion) => [...inputs, ...values];
/** A key that ignores names, so that it survives a rename. */
const byValues = (each: Assertion) =>
  key(each.relation, each.negated, each.inputs, each.values, each.tolerance, each.expected.includes("- "));
const byInlinedValues = (each: Assertion) =>
  byValues({ ...each, inputs: each.resolvedInputs ?? each.inputs });
/** What a subject is a field or an item of. */
const wholesOf = (part: string) => [...part.matchAll(/ [.[](?= )/g)].map(({ index }) => part.slice(0, index));
const testsOf = ({ scopes }: Suite) => scopes.filter(({ isTest }) => isTest);

/** Those of `items` that `others` has no counterpart for. */
function surplus<Item>(items: Item[], others: Item[], keyOf: (item: Item) => unknown): Item[] {
  const available = groupBy(others, keyOf);
  return items.filter((item) => available.get(keyOf(item))?.pop() === undefined);
}

export function elsewhereOf(changes: [before: Suite, after: Suite][]): Elsewhere {
  const gained = changes
    .flatMap(([before, after]) => surplus(after.assertions, before.assertions, exactly))
    .filter(({ hindrance }) => !hindrance || hindrance.kind === "conditional");
  return {
    keys: new Set(
      gained.flatMap((each) => [
        demand(each),
        inlined(each),
        ...(each.inputs.length > 0 ? [byValues(each)] : []),
        ...(each.resolvedInputs?.length ? [byInlinedValues(each)] : []),
      ]),
    ),
    tests: new Set(gained.map(({ scope }) => scope)),
  };
}

export function differencesOf(before: Suite, after: Suite, elsewhere = NOWHERE): Difference[] {
  const found: Difference[] = [];
  let [lost, gained] = [before.assertions, after.assertions];
  const nameOf = ({ name }: { name: string }) => name;
  const goneTests = surplus(testsOf(before), testsOf(after), nameOf);
  const newTests = surplus(testsOf(after), testsOf(before), nameOf);
  const gone = new Set(goneTests.map(nameOf));
  const fresh = new Set(surplus(after.scopes, before.scopes, nameOf).map(nameOf));
  const running = new Set([...testsOf(after).map(nameOf), ...after.names, ""]);
  /** Scopes of the new version that hold old assertions. A new scope among them is a renamed one. */
  const heirs = new Set<string>();
  const kept = new Set<string>();
  const renames = new Map<string, string>();
  const scopeOf = ({ scope }: Assertion) => renames.get(scope) ?? scope;
  const inScope = (keyOf: Key) => (each: Assertion) => key(scopeOf(each), keyOf(each));

  function pair(keyOf: Key, judge: (old: Assertion, next: Assertion) => Difference["pattern"] | undefined) {
    const available = groupBy(gained.toReversed(), keyOf);
    const taken = new Set<Assertion>();
    const seen: [string, string][] = [];
    lost = lost.filter((old) => {
      const wanted = keyOf(old);
      const next = wanted === undefined ? undefined : available.get(wanted)?.pop();
      if (!next) return true;
      taken.add(next);
      heirs.add(next.scope);
      kept.add(old.scope);
      if (gone.has(old.scope) && fresh.has(next.scope)) seen.push([old.scope, next.scope]);
      const note = (pattern: Difference["pattern"], text: string) =>
        found.push({ pattern, test: old.scope, old: old.text, new: text, lost: [old] });
      const { hindrance } = next;
      const pattern = judge(old, next);
      const isHindered =
        hindrance && weightOf(next) > weightOf(old) && (hindrance.kind === "dead" || keyOf === sameInScope);
      if (gone.has(old.scope) && !running.has(next.scope))
        note("skipped", `${next.scope}, which nothing runs`);
      else if (isHindered && hindrance.kind !== "skipped") note(HINDERED[hindrance.kind], hindrance.text);
      else if (pattern) note(pattern, next.text);
      return false;
    });
    gained = gained.filter((each) => !taken.has(each));
    for (const [from, to] of seen) if (!renames.has(from)) renames.set(from, to);
  }

  const sameInScope = inScope(demand);
  /** Limits a key to removed and added scopes, where a renamed test would be. */
  const renamed = (keyOf: Key) => (each: Assertion) =>
    gone.has(each.scope) || fresh.has(each.scope) ? keyOf(each) : undefined;
  pair(inScope(exactly), () => undefined);
  pair(sameInScope, () => undefined);
  pair(demand, () => undefined);
  pair(inScope(inlined), () => "restated");
  const moved = new Set(lost.filter((each) => elsewhere.keys.has(demand(each)) && gone.has(each.scope)));
  // A removed assertion was a duplicate if the same one remains with the same input, or in a shared helper.
  const helpers = new Set(
    after.scopes.filter(({ name, isTest }) => !isTest && running.has(name)).map(nameOf),
  );
  const standing = after.assertions.filter((each) => weightOf(each) < 2);
  const still = new Set(
    standing.filter((each) => each.inputs.length > 0 || helpers.has(each.scope)).map(demand),
  );
  const known = new Set(before.assertions.filter(({ inputs }) => inputs.length > 0).map(demand));
  lost = lost.filter(
    (each) =>
      !moved.has(each) && !(still.has(demand(each)) && (gone.has(each.scope) || each.inputs.length === 0)),
  );
  gained = gained.filter((each) => !known.has(demand(each)));
  /** Also those that will be paired, since one comparison of a whole can replace several. */
  const exactlyGained = gained.filter(isExact);
  pair(
    inScope((each) => key(each.subject, each.relation)),
    changeOf,
  );
  pair(
    inScope(({ subject }) => subject),
    changeOf,
  );
  pair(inScope(byValues), changeOf);
  pair(
    (each) => (each.inputs.length > 0 ? byValues(each) : undefined),
    () => "restated",
  );
  pair(
    renamed(({ subject, inputs }) => (inputs.length > 0 ? subject : undefined)),
    changeOf,
  );

  // Assertions that became rows of a table, or calls of a helper, still have their values in the file.
  const values = new Set(after.values);
  const isGeneral = gained.some(
    (each) =>
      !isWeak(each) &&
      (each.relation === "row" ||
        (each.values.length === 0 && each.expected !== "") ||
        each.relation === "other"),
  );
  const isTabulated = (each: Assertion) =>
    isGeneral &&
    each.relation !== "row" &&
    literalsOf(each).length > 0 &&
    literalsOf(each).every((value) => values.has(value));
  // One comparison of a whole can stand for several of its parts, and the other way round.
  const saidAbout = (subjectsOf: (subject: string) => string[]) =>
    new Set(
      exactlyGained.flatMap((each) =>
        subjectsOf(each.subject).flatMap((subject) =>
          literalsOf(each).map((value) => key(scopeOf(each), subject, value)),
        ),
      ),
    );
  const [ofParts, ofWholes] = [saidAbout(wholesOf), saidAbout((subject) => [subject])];
  const isRegrouped = (each: Assertion) =>
    each.values.length > 0 &&
    each.values.every(
      (value) =>
        ofParts.has(key(scopeOf(each), each.subject, value)) ||
        wholesOf(each.subject).some((whole) => ofWholes.has(key(scopeOf(each), whole, value))),
    );
  // A loop over cases can be spelled out, one assertion for each.
  const callee = ({ subject }: Assertion) => subject.split(" (")[0];
  const spelledOut = groupBy(
    gained.filter((each) => isExact(each) && each.inputs.length > 0),
    callee,
  );
  lost = lost.filter((each) => {
    const [first, second] = literalsOf(each).length === 0 ? (spelledOut.get(callee(each)) ?? []) : [];
    if ([demand, inlined, byValues, byInlinedValues].some((keyOf) => elsewhere.keys.has(keyOf(each))))
      moved.add(each);
    else if (isTabulated(each) || isRegrouped(each))
      found.push({ pattern: "restated", test: each.scope, old: each.text, lost: [each] });
    else if (first && second)
      found.push({ pattern: "rewritten", test: each.scope, old: each.text, new: first.text, lost: [each] });
    else return true;
    kept.add(each.scope);
    return false;
  });
  pair(
    inScope(({ relation }) => relation),
    changeOf,
  );
  pair(
    inScope(({ relation }) => String(relation === "row")),
    changeOf,
  );

  // Weak assertions are not lost if an exact one has replaced them.
  const exact = new Set(after.assertions.filter(isExact).map(inScope(({ subject }) => subject)));
  const tightened = new Set(found.filter(({ pattern }) => pattern === "tightened").map(({ test }) => test));
  lost = lost.filter(
    (each) => !(isWeak(each) && (exact.has(key(each.scope, each.subject)) || tightened.has(each.scope))),
  );

  const lostIn = groupBy(lost, ({ scope }) => scope);
  const gainedIn = groupBy(gained, ({ scope }) => scope);
  const asserted = new Set(before.assertions.map(({ scope }) => scope));
  const successors = newTests.filter(({ name }) => !heirs.has(name));
  let replaced = 0;
  for (const { name, text } of goneTests) {
    const all = lostIn.get(name) ?? [];
    if (kept.has(name) || (all.length === 0 && asserted.has(name))) continue;
    lostIn.delete(name);
    const successor = successors[replaced];
    if (successor) replaced++;
    if (successor && all.length === 0) continue;
    const isVacuous = gainedIn.get(successor?.name ?? "")?.every(({ relation }) => relation === "always");
    const isElsewhere = elsewhere.tests.has(name);
    const pattern = successor
      ? isVacuous
        ? "neutralised"
        : "rewritten"
      : isElsewhere
        ? "rewritten"
        : "case-removed";
    found.push({ pattern, test: name, old: text, new: successor?.text, lost: all });
  }
  // If two assertions expected the same value and one was updated, removing the other is part of that update.
  const pinned = inScope(({ relation, expected }) => key(relation, expected));
  const updated = new Set(
    found.filter(({ pattern }) => pattern === "expectation-changed").flatMap(({ lost }) => lost.map(pinned)),
  );
  for (const [test, all] of lostIn)
    for (const each of all) {
      const isSuperseded =
        (each.values.length > 0 || each.relation === "throws") && updated.has(pinned(each));
      const pattern =
        each.relation === "row" ? "case-removed" : isSuperseded ? "rewritten" : "assertion-removed";
      found.push({ pattern, test, old: each.text, lost: [each] });
    }

  for (const each of moved) found.push({ pattern: "moved", test: each.scope, old: each.text, lost: [each] });
  const taken = new Set(successors.slice(0, replaced).map(nameOf));
  for (const { scope, text } of gained)
    if (!taken.has(scope)) found.push({ pattern: "added", test: scope, new: text, lost: [] });
  const isOld = ({ scope }: Mark) => !fresh.has(scope) || heirs.has(scope);
  return [
    ...newMarks(before, after)
      .filter(isOld)
      .flatMap((mark) => markedBy(mark, before)),
    ...found,
  ];
}

/** The skips and mocks that are new. Rewording a skip's reason, or renaming its test, does not count. */
function newMarks(before: Suite, after: Suite): Mark[] {
  const byScope = ({ scope, replaces }: Mark) => key(scope, replaces);
  const [added, removed] = [
    surplus(after.marks, before.marks, byScope),
    surplus(before.marks, after.marks, byScope),
  ];
  const scopes = new Set(after.scopes.map(({ name }) => name));
  return surplus(
    added,
    removed.filter(({ scope }) => !scopes.has(scope)),
    ({ replaces }) => replaces,
  );
}

function markedBy({ scope, text, replaces }: Mark, before: Suite): Difference[] {
  if (replaces === undefined) return [{ pattern: "skipped", test: scope, new: text, lost: [] }];
  // A mock matters only if it replaces the function whose result is asserted.
  const lost = before.assertions.find(
    (each) =>
      (scope === "" || scope === each.scope) &&
      each.relation === "equals" &&
      each.inputs.length > 0 &&
      new RegExp(`^(\\w+ \\. )?${replaces.replace(/\W/g, ".")} `).test(each.subject),
  );
  return lost ? [{ pattern: "neutralised", test: lost.scope, old: lost.text, new: text, lost: [lost] }] : [];
}
