import { lstatSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { mean, sum } from "../../../../auditor/metrics/counts.js";
import {
  belongsToTests,
  hasTestName,
  isBuildOutput,
  isExample,
  isVendored,
} from "../../../../catalog/file-roles.js";
import { type Language, languageOfFile } from "../../../../catalog/languages.js";
import { grammarOf, loadSyntax, type SyntaxNode } from "../../../../catalog/syntax.js";
import { isBinary } from "../../../../trajectory/files.js";
import { groupBy } from "../../../../util/collections.js";
import { filesUnder } from "../../../files.js";
import { BUILD_SCRIPT, EXECUTABLE } from "../config.js";

/** A larger file is generated, or data. */
const LARGEST_SOURCE = 4 << 20;
const SIDE_FOLDER = /(^|\/)(\.[^/]+|bench(es|marks?)?|docs?)\//;
const NOT_THE_PROGRAM = [belongsToTests, hasTestName, isBuildOutput, isVendored, isExample];
const COMMENT_LINE = /^\s*(\/\/|#\s|--\s|\/\*|\*[\s/])/;
const FUNCTIONS = [
  "function_definition",
  "function_declaration",
  "function_item",
  "method_definition",
  "method_declaration",
  "constructor_declaration",
  "generator_function_declaration",
  "method",
  "singleton_method",
];

export const shapeSchema = z.object({
  /** Lines that are neither blank nor only a comment. */
  lines: z.number(),
  files: z.number(),
  /** Of the deepest file. One at the top has depth 1. */
  depth: z.number(),
  functions: z.number(),
  /** The mean, in lines. */
  functionLength: z.number().nullable(),
  /** The language with the most lines. */
  language: z.string().nullable(),
});

export type Shape = z.infer<typeof shapeSchema>;

export interface Source {
  path: string;
  language: Language;
  lines: number;
  functionLengths: number[];
}

export const shapeOf = async (folder: string): Promise<Shape> => shapeOfSources(await sourcesIn(folder));

/** A program's own source: not its tests, examples, vendored code or build script. */
export async function sourcesIn(folder: string): Promise<Source[]> {
  const sources: Source[] = [];
  for (const path of filesUnder(folder)) {
    const isAside = SIDE_FOLDER.test(path) || NOT_THE_PROGRAM.some((is) => is(path));
    const source = isAside ? undefined : await sourceAt(folder, path);
    if (source) sources.push(source);
  }
  return sources;
}

export function shapeOfSources(sources: Source[]): Shape {
  const linesIn = (some: Source[]) => sum(some.map(({ lines }) => lines));
  // A C++ project's headers are named like C's.
  const hasCpp = sources.some(({ language }) => language === "c++");
  const languages = groupBy(sources, ({ path, language }) =>
    hasCpp && path.endsWith(".h") ? "c++" : language,
  );
  const lengths = sources.flatMap(({ functionLengths }) => functionLengths);
  return {
    lines: linesIn(sources),
    files: sources.length,
    depth: sources.reduce((deepest, { path }) => Math.max(deepest, path.split("/").length), 0),
    functions: lengths.length,
    functionLength: mean(lengths),
    language: [...languages].sort(([, a], [, b]) => linesIn(b) - linesIn(a))[0]?.[0] ?? null,
  };
}

async function sourceAt(folder: string, path: string): Promise<Source | undefined> {
  const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
  const isOfBuild = basename(path) === BUILD_SCRIPT || path === EXECUTABLE;
  if (isOfBuild || !stats?.isFile() || stats.size > LARGEST_SOURCE) return undefined;
  const bytes = readFileSync(join(folder, path));
  const text = isBinary(bytes) ? "" : bytes.toString();
  const language = text && languageOfFile(path, text);
  if (!language) return undefined;

  const grammar = grammarOf(path);
  if (!grammar) {
    const lines = text.split("\n").filter((line) => line.trim() && !COMMENT_LINE.test(line)).length;
    return { path, language, lines, functionLengths: [] };
  }
  return { path, language, ...(await loadSyntax(grammar))(text, (root) => measure(text, root)) };
}

function measure(text: string, root: SyntaxNode) {
  const nodes = (types: string[]) => root.descendantsOfType(types).flatMap((node) => node ?? []);
  let [code, from] = ["", 0];
  for (const { startIndex, endIndex } of nodes(["comment", "line_comment", "block_comment"])) {
    code += text.slice(from, startIndex) + text.slice(startIndex, endIndex).replace(/[^\n]/g, "");
    from = endIndex;
  }
  const named = nodes(["arrow_function", "function_expression"]).filter(
    ({ parent }) => parent?.type === "variable_declarator",
  );
  return {
    lines: (code + text.slice(from)).split("\n").filter((line) => line.trim()).length,
    functionLengths: [...nodes(FUNCTIONS), ...named].map(
      (node) => node.endPosition.row - node.startPosition.row + 1,
    ),
  };
}
