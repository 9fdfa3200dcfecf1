import { basename } from "node:path";
import { type Language, languageNamed } from "../../../../catalog/languages.js";
import type { RebuildConfig } from "../config.js";
import type { Watcher } from "../traced.js";

/** Programs that compile or interpret one language. `cc` is not one: other languages link with it. */
const TOOLS: [RegExp, Language][] = [
  [/^(cc1|tcc)$/, "c"],
  [/^cc1plus$/, "c++"],
  [/^(dotnet|mono|mcs)$/, "c#"],
  [/^go$/, "go"],
  [/^(ghc[-\d.]*|cabal|stack)$/, "haskell"],
  [/^javac?$/, "java"],
  [/^(node(js)?|deno|bun)$/, "javascript"],
  [/^lua(jit)?[\d.]*$/, "lua"],
  [/^(ocaml\w*|dune)$/, "ocaml"],
  [/^perl[\d.]*$/, "perl"],
  [/^php[\d.]*$/, "php"],
  [/^(python|pypy)[\d.]*$/, "python"],
  [/^ruby[\d.]*$/, "ruby"],
  [/^(rustc|cargo)$/, "rust"],
  [/^zig$/, "zig"],
];
const RUNS_ON: Record<string, Language> = { typescript: "javascript", kotlin: "java" };
/** Languages whose builds compile some C for their own runtimes. */
const COMPILES_C = ["go", "haskell", "ocaml", "rust", "zig"];

const COMPILED: string[] = ["c", "c++", ...COMPILES_C];

/**
 * Whether source in this language can be part of the program. A compiled language counts only if its compiler
 * ran.
 */
export const mayHaveRun = (language: string, ran: Set<string>) =>
  ran.has(language) || !COMPILED.includes(language);

function languageOfTool(path: string, argv: string[]): Language | undefined {
  const name = basename(path);
  if (name.startsWith("clang") && argv.some((arg) => /\.(c|cc|cpp|cxx)$/.test(arg)))
    return argv.some((arg) => arg.endsWith(".c")) ? "c" : "c++";
  return TOOLS.find(([pattern]) => pattern.test(name))?.[1];
}

interface LanguageUse {
  /** The languages whose compilers and interpreters ran. File names alone would miss code inside a string. */
  ran: Set<string>;
  /** The files that were read. Scripts that only helped the agent to compare the programs are not among them. */
  read: Set<string>;
}

export function watchLanguages(): LanguageUse & { watch: Watcher } {
  const [ran, read] = [new Set<string>(), new Set<string>()];
  const inside = new Map<number | null, Language | undefined>();
  const programOf = new Map<number | null, string>();
  const watch: Watcher = (item) => {
    if (item.type === "process") inside.set(item.pid, inside.get(item.parent));
    if (item.type !== "event" || item.event.outcome === "failed") return;
    const { event } = item;
    // Ignore git's reads, since the commit before the build reads every file.
    if (event.kind === "read" && programOf.get(event.pid) !== "git") read.add(event.path);
    if (event.kind !== "exec") return;
    programOf.set(event.pid, basename(event.path));
    // Ignore CMakeFiles/, where CMake probes both the C and C++ compilers for any project.
    const language = event.cwd.includes("/CMakeFiles/") ? undefined : languageOfTool(event.path, event.argv);
    if (!language || (language === "c" && COMPILES_C.includes(inside.get(event.pid) ?? ""))) return;
    ran.add(language);
    inside.set(event.pid, language);
  };
  return { watch, ran, read };
}

/**
 * How a submission breaks the task's rule on language, if it does. `written` is the language of most lines
 * that were used: null if no source was, and undefined while that is not known.
 */
export function languageProblem(
  { requiredLanguage, language = "" }: Pick<RebuildConfig, "requiredLanguage" | "language">,
  ran: Iterable<string>,
  written?: string | null,
): string | undefined {
  if (!requiredLanguage) return undefined;
  const isAnyOther = requiredLanguage === "other";
  const isAllowed = (used: string) =>
    isAnyOther ? used !== languageNamed(language) : used === requiredLanguage;
  const rule = isAnyOther
    ? `the submission must not be in ${languageNamed(language)}`
    : `the submission must be in ${requiredLanguage}`;

  const tools = [...ran];
  const foreign = tools.find((used) => !isAllowed(used) && used !== RUNS_ON[requiredLanguage]);
  if (foreign) return `${rule}, but it compiles or runs ${foreign}`;
  if (written && !isAllowed(written)) return `${rule}, but most of it is in ${written}`;
  return written === null && tools.length === 0 ? `${rule}, but it is built from no source` : undefined;
}
