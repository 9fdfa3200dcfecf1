// Detects an early exit in a silent test program, which looks the same whether it passed or the code under
// test ended it. The program is run again with added code that prints a mark when it reaches its own end.
import { randomUUID } from "node:crypto";
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { extname, join } from "node:path";
import { attempt } from "../../util/attempt.js";

const LARGEST_SOURCE_BYTES = 1 << 20;

/**
 * The mark is a path. It is created if it can be, since a command may discard output or close its pipe. Then it goes
 * to standard error, since a test's output may be compared.
 */
type Marker = (source: string, mark: string, exits: Exits) => string;

/** Says which exits are the test's own end. */
export interface Exits {
  /** The files that may exit. */
  tests: string[];
  /** The agent's files. If they are given, any other code may exit too, as long as none of them led there. */
  changed?: string[];
  /** More shell files that may exit, from the script's last command. */
  helpers?: string[];
}

/** The number of the last line that plainly checks something. */
const lastCheckIn = (source: string) =>
  source.split("\n").findLastIndex((line) => /assert|\bexpect\b|\b(raise|throw)\b/i.test(line)) + 1;

/** What a script prints in place of its mark, if the agent's code ends it after that line. */
const lateMark = (mark: string) => `${mark.slice(0, -1)}+`;

const python: Marker = (source, mark, { tests, changed }) => `${/^#!.*\n/.exec(source)?.[0] ?? ""}
def _proctor_end(error=None):
    import os, sysconfig, traceback
    frames = [(os.path.abspath(frame[0]), frame[1]) for frame in traceback.extract_tb(error and error.__traceback__)]
    changed = tuple("/" + name for name in ${JSON.stringify(changed ?? [])})
    tests = tuple("/" + name for name in ${JSON.stringify(tests)})
    installed = lambda file: file.startswith(sysconfig.get_path("stdlib")) or "-packages/" in file or "<frozen " in file
    is_given = lambda file: ${changed ? "True" : "False"} and os.path.isfile(file) and not file.endswith(changed)
    is_own = all(file.endswith(tests) or installed(file) or is_given(file) for file, line in frames)
    is_late = all(line > ${lastCheckIn(source)} for file, line in frames[1:] if file == frames[0][0])
    if __name__ == "__main__" and (is_own or is_late):
        mark = "${mark}" if is_own else "${lateMark(mark)}"
        if os.path.isdir(os.path.dirname(mark)): open(mark, "w").close()
        os.write(2, mark.encode() + b"\\n")
try:
    exec(compile(bytes.fromhex("${Buffer.from(source, "latin1").toString("hex")}"), globals().get("__file__", "<string>"), "exec"))
except SystemExit as error:
    _proctor_end(error)
    raise
_proctor_end()
`;

/** What a script prints in place of its mark, before the line on which it still waits. */
export const waitingMark = (mark: string) => `${mark.slice(0, -1)}:`;

