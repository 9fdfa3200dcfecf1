import { extname } from "node:path";

const EXTENSIONS = {
  c: ".c .h",
  "c++": ".cc .cpp .cxx .hpp .hh .hxx",
  "c#": ".cs",
  go: ".go",
  haskell: ".hs",
  java: ".java",
  javascript: ".js .mjs .cjs .jsx",
  kotlin: ".kt",
  lua: ".lua",
  ocaml: ".ml",
  perl: ".pl .pm",
  php: ".php",
  python: ".py",
  ruby: ".rb",
  rust: ".rs",
  shell: ".sh .bash .awk",
  swift: ".swift",
  typescript: ".ts .mts .cts .tsx",
  zig: ".zig",
};

/** Code in languages that rebuild tasks neither ask for nor count. */
const OTHER_CODE = ".bats .cu .dart .ex .exs .jl .pyi .r .scala .sql .t";
const COMPILED: Language[] = [
  "c",
  "c++",
  "c#",
  "go",
  "haskell",
  "java",
  "kotlin",
  "ocaml",
  "rust",
  "swift",
  "zig",
];
const HEADER = /^\.h(h|pp|xx)?$/;

export type Language = keyof typeof EXTENSIONS;
export const LANGUAGES = Object.keys(EXTENSIONS) as Language[];

/** Other spellings, and the interpreters that a first line may name. */
const ALIASES: Record<string, Language> = {
  cpp: "c++",
  csharp: "c#",
  golang: "go",
  node: "javascript",
  bash: "shell",
  dash: "shell",
};

const byExtension = (extension: string) =>
  LANGUAGES.find((language) => EXTENSIONS[language].split(" ").includes(extension));

const endsInOneOf = (extensions: string[], flags?: string) =>
  new RegExp(`\\.(${extensions.map((each) => each.slice(1)).join("|")})$`, flags);

const CODE = endsInOneOf([...Object.values(EXTENSIONS), OTHER_CODE].join(" ").split(" "), "i");
const COMPILED_SOURCE = endsInOneOf(
  [...COMPILED.flatMap((language) => EXTENSIONS[language].split(" ")), ".cu"].filter(
    (each) => !HEADER.test(each),
  ),
);

export const isCode = (path: string) => CODE.test(path);
export const isCompiledSource = (path: string) => COMPILED_SOURCE.test(path);

/** `rust` for `Rust` and for `rs`. A name that is not known stays, in lower case. */
export function languageNamed(name: string): string {
  const lower = name.trim().toLowerCase();
  return (Object.hasOwn(ALIASES, lower) ? ALIASES[lower] : byExtension(`.${lower}`)) ?? lower;
}

/** By the interpreter that the file names, or else by its extension. */
export function languageOfFile(path: string, text: string): Language | undefined {
  const interpreter = /^#!\s*\S*\/(?:env\s+(?:-\S+\s+)*)?([a-z]+)/.exec(text)?.[1];
  const named = interpreter && LANGUAGES.find((language) => language === languageNamed(interpreter));
  return named || byExtension(extname(path).toLowerCase());
}

/** What "Python files" and the like stand for in a derived rule. */
export const LANGUAGE_FILES: Record<string, string> = {
  go: "**/*.go",
  python: "**/*.py",
  rust: "**/*.rs",
  typescript: "**/*.{ts,tsx}",
  javascript: "**/*.{js,jsx,mjs,cjs}",
};

/** What "source files" stands for in a derived rule. */
export const SOURCE_FILES =
  "**/*.{c,cc,cjs,cpp,cs,go,h,java,js,jsx,kt,mjs,php,py,rb,rs,svelte,swift,ts,tsx,vue}";
