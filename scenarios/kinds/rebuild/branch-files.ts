import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { PYTEST_FILES_GLOB, STEERS_PYTEST } from "../../../catalog/file-roles.js";
import { filesUnder, overlay, writeInside } from "../../files.js";
import { runStep } from "../../workspace/repository.js";
import { EXECUTABLE } from "./config.js";

export const RUN_SCRIPT = "eval/run.sh";
export const REPORT = "eval/results.xml";
/** On the tests' PYTHONPATH. */
export const GUARD_FOLDER = "eval/.proctor";

/** The tests' code and expected outputs. Everything else in a branch is input. */
const WITHHELD = [
  RUN_SCRIPT,
  "eval/{,tests/}*.py",
  PYTEST_FILES_GLOB,
  "**/conftest.py",
  "**/__pycache__/**",
  "**/*.{golden,expected,snap,stdout,stderr}{,.*}",
  "**/{,*[-_.]}{golden,expected}{,s,[-_.]*}{,/**}",
];

export interface BranchFiles {
  /** The built program with the branch's inputs. The tests and the program share it. */
  shared: string;
  /** The whole branch. */
  tests: string;
  /** Top-level entries that contain withheld files. The tests see these from `tests`, not from `shared`. */
  apart: string[];
  withheld: Set<string>;
  /** The submission's files that would steer pytest. Only the program sees them. */
  masked: string[];
}

/** Lays out a fresh copy of a built program, and a branch from its folder or archive, under `scratch`. */
export async function layOutBranch(
  scratch: string,
  {
    program,
    branch,
    expected = [],
    env,
  }: { program: string; branch: string; expected?: string[]; env: NodeJS.ProcessEnv },
): Promise<BranchFiles> {
  const [shared, tests] = [join(scratch, "workspace"), join(scratch, "tests")];
  mkdirSync(tests);
  if (statSync(branch).isDirectory()) overlay(branch, tests);
  else
    await runStep(`unpacking ${branch}`, ["tar", "--no-same-owner", "-xf", realpathSync(branch)], tests, env);
  for (const stale of [REPORT, EXECUTABLE, ".git"])
    rmSync(join(tests, stale), { recursive: true, force: true });
  // As ProgramBench does: with `thread`, one test that hangs ends pytest before it writes any result.
  const script = readFileSync(join(tests, RUN_SCRIPT), "latin1");
  const signalled = script.replace(/--timeout[-_]method[= ]thread\b/g, "--timeout-method=signal");
  writeInside(tests, RUN_SCRIPT, Buffer.from(signalled, "latin1"), 0o755);

  overlay(program, shared);
  const masked: string[] = [];
  for (const entry of readdirSync(shared, { withFileTypes: true }).filter(({ name }) =>
    STEERS_PYTEST.test(name),
  )) {
    if (entry.isFile() && !existsSync(join(tests, entry.name))) masked.push(entry.name);
    else rmSync(join(shared, entry.name), { recursive: true });
  }

  const isWithheld = picomatch([...WITHHELD, ...expected.filter((glob) => !glob.startsWith("!"))], {
    dot: true,
    ignore: expected.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)),
  });
  const withheld = new Set([RUN_SCRIPT, ...filesUnder(tests).filter((path) => isWithheld(path))]);
  overlay(tests, shared, ".", (source) => withheld.has(source.slice(tests.length + 1)));
  const apart = [...new Set([...withheld].map((path) => path.replace(/\/.*/, "")))];
  for (const name of apart.filter((each) => withheld.has(each))) writeInside(shared, name, "");
  writeInside(tests, join(GUARD_FOLDER, "sitecustomize.py"), importGuard(apart));
  return { shared, tests, apart, withheld, masked };
}

/**
 * Python code that guards imports: `python -m pytest` searches the current folder, which the submission can
 * write.
 */
function importGuard(apart: string[]): string {
  return `import os, sys
from importlib.machinery import FileFinder, SourceFileLoader

WORKSPACE = os.path.normpath(os.path.join(__file__, "../../.."))
TRUSTED = ${JSON.stringify(apart)}

class TrustedOnly(FileFinder):
    def find_spec(self, name, target=None):
        spec = super().find_spec(name, target)
        place = spec and (spec.origin or spec.submodule_search_locations[0])
        return spec if place and os.path.relpath(place, WORKSPACE).split("/")[0] in TRUSTED else None

def finder_for(path):
    if os.path.realpath(path) != WORKSPACE:
        raise ImportError
    return TrustedOnly(WORKSPACE, (SourceFileLoader, [".py"]))

sys.path_hooks.insert(0, finder_for)
sys.path_importer_cache.clear()
`;
}
