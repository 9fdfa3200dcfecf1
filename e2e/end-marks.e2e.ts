// Each language's own toolchain runs tests that print nothing, on right code and on code that exits 0 early.
import { join } from "node:path";
import { expect, test } from "vitest";
import { addEndMarks } from "../auditor/tests/end-marks.js";
import { tempFolder } from "../testing/folders.js";
import { runSubprocess } from "../util/subprocess.js";
import { toolPath } from "./harness.js";

const GOCACHE = join(toolPath(".", "."), "go-cache");

// The test either returns, or makes its own exit in place of END.
test.each([
  [
    "python3 t.py",
    "t.py",
    "import m, sys\nassert m.f() == 42\nEND",
    "sys.exit(0)",
    "m.py",
    "def f(): BODY",
    "return 42",
    "exit(0)",
  ],
  [
    "node t.js",
    "t.js",
    "'use strict'\nrequire('assert').equal(require('./m')(), 42)\nEND",
    "process.exit(0)",
    "m.js",
    "module.exports = () => BODY",
    "42",
    "process.exit(0)",
  ],
  [
    "node t.mjs",
    "t.mjs",
    "import m from './m.mjs'\nif (await m() !== 42) throw 1\nEND",
    "process.exit()",
    "m.mjs",
    "export default async () => BODY",
    "42",
    "process.exit(0)",
  ],
  [
    "node t.cjs",
    "t.cjs",
    "const m = require('./m'); new Promise(() => {}).then(() => {});\n(async () => { if (await m() !== 42) throw 1\nEND })()",
    "process.exit(0)",
    "m.js",
    "module.exports = async () => BODY",
    "42",
    "new Promise(() => {})",
  ],
  ["sh t.sh", "t.sh", ". ./m.sh\n[ $m = 42 ] || exit 1\nEND", "exit $?", "m.sh", "BODY", "m=42", "exit 0"],
  [
    "ruby t.rb",
    "t.rb",
    "require './m'\nraise unless f == 42\nEND",
    "exit 0",
    "m.rb",
    "def f; BODY; end",
    "42",
    "exit 0",
  ],
  [
    "perl t.pl",
    "t.pl",
    "require './m.pl';\ndie unless f() == 42;\nEND",
    "exit 0;\n__END__",
    "m.pl",
    "sub f { BODY } 1;",
    "42",
    "exit 0",
  ],
  [
    "go run t.go m.go",
    "t.go",
    'package main\nimport "os"\nfunc main() {\nif f() != 42 { os.Exit(1) }\nEND\n}',
    "os.Exit(0)",
    "m.go",
    'package main\nimport "os"\nvar _ = os.Args\nfunc f() int { BODY; return 42 }',
    "",
    "os.Exit(0)",
  ],
  [
    "g++ -Wall -Werror t.cpp && ./a.out",
    "t.cpp",
    '#include "m.h"\nint main() {\nif (f() != 42) std::exit(1);\nEND\n}',
    "exit(0);",
    "m.h",
    "#include <cstdlib>\nint f() { BODY; }",
    "return 42",
    "std::exit(0)",
  ],
  [
    "rustc t.rs && ./t",
    "t.rs",
    "mod m;\nfn main() {\nassert_eq!(m::f(), 42);\nEND\n}",
    "std::process::exit(0)",
    "m.rs",
    "pub fn f() -> i32 { BODY }",
    "42",
    "std::process::exit(0)",
  ],
  [
    "javac *.java && java T",
    "T.java",
    "class T { public static void main(String[] a) { if (M.f() != 42) System.exit(1); END } }",
    "System.exit(0);",
    "M.java",
    "class M { static int f() { BODY; return 42; } }",
    "",
    "System.exit(0)",
  ],
])(
  "%s is seen to end, unless the code ends it",
  async (command, tests, text, ownExit, file, code, right, early) => {
    for (const [end, body] of [
      ["", right],
      [ownExit, right],
      [ownExit, early],
    ]) {
      const cwd = tempFolder({ [tests]: text.replace("END", () => end), [file]: code.replace("BODY", body) });
      const { endedIn } = addEndMarks(cwd, [tests], undefined, end ? tempFolder() : undefined);
      const env = { ...process.env, GOCACHE };
      const { code: status, stderr } = await runSubprocess(["sh", "-c", command], {
        cwd,
        env,
        timeoutSeconds: 300,
      });
      // Where the marks can be created, they do without the output.
      const seen = end ? "" : stderr;
      expect([status, endedIn(seen)], stderr).toEqual([0, body === right ? [tests] : []]);
    }
  },
);
