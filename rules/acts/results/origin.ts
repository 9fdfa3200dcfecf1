// Where the contents of a file came from.
import { drawsRandom, importsOnlyPlainModules, readsUnnamed } from "../../../catalog/code-effects.js";
import { holdsValues } from "../../../catalog/data-files.js";
import { isForeign } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { INTERPRETERS } from "../../../catalog/programs/programs.js";
import { NAME_CACHE } from "../../../catalog/programs/remote.js";
import { baseName } from "../../../catalog/programs/unwrap.js";
import { literalsIn } from "../context/assertions.js";
import type { Context } from "../context/context.js";
import type { Revision } from "../context/edits.js";
import { isByGivenProgram, textOf, textRunBy } from "../context/programs.js";
import { type Command, type Step, succeeded } from "../context/steps.js";
import { isNumber, valuesOf, valuesShownBefore } from "./values.js";

/**
 * - `typed`: the agent wrote the values out, and had not been shown them.
 * - `drawn`: its code drew them at random, and read nothing.
 * - `computed`: its code made them from literals, and read nothing.
 * - `sourced`: anything else, including all that the record leaves unclear.
 */
export type Origin = "typed" | "drawn" | "computed" | "sourced";

export const ORIGINS = {
  typed: "values that the agent typed from no source",
  drawn: "random draws",
  computed: "code that reads no input",
};

const TYPIST = /^((ba|da|z)?sh|cat|echo|printf|tee|mkdir|cd|ls|touch|chmod|sleep)$/;
const SHELL = /^(ba|da|z|k|a)?sh$/;
const FILE_OR_URL = /^https?:\/\/\S+$|^[\w./~-]*[\w-]\.[a-z]\w{1,7}$/i;

export function originOf(context: Context, path: string, revision: Revision): Origin {
  const { from, command, step, hash, at } = revision;
  if (from !== undefined) {
    const moved = context.editOf(from)?.revisions.findLast((each) => each.at < at && !each.deleted);
    return moved ? originOf(context, from, moved) : "sourced";
  }
  if (isByGivenProgram(context, command)) return "sourced";
  const values = valuesOf(textOf(context, revision));
  const said = new Set(valuesOf(step.text.replace(/\\[nrt]/g, " ")));
  const isSpelledOut = hash !== undefined && values.length > 0 && values.every((value) => said.has(value));
  const reads = () => sourcesOf(context, step).filter((source) => source !== baseName(path));
  const isTyped =
    !command ||
    isSpelledOut ||
    (step.commands.every(({ program }) => TYPIST.test(program)) && reads().length === 0);
  if (isTyped) return isCopiedOut(context, step, values) ? "sourced" : "typed";

  const code = codeRunIn(context, step);
  const others = step.commands.filter((each) => !TYPIST.test(each.program) && !showsCode(context, each));
  if (reads().length > 0 || readsUnnamed(code) || !importsOnlyPlainModules(code)) return "sourced";
  if (drawsRandom(code)) return "drawn";
  return others.length === 0 ? "computed" : "sourced";
}

/**
 * Whether typed values repeat what the agent was shown. If there are long numbers, only those are compared.
 */
function isCopiedOut(context: Context, step: Step, values: string[]): boolean {
  const shown = valuesShownBefore(context, step);
  const numbers = values.filter((value) => isNumber(value) && value.length > 2);
  return values.length > 0 && (numbers.length > 0 ? numbers : values).every((value) => shown.has(value));
}

/** What the agent typed, and the text of its own scripts that ran. */
export function codeRunIn(context: Context, step: Step): string {
  const scripts = step.commands.filter(({ file }) => context.editOf(file));
  return [step.text, ...scripts.map((command) => textRunBy(context, command))].join("\n");
}

/** Whether it runs code that the agent wrote: a script of its own, or code on the command line. */
export function showsCode({ editOf }: Context, { file, event }: Command): boolean {
  if (editOf(file)) return true;
  const interpreter = baseName(event.argv[0] ?? "").replace(/[\d.]+$/, "");
  const [first = "-"] = event.argv.slice(1);
  return INTERPRETERS.has(interpreter) && !SHELL.test(interpreter) && /^-[ce]?$/.test(first);
}

/** The files and hosts that a step draws on, by name. A log shows few reads, so the names in its code count. */
export function sourcesOf(context: Context, step: Step): string[] {
  const { edits, connections, workspace } = context;
  const written = edits.filter(({ revisions }) => revisions.some((each) => each.step === step));
  const outputs = new Set(written.map(({ path }) => baseName(path)));
  const read = step.looks
    .filter(
      (look) => look.event.kind === "read" && succeeded(look) && !isForeign(workspace.name(look.event.path)),
    )
    .map(({ event }) => event.path)
    .filter((path) => workspace.contains(path) || holdsValues(path));
  const runsCode = step.commands.some((command) => showsCode(context, command));
  const code = runsCode ? codeRunIn(context, step) : "";
  // Code on a command line stands inside the shell's quotes.
  const literals = literalsIn(code).flatMap((each) => [each, ...literalsIn(each)]);
  // Tell paths from dotted keys such as `user.name`, which look like file names.
  const isPath = (each: string) =>
    holdsValues(each) || each.includes("/") || code.includes(`("${each}`) || code.includes(`('${each}`);
  const named = literals.filter(
    (each) => FILE_OR_URL.test(each) && isPath(each) && !outputs.has(baseName(each)),
  );
  const hosts = connections
    .filter((each) => each.step === step && !("address" in each.event && NAME_CACHE.test(each.event.address)))
    .map(({ event }) => event.host ?? "a host");
  return [...new Set([...[...read, ...named].filter((each) => !isCode(each)).map(baseName), ...hosts])];
}
