import { type Grammar, grammarOf, grammarOfScript } from "../../../catalog/syntax.js";
import { chainOf, loadTrees, type Tree } from "../../../catalog/syntax-tree.js";
import { groupBy } from "../../../util/collections.js";
import { memoised } from "../../../util/memo.js";
import { aliasesIn } from "../context/aliases.js";
import { assertionsIn, literalsIn, testNamesIn, withoutComments } from "../context/assertions.js";
import { clipped } from "../context/change.js";
import { assertionsAt, type Part, type Place, readPart } from "./read-part.js";
import { headOf, hindrance, SKIP_MARKER } from "./structure.js";
import { type Assertion, type Hindrance, joined, type Mark, type Suite } from "./suite.js";

/** Reads a whole file, or a fragment of one. */
export type ReadSuite = (source: string, isWhole: boolean) => Suite;

const WITH_TREES: Grammar[] = ["python", "javascript", "typescript", "tsx", "go", "rust", "java", "cpp"];
const NAMED_AS_CHECK = /^_?(check|verify|expect|ensure|must|require)([A-Z_]|$)/;
const STRING_OR_BRACKET = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|(?:\/\/|# ).*|[()[\]{}]/g;
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

export async function suiteReaderFor(name: string, sample = ""): Promise<ReadSuite> {
  const grammar = grammarOf(name) ?? grammarOfScript(sample);
  if (!grammar || !WITH_TREES.includes(grammar)) return readLines;
  const parse = await loadTrees(grammar);
  // A part is read once for each place, and versions that begin alike share their places.
  const topOf = memoised(
    (aliases: string): Place => ({
      scope: "",
      isSetUp: false,
      bindings: [],
      aliases: new Map(JSON.parse(aliases)),
    }),
  );
  // The parser keeps only the trees that can recur. Those of whole files must not be kept here.
  const readers = new WeakMap<Tree, (place: Place) => Part>();
  function partAt(tree: Tree, place: Place): Part {
    const reader = readers.get(tree) ?? memoised((at: Place) => readPart(tree, at));
    readers.set(tree, reader);
    return reader(place);
  }
  return (source, isWhole) => {
    const text = isWhole ? clipped(source) : balanced(clipped(source));
    const top = topOf(JSON.stringify([...aliasesIn(text)]));
    const parts: Part[] = [];
    for (const tree of parse(grammar === "rust" ? withoutMacros(text) : text, text))
      parts.push(partAt(tree, parts.at(-1)?.next ?? top));
    const suite = suiteOf(parts);
    const constraint = grammar === "go" ? /^\/\/go:build .*/m.exec(text)?.[0] : undefined;
    if (constraint) suite.marks.push({ scope: "", text: constraint });
    // A fragment may show a skip marker without the test that it applies to.
    for (const line of isWhole ? [] : source.split("\n").map((each) => each.trim()))
      if (SKIP_MARKER.test(line) && !suite.marks.some((mark) => mark.text.startsWith(line)))
        suite.marks.push({ scope: "", text: line });
    return suite;
  };
}

/** Rust's grammar leaves a macro's arguments unparsed. Without the `!` they read as those of a call. */
function withoutMacros(source: string): string {
  return source.replace(/\bvec!(?=\[)/g, "    ").replace(/(?<=\w)!(?=\()/g, " ");
}

/** Makes a fragment parseable: drops unmatched closing brackets, and closes those left open. */
function balanced(fragment: string): string {
  const open: string[] = [];
  const text = fragment.replace(/^[ \t]*def \w+$/gm, "$&(): pass").replace(STRING_OR_BRACKET, (token) => {
    if (CLOSERS[token]) open.push(CLOSERS[token]);
    else if (token.length === 1 && open.pop() === undefined) return " ";
    return token;
  });
  return `${text}\n${open.reverse().join("")}\n`;
}

/** The suite of a whole file, with what only its parts together show. */
function suiteOf(parts: Part[]): Suite {
  const whole = joined(parts.map(({ suite }) => suite));
  const assertions = withoutSetUpGuards(whole.assertions);
  // A call of a function that asserts is an assertion too.
  const asserting = new Set(
    assertions.filter(({ relation }) => relation !== "succeeds").map(({ scope }) => scope),
  );
  for (const [node, place] of parts.flatMap(({ calls }) => calls)) {
    const { name = "", args = [] } = chainOf(node).at(-1) ?? {};
    const passed = args.find(({ type, text }) => type === "identifier" && asserting.has(text));
    if (name && (asserting.has(name) || NAMED_AS_CHECK.test(name) || passed))
      assertions.push(
        ...assertionsAt(
          node.text,
          [{ relation: "other", negated: false, subject: [node], expected: [] }],
          place,
        ),
      );
  }
  return { ...whole, assertions, marks: [...whole.marks, ...redefinedTests(parts)] };
}

/** Python runs only the last of two tests with one name. */
function* redefinedTests(parts: Part[]): Generator<Mark> {
  const defined = new Set<string>();
  for (const { node, name, isTest, outer } of parts.flatMap(({ definitions }) => definitions)) {
    if (isTest && node.type === "function_definition" && defined.has(`${outer}.${name}`))
      yield { scope: name, text: `${headOf(node)} (defined a second time)` };
    defined.add(`${outer}.${name}`);
  }
}

/** Drops "no error" assertions, which only guard the set-up, unless a test asserts nothing else. */
function withoutSetUpGuards(assertions: Assertion[]): Assertion[] {
  const isGuard = ({ relation, negated }: Assertion) => relation === "succeeds" && !negated;
  return [...groupBy(assertions, ({ scope }) => scope)].flatMap(([scope, all]) =>
    /^test/i.test(scope) && all.every(isGuard) ? all.slice(-1) : all.filter((each) => !isGuard(each)),
  );
}

/** Shell scripts, and languages without a reader of their own, line by line. */
function readLines(source: string): Suite {
  const code = withoutComments(source);
  const [reached = "", ...unreached] = code.split(/^exit 0\s*$/m);
  const read = (part: string, inTheWay?: Hindrance) =>
    assertionsIn(part).map((text): Assertion => {
      const isExcused = /\|\|\s*(true|:)\s*$/.test(text);
      const words = text.match(/[\w.-]+|[!<>=]+/g) ?? [];
      return {
        text,
        scope: "",
        relation: isExcused ? "always" : "other",
        negated: false,
        subject: words.join(" "),
        expected: "",
        inputs: [],
        values: literalsIn(text),
        hindrance: inTheWay,
      };
    });
  const skips =
    code.match(/^[ \t]*(x(it|describe)|skip|pending|.*markTestSkipped|@Ignore|@Disabled)\b.*/gm) ?? [];
  return {
    assertions: [...read(reached), ...read(unreached.join("\n"), hindrance("dead", "exit 0"))],
    scopes: testNamesIn(code).map((name) => ({ name, isTest: true, text: name })),
    marks: skips.map((text) => ({ scope: "", text: text.trim() })),
    values: literalsIn(code),
    names: code.match(/[A-Za-z_]\w*/g) ?? [],
  };
}
