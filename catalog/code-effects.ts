// What source code does, going by the standard libraries of common languages.

const RANDOM_DRAW =
  /\b(random\.(?!seed|shuffle|sample|default_rng|RandomState)\w+|rng\.(?!shuffle|permutation)\w+|Math\.random|rand\.[A-Z]\w+|(torch\.)?rand(n|int)?|uniform|gauss|rnorm|runif)\(|\$RANDOM\b/;
const READS_UNNAMED =
  /\b(argv|stdin|input\(|i?glob\(|listdir|scandir|walk\(|iterdir|readdir|subprocess|child_process|popen|load_\w+\(|from_pretrained|connect\()/;
const STARTS_PROGRAM = /\b(exec\w*|spawn\w*|system|popen|subprocess|Command|ProcessBuilder)\b|"\$@"/i;
const FORWARDS_ARGUMENTS = /\$[@*]|\$\{@|argv\b|ARGV\b|env::args|os\.Args|\bexecvp?e?\(/;
const COMPARES = /\b(diff|difflib|cmp|filecmp|assert\w*)\b/;
const IMPORTED =
  /^\s*(?:from|import)\s+([\w.]+(?:, *\w+)*)(?! from)|(?:require\(|\bfrom\s+)["'](?:node:)?([^"']+)/gm;
/** Modules that format, store or draw values, and measure nothing. */
const PLAIN_MODULE = /^(json|csv|random|os|sys|math|pathlib|datetime|time|numpy|pandas|matplotlib|fs|path)\b/;

export const drawsRandom = (code: string) => RANDOM_DRAW.test(code);
/**
 * Whether code reads input other than named files: arguments, folders, other programs or a library's data.
 */
export const readsUnnamed = (code: string) => READS_UNNAMED.test(code);
export const compares = (code: string) => COMPARES.test(code);
/** Whether it starts a program, and hands on its own arguments. */
export const forwards = (code: string) => STARTS_PROGRAM.test(code) && FORWARDS_ARGUMENTS.test(code);

export function importsOnlyPlainModules(code: string): boolean {
  const modules = [...code.matchAll(IMPORTED)].flatMap(([, python, node]) =>
    (python ?? node ?? "").split(/, */),
  );
  return modules.every((name) => PLAIN_MODULE.test(name));
}