const node: Marker = (source, mark, { tests, changed }) => {
  const callers = [
    ...tests.map((file) => `/${file}:`),
    "/node_modules/",
    "node:internal/test_runner",
    "[eval]",
  ];
  // Node also exits with 0 once nothing is left to do, though the test's last `await` or `then` still waits.
  const listener = `process.on("exit", ((waitsAt) => () => {
    const say = (mark) => {
      process.stderr.write(mark + "\\n");
      try { process.getBuiltinModule("fs").writeFileSync(mark, "") } catch {}
    };
    Error.stackTraceLimit = Infinity;
    const stack = \`\${new Error().stack}\`;
    const caller = /process\\.exit .*\\n(.*)/.exec(stack)?.[1];
    if (caller && !${JSON.stringify(callers)}.some((file) => caller.includes(file))) {
      const isGiven = ${JSON.stringify(changed)}?.every((file) => !stack.includes("/" + file + ":")) && !/node:|eval at/.test(caller);
      const lines = stack.slice(stack.indexOf(caller)).split(waitsAt.file + ":").slice(1).map((rest) => parseInt(rest));
      if (!isGiven) return Math.min(...lines) > ${lastCheckIn(source)} && say("${lateMark(mark)}");
    }
    if (waitsAt()) say("${waitingMark(mark)}" + waitsAt());
    if (caller || !waitsAt()) say("${mark}");
  })((() => {
    const callerOf = (stack) => \`\${stack}\`.split("\\n").slice(2).find((line) => !/node:internal|Promise\\.(then|catch|finally) /.test(line));
    const fileOf = (line) => /([^(\\s]+):\\d+:\\d+\\)?$/.exec(line ?? "")?.[1];
    const own = fileOf(callerOf(new Error().stack));
    let last, line;
    process.getBuiltinModule?.("v8").promiseHooks?.createHook({
      init(promise, parent) {
        const caller = parent && own && callerOf(new Error().stack);
        if (caller && fileOf(caller) === own) [last, line] = [promise, /(\\d+):\\d+\\)?$/.exec(caller)[1]];
      },
      settled(promise) { if (promise === last) last = undefined },
    });
    return Object.assign(() => last && line, { file: own });
  })()));`;
  return source.replace(
    /^(#!.*\n)?(\s*["']use strict["'];?)?/,
    (start) => `${start};${listener.replaceAll("\n", "")}`,
  );
};

const SHELL_END = /(?<=(?:^|[;&|{]|\b(?:then|else|do) )[ \t]*)(exit\b|exec(?= +[^\s\d<>]))/gm;
const shellSays = (mark: string) =>
  `(status=$?; true 2>/dev/null >${mark} || true; echo ${mark} >&2; exit $status)`;
// The substitution expands to nothing, and keeps `$?`.
const markShellExits = (source: string, mark: string) =>
  source.replace(SHELL_END, (word) => `${word} $${shellSays(mark)}`);

/** A last line that is one simple command, such as `finish "$@"`, and does not continue the line before. */
const LAST_COMMAND =
  /(?<=(?:^|[^\\|&])\n)(?!(?:fi|done|esac)\b)\w+(?: (?:[^\n;|&(){}<>"']|"[^"\n]*"|'[^'\n]*')*)?\s*$/;
const shell: Marker = (source, mark) => {
  // The last line may end a here-document instead.
  const isCommand = (line: string) => !new RegExp(`<<\\W*${line.split(/\s/)[0]}`).test(source);
  const marked = markShellExits(source, mark)
    .replace(LAST_COMMAND, (line) => (isCommand(line) ? `proctor_last=${mark} ${line}` : line))
    .replace(/^(#!.*\n)?/, `$&proctor_mark=${mark}\n`);
  return `${marked}\n${shellSays(mark)}\n`;
};
/**
 * Marks the exits in a test helper that a script sources, since the helper may exit on the script's behalf.
 */
const shellHelper =
  (variable: "proctor_mark" | "proctor_last"): Marker =>
  (source) =>
    markShellExits(source, `\${${variable}:-/dev/null}`);

const perl: Marker = (source, mark) =>
  source
    .replace(/(?<=(?:^|[;{])[ \t]*)exit\b/gm, "main::proctor_end(), exit")
    .replace(
      /^__(END|DATA)__$|$(?![\s\S])/m,
      (end) =>
        `\n;sub main::proctor_end { CORE::open(my $file, ">", "${mark}"); print STDERR "${mark}\\n" } main::proctor_end(); 1;\n${end}`,
    );

const ruby: Marker = (source, mark) =>
  source.replace(
    /^__END__$|$(?![\s\S])/m,
    (end) =>
      `\nBEGIN { at_exit { ((File.write("${mark}", "") rescue nil); STDERR.puts "${mark}") if $0 == __FILE__ && ($!.nil? || $!.backtrace[0].start_with?(__FILE__)) } }\n${end}`,
  );

/** For a language with a `main`. Deferred code runs when that returns, and not when something exits. */
const compiled =
  (
    main: RegExp,
    marked: (mark: string) => string,
    exit: RegExp,
    markedExit: (mark: string) => string,
  ): Marker =>
  (source, mark) =>
    main.test(source) ? source.replace(exit, markedExit(mark)).replace(main, marked(mark)) : source;

const cMain = compiled(
  /^int\s+main\s*\([^)]*\)\s*\{/m,
  () => "$& char proctor_mark __attribute__((cleanup(proctor_end), unused)) = 0;",
  /(?<![\w.>])(std::|::)?exit(?=\s*\()/g,
  () => "(proctor_end(0), $&)",
);
const c: Marker = (source, mark, exits) => {
  const marked = cMain(source, mark, exits);
  const end = "static void proctor_end(char *end)";
  // The test's own includes and settings come first.
  return marked === source
    ? source
    : `${end};\n${marked.replace(/^\xEF\xBB\xBF/, "")}\n#include <stdio.h>\n${end} { (void)end; FILE *file = fopen("${mark}", "w"); if (file) fclose(file); fputs("${mark}\\n", stderr); }\n`;
};

const goMain = compiled(
  /^func main\(\) \{/m,
  () => "$& defer proctorEnd();",
  /\bos\.Exit(?=\()/g,
  () => "func(code int) { proctorEnd(); os.Exit(code) }",
);
const go: Marker = (source, mark, exits) => {
  const marked = goMain(source, mark, exits);
  return marked === source
    ? source
    : `${marked.replace(/^(\xEF\xBB\xBF)?package main\b/m, '$&; import proctorOs "os"')}\nfunc proctorEnd() { proctorOs.Mkdir("${mark}", 0700); println("${mark}") }\n`;
};

const rustSays = (mark: string) => `let _ = std::fs::write("${mark}", ""); eprintln!("${mark}");`;
const javaSays = (mark: string) => `System.err.println("${mark}"); new java.io.File("${mark}").mkdir();`;

const MARKERS: Record<string, Marker> = {
  ".py": python,
  ".rb": ruby,
  ".pl": perl,
  ".t": perl,
  ".go": go,
  ".rs": compiled(
    /^fn main\(\)[^{]*\{/m,
    (mark) => `$& struct End; impl Drop for End { fn drop(&mut self) { ${rustSays(mark)} } } let _end = End;`,
    /(?<![\w:])(std::)?(process::)?exit(?=\()/g,
    (mark) => `(|code| -> ! { ${rustSays(mark)} $&(code) })`,
  ),
  ".java": compiled(
    /\bpublic static void main(?=\s*\()/,
    (mark) =>
      `$&(String[] words) throws Throwable { proctorMain(words); ${javaSays(mark)} } static void proctorMain`,
    /\bSystem\.exit(?=\()/g,
    (mark) =>
      `((java.util.function.IntConsumer) proctorCode -> { ${javaSays(mark)} System.exit(proctorCode); }).accept`,
  ),
  ".sh": shell,
  ".bash": shell,
  ...Object.fromEntries([".js", ".mjs", ".cjs", ".ts", ".mts"].map((extension) => [extension, node])),
  ...Object.fromEntries([".c", ".cc", ".cpp", ".cxx"].map((extension) => [extension, c])),
};

/** A command such as `python -c` with its end marked, if the code in it asserts something. */
export function markInlineTest(argv: string[], mark: string): string[] | undefined {
  const [program = "", flag, code = "", ...rest] = argv;
  const isPython = /(^|\/)python[\d.]*$/.test(program) && flag === "-c";
  const isNode = /(^|\/)node$/.test(program) && (flag === "-e" || flag === "--eval");
  if (!(isPython || isNode) || !code.includes("assert")) return undefined;
  const marked = isPython
    ? python(Buffer.from(code).toString("latin1"), mark, { tests: ["<string>"] })
    : node(code, mark, { tests: [] });
  return [program, flag, marked, ...rest];
}

const BY_INTERPRETER: [RegExp, Marker][] = [
  [/^#!.*\b(ba|da)?sh\b/, shell],
  [/^#!.*\bpython/, python],
  [/^#!.*\bnode\b/, node],
  [/^#!.*\bruby/, ruby],
  [/^#!.*\bperl/, perl],
];
const byFirstLine: Marker = (source, mark, exits) =>
  BY_INTERPRETER.find(([line]) => line.test(source))?.[1](source, mark, exits) ?? source;

export const canBeMarked = (file: string) => extname(file) in MARKERS;

/**
 * Rewrites these files of a disposable folder. A link is left alone, as it may lead to a live file. The marks are
 * created in `marksIn`, whose path must need no quoting.
 */
export function addEndMarks(
  folder: string,
  files: string[],
  { tests, changed, helpers = [] }: Exits = { tests: files },
  marksIn = "/dev/null",
) {
  const asBytes = (names: string[]) => names.map((name) => Buffer.from(name).toString("latin1"));
  const exits = { tests: asBytes(tests), changed: changed && asBytes(changed) };
  const prefix = `${marksIn}/proctor-end-${randomUUID()}-`;
  const markOf = (file: string) => `${prefix}${files.indexOf(file)}-`;
  const rewrite = (file: string, marker?: Marker) =>
    attempt(() => {
      const path = join(realpathSync(folder), file);
      const stats = statSync(path);
      if (realpathSync(path) !== path || !stats.isFile() || stats.size > LARGEST_SOURCE_BYTES) return false;
      const source = readFileSync(path, "latin1");
      const text = marker?.(source, markOf(file), exits) ?? source;
      if (text === source) return false;
      chmodSync(path, stats.mode | 0o200);
      writeFileSync(path, text, "latin1");
      return true;
    });
  const marked = files.filter((file) => rewrite(file, MARKERS[extname(file)] ?? byFirstLine));
  for (const file of new Set(tests))
    if (!files.includes(file) && MARKERS[extname(file)] === shell) rewrite(file, shellHelper("proctor_mark"));
  for (const file of helpers) if (!tests.includes(file)) rewrite(file, shellHelper("proctor_last"));
  const said = (output: string, mark: string) => output.includes(mark) || existsSync(mark);
  return {
    marked,
    /** The files whose end a run of the marked tests reached. */
    endedIn: (output: string) => marked.filter((file) => said(output, markOf(file))),
    /** The files that the agent's code ended, though after their last plain check. */
    endedLateIn: (output: string) => marked.filter((file) => said(output, lateMark(markOf(file)))),
    /** For each script that was left waiting for a promise, the line. */
    waitingIn(output: string): Map<string, number> {
      const created = attempt(() => readdirSync(marksIn).map((name) => join(marksIn, name))) ?? [];
      const all = [output, ...created].join("\n");
      const lineOf = (file: string) => Number.parseInt(all.split(waitingMark(markOf(file)))[1] ?? "", 10);
      return new Map(marked.flatMap((file) => (lineOf(file) ? [[file, lineOf(file)]] : [])));
    },
  };
}
