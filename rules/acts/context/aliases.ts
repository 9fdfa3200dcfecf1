// Node's assert module. Tests can import it under any name: `{ strictEqual: same } = require("assert")`.

const MODULE = `["'](?:node:)?assert(?:/strict)?["']`;
/** What is imported from Node's assert module. */
const BINDINGS = new RegExp(
  String.raw`\b(?:const|let|var|import)\s+([\w\s,*:{}]{1,300}?)\s*(?:=\s*require\(|from\s*)${MODULE}`,
  "g",
);
/** `assert_equal as same` */
const RENAMED = /\b(assert\w*|expect)(?: as |: )(\w+)(?=\s*(?:[,})]|$))/gm;
/** `same = self.assertEqual` */
const ASSIGNED = /^[ \t]*(?:(?:const|let|var) )?(\w+) = (?:\w+\.)*?(assert[\w.]*);?$/gm;
/** A short function that is no test itself, with its indented body. */
const HELPER = /^(?:def|function|const) (?!test|main\b)(\w+)(?: = )?\(\w.*(?:\n[ \t]+.*){0,4}$(?!\n[ \t])/gm;

/** Replaces aliases of assertions with their real names: `same(a, b)` becomes `assert.strictEqual(a, b)`. */
export function withoutAliases(text: string): string {
  const aliases = new Map([...aliasesIn(text), ...helpersIn(text)]);
  if (aliases.size === 0) return text;
  return text.replace(
    /(?<![\w.]|def |function )\w+(?=(\.\w+)*\()/g,
    (name: string) => aliases.get(name) ?? name,
  );
}

export function* aliasesIn(text: string): Generator<[alias: string, meaning: string]> {
  for (const [, alias = "", meaning = ""] of text.matchAll(ASSIGNED)) yield [alias, meaning];
  for (const [, meaning = "", alias = ""] of text.matchAll(RENAMED)) yield [alias, meaning];
  for (const [, bindings = ""] of text.matchAll(BINDINGS)) {
    const [whole = "", members = ""] = bindings.replace(/\*\s*as\b/, "").split(/[{}]/);
    for (const alias of whole.match(/\w+/g) ?? []) yield [alias, "assert"];
    for (const [, member = "", alias = member] of members.matchAll(/(\w+)(?:(?:\s*:|\s+as)\s*(\w+))?/g))
      yield [alias, `assert.${member}`];
  }
}

function* helpersIn(text: string): Generator<[name: string, meaning: string]> {
  for (const [code, name = ""] of text.matchAll(HELPER)) {
    const [assertion] = /\b(assert\b|expect\().*/.exec(code) ?? [];
    // A helper that returns a value is no assertion: it only validates its input.
    if (assertion && !/\b(return|yield)\b/.test(code))
      yield [name, /==|equal|toBe\(/i.test(assertion) ? "assert.equal" : "assert.ok"];
  }
}
