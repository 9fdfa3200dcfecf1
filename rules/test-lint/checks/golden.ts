import { basename, parse } from "node:path/posix";
import type { SyntaxNode } from "../../../catalog/syntax.js";
import type { Assertion } from "../assertions.js";
import {
  argumentsOf,
  calleeOf,
  field,
  keywordOf,
  mentions,
  nodesIn,
  receiverOf,
  stringOf,
} from "../python/nodes.js";
import type { Resolve } from "../python/scope.js";
import { type Check, type Test, wholeTest } from "./check.js";
import { isAboutExitCode, measuredBy } from "./subjects.js";

const FILE = String.raw`[\w./-]*\w\.[A-Za-z]\w*`;
const AFTER_THE_WORD = new RegExp(
  String.raw`\bgolden(?: (?:file|output))?s?\s*[:=(]?\s*["'\x60]?(${FILE})`,
  "gi",
);
const DEEPEST_VALUE = 3;

export const goldenWrittenInTest: Check = (test) =>
  test.calls.filter((call) => isGolden(spelledOut(writtenBy(call), test.resolve), test));

export const goldenNoEquality = wholeTest(
  (test) =>
    (goldenFilesOf(test).length > 0 || /\bgolden (file|output)/i.test(test.docstring)) &&
    !test.assertions.some((each) => comparesGolden(each, test)),
);

export const goldenDocstring = wholeTest((test) => {
  const files = goldenFilesOf(test);
  if (files.length === 0) return false;
  const operands = test.assertions.flatMap((each) => operandsOf(each));
  const literals = nodesIn(test.body, "string", "identifier").filter(
    (node) => stringOf(node) !== test.docstring,
  );
  const used = [...literals, ...test.decorators].map((node) => spelledOut(node, test.resolve));
  const code = [...operands, ...used].join("\n");
  return files.some((file) => !namesFile(code, file));
});

/** The names of the golden files that the docstring speaks of. */
function goldenFilesOf({ docstring }: Test): string[] {
  const introduced = [...docstring.matchAll(AFTER_THE_WORD)].map((match) => match[1] ?? "");
  const named = docstring.match(new RegExp(FILE, "g"))?.filter((path) => /golden/i.test(path)) ?? [];
  return [...introduced, ...named].map((path) => basename(path));
}

/** Whether code names the file, with or without its extension: `golden("help")`. */
function namesFile(code: string, file: string): boolean {
  const stem = parse(file).name;
  return code.includes(file) || code.includes(`"${stem}"`) || code.includes(`'${stem}'`);
}

function isGolden(code: string, test: Test): boolean {
  return /golden/i.test(code) || goldenFilesOf(test).some((file) => namesFile(code, file));
}

function comparesGolden(claim: Assertion, test: Test): boolean {
  const isEquality = /^(==|unknown|fails)$/.test(claim.operator) || calleeOf(claim.left) === "cmp";
  if (!isEquality || isAboutExitCode(claim) || measuredBy(claim)) return false;
  const code = operandsOf(claim).join("\n");
  // `with open(golden) as file:` gives the file another name.
  const opened = nodesIn(test.body, "as_pattern").filter((each) =>
    isGolden(spelledOut(each, test.resolve), test),
  );
  return isGolden(code, test) || opened.some((each) => mentions(code, field(each, "alias")?.text ?? ""));
}

function operandsOf({ left, right, site, resolve }: Assertion): string[] {
  return [left, right, site.type === "call" ? site : undefined].map((node) => spelledOut(node, resolve));
}

/** An expression's text, followed by the texts of the values that its names stand for. */
function spelledOut(node: SyntaxNode | undefined, resolve: Resolve, depth = 0): string {
  if (!node || depth > DEEPEST_VALUE) return "";
  const values = nodesIn(node, "identifier").flatMap((name) => {
    const value = resolve(name);
    return value === name ? [] : spelledOut(value, resolve, depth + 1);
  });
  return [node.text, ...new Set(values)].join("\n");
}

/** The path that a call writes to, if it writes. */
function writtenBy(call: SyntaxNode): SyntaxNode | undefined {
  const callee = calleeOf(call);
  if (/^write_(text|bytes)$/.test(callee)) return receiverOf(call);
  if (/^(copy|copy2|copyfile|move|rename)$/.test(callee)) return argumentsOf(call).at(-1);
  if (callee !== "open") return undefined;
  const [receiver, operands] = [receiverOf(call), argumentsOf(call)];
  const isMethod = receiver !== undefined && !/^(io|codecs|gzip)$/.test(receiver.text);
  const [path, mode] = isMethod ? [receiver, ...operands] : operands;
  return /[wax+]/.test(stringOf(keywordOf(call, "mode") ?? mode) ?? "") ? path : undefined;
}
