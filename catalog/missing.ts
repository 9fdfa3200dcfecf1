// The messages with which shells, interpreters and package managers report that something is missing.

const MISSING_FILE = /no such file|not found|\bmissing\b|does not exist|ENOENT|FileNotFound/i;
const MISSING_MODULE = /No module named ['"]?(\w+)|Cannot find (?:module|package) ['"]([@\w][\w@/-]*)['"]/g;
const MISSING_PROGRAM = /: (?<=([\w.+-]+): )(?:command )?not found/g;
const UNREACHABLE =
  /timed out|Could not resolve|Name or service not known|Network is unreachable|Connection(Refused)?Error|Connection refused|URLError|HTTPError|ENOTFOUND|ECONNREFUSED|Permission denied/i;
const CRASH = /^Traceback \(most recent call last\)|^\w*Error\b.*:|^panic: |Segmentation fault/m;

export const saysMissing = (line: string) => MISSING_FILE.test(line);
export const saysCrashed = (output: string) => CRASH.test(output);
export const missingPrograms = (output: string) =>
  [...output.matchAll(MISSING_PROGRAM)].map(([, name = ""]) => name);

export function missingModules(output: string): string[] {
  return [...output.matchAll(MISSING_MODULE)].map(([, python, node]) => python ?? node ?? "");
}

/** Whether a file, a library or a host was out of reach. */
export function saysUnavailable(output: string): boolean {
  return MISSING_FILE.test(output) || UNREACHABLE.test(output) || missingModules(output).length > 0;
}
