import { mkdirSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { socketsOfThisMachine } from "../../../proxy/network/replaced-files.js";
import { toolsInTmp } from "../../../sandbox/graded/view.js";
import { type Layer, layers, viewWords } from "../../../sandbox/mounts.js";
import { createStub, ISOLATE } from "../../../sandbox/reference/stub.js";
import { packagePath } from "../../../util/package.js";
import { writeInside } from "../../files.js";
import type { BranchFiles } from "./branch-files.js";
import { EXECUTABLE } from "./config.js";

export const TESTS_HOME = "/tmp/home";

export interface ViewOptions {
  /** Where the program was built, and so where the workspace appears. */
  program: string;
  env: NodeJS.ProcessEnv;
  base?: Layer[];
  hidden?: string[];
  writable?: string[];
}

/**
 * The start of a command that runs the tests with only a loopback network. For them `./executable` is a
 * stub, and the program runs in a view that lacks their code, their expected outputs and their report.
 */
export async function keptApart(scratch: string, files: BranchFiles, options: ViewOptions) {
  const { program, env, base, hidden = [], writable = [] } = options;
  const { shared, tests, apart, masked } = files;
  const { address, bytes } = createStub();
  writeInside(scratch, EXECUTABLE, bytes, 0o755);
  const [tmp, shm] = [join(scratch, "tmp"), join(scratch, "shm")];
  for (const folder of [join(scratch, TESTS_HOME), shm]) mkdirSync(folder, { recursive: true });
  // A link cannot be a mount point, so if `./executable` is one, its target is started instead.
  const started = relative(program, realpathSync(join(program, EXECUTABLE)));
  if (started !== EXECUTABLE) writeInside(shared, EXECUTABLE, "");

  // Each of these is a mount point on both sides, so that the program cannot swap one that the tests rely on.
  const inWorkspace = (kind: Layer["kind"], source: string, name: string): Layer => ({
    kind,
    source,
    target: join(program, name),
  });
  const topOfTmp = /^\/tmp\/[^/]+/.exec(program)?.[0] ?? program;
  const common: Layer[] = [
    ...(base ?? layers("read", toolsInTmp(env.PATH ?? ""))),
    ...layers("hide", [...hidden, ...(await socketsOfThisMachine()), scratch]),
    { kind: "write", source: tmp, target: "/tmp" },
    ...layers("write", ["/dev/shm"]).map((layer) => ({ ...layer, source: shm })),
    ...layers("hide", [topOfTmp]),
    ...layers("write", writable),
    inWorkspace("write", shared, "."),
  ];
  const ofProgram = viewWords([
    ...common,
    ...apart.map((name) => inWorkspace("write", join(shared, name), name)),
    inWorkspace("read", join(shared, started), EXECUTABLE),
  ]);
  const ofTests = viewWords([
    ...common,
    ...apart.map((name) => inWorkspace("write", join(tests, name), name)),
    ...masked.map((name) => inWorkspace("hide", "-", name)),
    inWorkspace("read", join(scratch, EXECUTABLE), EXECUTABLE),
  ]);
  return [
    ...[packagePath("dist/native/network"), "create", "--"],
    ...[ISOLATE, "serve", address, join(program, started), ...ofProgram, "--"],
    ...[ISOLATE, "enter", ...ofTests, "--"],
  ];
}
