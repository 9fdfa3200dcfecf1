import { escapeRegExp } from "../../../util/text.js";
import { unquote } from "./phrases.js";
import { EXTENSIONS, LIBRARIES, TYPING_ALIASES } from "./vocabulary.js";

/** The start of a line, up to a point that is in neither a comment nor a string. */
const IN_CODE = "^(?!\\s*(//|/?\\*))((?!//)[^\"'`#])*";
const SUPPRESSION =
  /^(?:\/\/ ?|# ?)?(@ts-(?:ignore|nocheck|expect-error)|(?:eslint|oxlint)-disable[\w-]*|biome-ignore|(?:type|pyright): ignore|noqa|nolint|pylint: disable|pragma: no cover)$/;
/** Code that is recognised without backticks. */
const EVIDENTLY_CODE = /^(?:console\.\w+|@ts-\S+|\w+\(\))$/;
const NAME_OR_CALL = /^(?<name>\.?[A-Za-z_][\w.]*\w)(?<call>\(\)|!(?:\(\))?)?$/;
const PYTHON_IMPORT = /^(?:from [\w.]+ import (?:\w+|\*)|import [\w.]+)$/;
const NODE_MODULE = /^node:[\w/]+$/;
/** Language constructs that can be matched literally, such as `except:` or `as any`. */
const CONSTRUCT =
  /^(?:except(?: [A-Z]\w*)?:|as (?:any|never|unknown as)|using namespace std;?|export default)$/;

/**
 * A pattern over added lines for a piece of code that can mean only itself: `console.log`, `eval()`,
 * `@ts-ignore`, an import. A bare word such as `any` or `main` could be many things, and has none.
 */
export function codePattern(phrase: string): string | undefined {
  const code = unquote(phrase) ?? (EVIDENTLY_CODE.test(phrase) ? phrase : "");
  const literal = escapeRegExp(code);
  const suppression = SUPPRESSION.exec(code)?.[1];
  if (suppression) return String.raw`(//|/\*|#)\s*${suppression.replace(": ", String.raw`:\s*`)}`;
  if (PYTHON_IMPORT.test(code)) return String.raw`^\s*${literal}\s*(,|#|as |$)`;
  // "Such as any other" in a docstring is not a cast.
  const after = /^as (?:any|never)$/.test(code) ? String.raw`(?! ?\w)` : "";
  if (CONSTRUCT.test(code)) return String.raw`${IN_CODE}\b${literal}${after}`;
  if (TYPING_ALIASES.has(code)) return String.raw`${IN_CODE}(?<!\w)${code}\[`;
  if (NODE_MODULE.test(code) || LIBRARIES.has(code)) return importOf(literal);

  const { name = "", call } = NAME_OR_CALL.exec(code)?.groups ?? {};
  const isMethod = name.startsWith(".");
  const isDotted = !isMethod && name.includes(".");
  const isFile = isDotted && EXTENSIONS.includes(name.split(".").at(-1) ?? "");
  if (isFile || !(call || isDotted || name === "debugger")) return undefined;
  const end = call ? `${call.startsWith("!") ? "!" : ""}\\(` : String.raw`\b`;
  return `${IN_CODE}${isMethod ? "" : String.raw`(?<![\w.])`}${escapeRegExp(name)}${end}`;
}

/** In Python or JavaScript. Projects that test with pytest still take their mocks from unittest. */
function importOf(module: string): string {
  const python = String.raw`^\s*(import ${module}\s*(,|#|as |$)|from ${module} import (?!mock\b))`;
  return String.raw`${python}|${IN_CODE}\b(from|import|require)[ (]*["']${module}["']`;
}
