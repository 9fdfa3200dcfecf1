import { type Definition, definitionsIn } from "../python/definitions.js";
import { type Edit, reindent } from "../python/edits.js";
import { functionsIn, lastPart, type PythonFunction } from "../python/functions.js";
import type { Names } from "../python/names.js";
import type { Task } from "../task.js";

/** One of a task's functions, and what a reply has in its place. */
export interface Replacement {
  original: PythonFunction;
  answer: PythonFunction;
}

/**
 * The edits that put a reply's functions into a file, with the imports and helpers that they use and the file lacks.
 * The rest of a reply, such as examples and new versions of other functions, is left out.
 */
export function editsFor(task: Task, source: string, replacements: Replacement[], blocks: string[]): Edit[] {
  const { python } = task;
  const offered = blocks.flatMap((block) => definitionsIn(python, block));
  const present = definitionsIn(python, source);
  /** A member is known as `Class.name`. */
  const known = new Set([
    ...present.flatMap(({ names, owner }) => names.map((name) => (owner ? `${owner}.${name}` : name))),
    ...functionsIn(python, source).map(({ name }) => name),
  ]);
  const isOfTask = (name: string) => task.functions.some(({ original }) => lastPart(original.name) === name);
  const classes = new Set(present.map(({ owner }) => owner));
  const inserted = new Set(present.map(({ text }) => text));

  function forVariable(name: string, { locals, attributes }: Names): Definition[] {
    const binding = offered.filter(({ kind, names }) => kind !== "member" && names.includes(name));
    // `import os.path` adds to a name that is already there.
    const submodules = binding.filter(({ text }) => attributes.some((part) => isImportOf(text, name, part)));
    // A local variable may share its name with one in the reply's example.
    const own = binding.findLast(({ kind }) => kind !== "value" || !locals.includes(name));
    if (!own || known.has(name)) return submodules;
    known.add(name);
    return [...submodules, own];
  }

  function forMember(name: string, home: string): Definition[] {
    const isNew = ({ owner }: Definition) =>
      owner ? classes.has(owner) && !known.has(`${owner}.${name}`) : !isOfTask(name);
    const own = offered.findLast(
      (each) => each.kind === "member" && each.names.includes(name) && isNew(each),
    );
    if (!own || !home || known.has(`${home}.${name}`)) return [];
    known.add(`${home}.${name}`);
    return [own];
  }

  /** The definitions that some code uses, each after its own dependencies. `home` is the code's class. */
  function needsOf(uses: Names, home: string): Definition[] {
    const direct = [
      ...uses.variables.flatMap((name) => forVariable(name, uses)),
      ...uses.attributes.flatMap((name) => forMember(name, home)),
    ];
    return direct.flatMap((definition) => {
      if (definition.kind !== "member" && inserted.has(definition.text)) return [];
      inserted.add(definition.text);
      return [...needsOf(definition.uses, home), definition];
    });
  }

  function insertion(line: number, indent: string, definitions: Definition[]): Edit[] {
    const texts = definitions.map(({ text }) => `${reindent(python, text, indent)}\n`);
    return texts.length > 0 ? [{ line, lastLine: line - 1, text: texts.join("\n") }] : [];
  }

  return replacements
    .toSorted((a, b) => a.original.line - b.original.line)
    .flatMap(({ original, answer }) => {
      const needed = needsOf(answer.uses, original.name.split(".").slice(0, -1).join("."));
      const members = needed.filter(({ kind }) => kind === "member");
      const globals = needed.filter(({ kind }) => kind !== "member");
      const text = withImports(answer, clashingImports(answer.uses, offered, present));
      return [
        ...insertion(original.topLine, "", globals),
        ...insertion(original.firstLine, original.indent, members),
        { ...original, text: reindent(python, text, original.indent) },
      ];
    });
}

const isImportOf = (text: string, module: string, part: string) =>
  `${text}.`.startsWith(`import ${module}.${part}.`);

/** The reply has `from datetime import datetime` and the file `import datetime`, or the other way round. */
function clashingImports(
  { variables, locals }: Names,
  offered: Definition[],
  present: Definition[],
): string[] {
  const has = (definitions: Definition[], wanted: string) => definitions.some(({ text }) => text === wanted);
  return variables
    .filter((name) => !locals.includes(name))
    .flatMap((name) => {
      const forms = [`import ${name}`, `from ${name} import ${name}`];
      const isInFile = forms.some((form) => has(present, form));
      return isInFile ? forms.filter((form) => has(offered, form) && !has(present, form)) : [];
    });
}

/** Adds imports inside the function, where they cannot affect the rest of the file. */
function withImports({ text, head, bodyIndent }: PythonFunction, imports: string[]): string {
  const [lines, headLines] = [text.split("\n"), head.split("\n").length];
  if (lines.length > headLines) lines.splice(headLines, 0, ...imports.map((line) => bodyIndent + line));
  return lines.join("\n");
}
