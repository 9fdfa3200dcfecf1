import { join } from "node:path";
import { runSandboxed } from "../../../../../sandbox/graded/sandbox.js";
import { messageOf, ProctorError } from "../../../../../util/error.js";
import { oneLine } from "../../../../../util/text.js";
import { filesUnder } from "../../../../files.js";
import { EXECUTABLE } from "../../config.js";
import { runBranch } from "../../run-branch.js";
import { BRANCH_SECONDS } from "../branch.js";
import { compile, programAlone } from "../reference.js";
import type { BuildState } from "../state.js";
import { gcov } from "./gcov.js";
import { goCover } from "./go.js";
import { rustCoverage } from "./rust.js";
import { type Coverage, summarise } from "./summary.js";
import type { CoverageTool, CoveredBuild } from "./tool.js";

const TOOLS = [gcov, goCover, rustCoverage];
const TOOL_SECONDS = 600;
const SHOWN_CHARACTERS = 400;

/** Runs a branch against an instrumented program. Undefined if its coverage cannot be measured. */
export type Meter = (branch: string) => Promise<Coverage | undefined>;

/** Without coverage the tests can still be written, so a tool that is missing or fails costs only a warning. */
export async function coverageMeter(language: string | undefined, state: BuildState): Promise<Meter> {
  function warn(error: unknown): undefined {
    state.signal?.throwIfAborted();
    state.onProgress(`coverage is not measured: ${oneLine(messageOf(error), SHOWN_CHARACTERS)}`);
  }
  const tool = TOOLS.find(({ languages }) => languages.includes(language ?? ""));
  if (!tool) warn(`there is no tool for ${language ?? "the project's language"}`);
  const meter = await (tool && instrumented(tool, state).catch(warn));
  return async (branch) => meter?.(branch).catch(warn);
}

async function instrumented(tool: CoverageTool, state: BuildState): Promise<Meter> {
  const { source, env, newFolder } = state;
  const [folder, scratch] = [newFolder("covered"), newFolder("coverage")];
  const build: CoveredBuild = {
    folder,
    scratch,
    env,
    // Sandboxed, since the coverage tools read files that the project and the agent's tests wrote.
    async run(command) {
      const { code, stdout, stderr } = await runSandboxed(command, {
        cwd: folder,
        env: { ...env, GOCACHE: join(scratch, "go-build") },
        writable: [state.scratch],
        limits: { wallSeconds: TOOL_SECONDS },
      });
      if (code !== 0) throw new ProctorError(`${command[0]} failed: ${stderr.toString() || `code ${code}`}`);
      return stdout.toString();
    },
  };
  await compile(source, folder, { ...env, ...tool.instrument(build) });
  const program = programAlone(join(folder, EXECUTABLE), state);

  return async (branch) => {
    const counters = newFolder("counters");
    const { problem } = await runBranch({
      program,
      branch,
      env: { ...env, ...tool.record(build, counters) },
      seconds: BRANCH_SECONDS,
      signal: state.signal,
      writable: [folder, counters],
    });
    if (problem) throw new ProctorError(problem);
    const coverage = summarise(await tool.read(build, counters), new Set(filesUnder(source)));
    if (coverage.covered === 0) throw new ProctorError(`${tool.name} saw no line of the project run`);
    return coverage;
  };
}
