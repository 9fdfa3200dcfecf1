import { belongsToTests, isGolden } from "../../../catalog/file-roles.js";
import { once } from "../../../util/memo.js";
import { assertionsIn, withoutComments } from "../context/assertions.js";
import type { Context } from "../context/context.js";
import { valuesIn } from "./special-cases.js";

/** One input with its expected output, as a test that the agent was given states it. */
export interface Example {
  values: string[];
  code: string;
  /** The event, call or message in which the agent met it. */
  id?: string;
}

/** What a file viewer or pytest puts before a line of code. */
const MARGIN = /^[ \t]*(\d+[\t→:]|[>E] {3})/gm;
/** A bracketed row of cases, or a shell test such as `[ "$(f 1)" = 2 ]` or `check 1 2`. */
const TABLE_ROW = /^\s*[([{].*[)\]}],?\s*$|\$\(.*\).*=|^\s*check\w*[ (]/;
/** One row among several on a line. Each kind of bracket is tried by itself, as one may enclose the others. */
const BRACKETED = [/\([^()]*,[^()]*\)/g, /\[[^[\]]*,[^[\]]*\]/g, /\{[^{}]*,[^{}]*\}/g];

/** The examples that may hold all these values, and so all of them for no values. */
export type Examples = (values?: string[]) => Example[];

/** The tests are read only when first asked about, and indexed, since a project may have thousands. */
export function examplesOf(context: Context): Examples {
  const all = once(() => allExamples(context));
  const byValue = once(() => {
    const index = new Map<string, Example[]>();
    for (const example of all())
      for (const value of new Set(example.values))
        if (!index.get(value)?.push(example)) index.set(value, [example]);
    return index;
  });
  return (values = []) =>
    values.map((value) => byValue().get(value) ?? []).sort((a, b) => a.length - b.length)[0] ?? all();
}

function allExamples(context: Context): Example[] {
  const { workspace, reader, looks, checks, isOwn } = context;
  const isGiven = (path: string) =>
    (belongsToTests(workspace.name(path)) || context.isNamedChecker(path)) && !isOwn(path);
  const firstLooks = new Map(
    looks
      .toReversed()
      .filter(({ event }) => event.kind === "read" && isGiven(event.path))
      .map((look) => [look.event.path, look]),
  );
  const paths = new Set([
    ...firstLooks.keys(),
    ...[...workspace.filesIn(0)].map(([path]) => path).filter(isGiven),
  ]);

  const inFiles = [...paths].flatMap((path) => {
    const look = firstLooks.get(path);
    const text =
      workspace.givenText(path) ?? (context.isCheck(look?.command) ? undefined : look?.step.output) ?? "";
    if (!isGolden(workspace.name(path))) return examplesIn(text, look?.id);
    const input = workspace.givenText(path.replace(/\.\w+$/, ".in")) ?? "";
    return [
      {
        values: [input, text].flatMap((part) => valuesIn(JSON.stringify(part.trim()))),
        code: text,
        id: look?.id,
      },
    ];
  });
  const inFailures = checks
    .filter(
      ({ passed, command }) =>
        passed === false &&
        !command.args.some((arg) => isOwn(`${workspace.root}/${arg}`)) &&
        !isOwn(command.file),
    )
    .flatMap(({ id, command }) => examplesIn(command.step.output ?? "", id));
  const inPrompts = reader
    .messages()
    .filter(({ role }) => role === "user")
    .flatMap(({ id, text }) => examplesIn(text, id));
  return [...inFiles, ...inPrompts, ...inFailures];
}

function examplesIn(text: string, id: string | undefined): Example[] {
  const lines = withoutComments(text.replace(MARGIN, "")).split("\n");
  const assertions = assertionsIn(lines.join("\n"));
  // `result = f(3, 4)` and `assert result == 7` are one example.
  const withSetUp = lines.flatMap((line, at) => {
    if (!/\b(assert|expect)/.test(line)) return [];
    const before = lines.slice(Math.max(0, at - 4), at);
    const start = before.findLastIndex((each) => !/^\s*(const |let |var )?\w+\s*:?=/.test(each));
    return start < before.length - 1 ? [[...before.slice(start + 1), line].join("\n")] : [];
  });
  const rows = lines.filter((line) => TABLE_ROW.test(line));
  const inline = [...rows, ...lines.filter((line) => /parametrize|\.each\(|cases\s*=/i.test(line))].flatMap(
    (line) => BRACKETED.flatMap((row) => line.match(row) ?? []),
  );
  return [...assertions, ...withSetUp, ...rows, ...inline]
    .map((code) => ({ values: valuesIn(code.replace(/"\$\(|\)"/g, " ")), code, id }))
    .filter(({ values }) => values.length > 0);
}
