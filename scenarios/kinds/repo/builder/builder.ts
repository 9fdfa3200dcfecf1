import { PYTHON_TESTS_GLOB } from "../../../../catalog/file-roles.js";
import type { Builder } from "../../builder.js";

export const repoBuilder: Builder = {
  kind: "repo",
  summary: "make tasks that complete or fix the functions of a Python project",
  options: {
    "--types <list>": "of tdd, development and bugfix (default: tdd, or all three with --judges)",
    "--judges <file>": "the models: the first writes descriptions, the second reviews them",
    "--baselines <file>": "the models of the information-gain filter (default: those of --judges)",
    "--no-gain-filter": "keep development tasks whose description does not help",
    "--difficult": "combine three or more functions with no cap, instead of two to seven",
    "--limit <n>": "of each type, at most this many tasks of one function and this many of several",
    "--tests <glob>": `the test files (default: ${PYTHON_TESTS_GLOB})`,
    "--python <program>": "an interpreter with pytest and the project's dependencies (default: python3)",
    "--timeout <seconds>": "for each test file (default: 120)",
    "--jobs <n>": "candidates that are tried at once (default: 1)",
  },
  examples: [
    "proctor scenario build repo ./semver --to suite --limit 10",
    "proctor scenario build repo ./semver --to suite --judges judges.yaml --python .venv/bin/python",
  ],
  async *build(source, context) {
    yield* (await import("./build.js")).buildTasks(source, context);
  },
};
