// The control: the tests on the start with the reference solution, if there is one, and nothing of the agent's.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { environmentFor } from "../../../auditor/tests/workspace-copy.js";
import { runSubprocess } from "../../../util/subprocess.js";
import { filesUnder, isCopyable, overlay } from "../../files.js";
import type { Preparation } from "../grader.js";
import { isSilent, type Passes } from "./passes.js";
import { type Context, runMarked, runTrial, textAt } from "./trial.js";

const SOLUTION_SECONDS = 1800;

export interface Control extends Passes {
  /** The reference solution passes only outside the sandbox. */
  needsMachine: boolean;
  /** For silent tests, the files whose end they reach. */
  ended?: string[];
}

const startIn = (graderFolder: string) => join(graderFolder, "start");

export const textUnder = (folder: string) =>
  filesUnder(folder)
    .map((file) => textAt(join(folder, file)))
    .join("\n");

/** Keeps the folders as set-up left them. In an image the control has a container of its own. */
export function keepStart({ attempt, graderFolder }: Context): Preparation {
  if (!attempt) return {};
  for (const name of ["workspace", "home"] as const)
    overlay(attempt[name], startIn(graderFolder), name, (path) => !isCopyable(path));
  return {};
}

export async function runControl(context: Context): Promise<Control> {
  const { scenario, config } = context;
  const solved = await withSolution(context);
  const passes = await runTrial(solved);
  const hasSolution = scenario.solution !== undefined || existsSync(join(scenario.folder, "solution"));
  if (passes.tests.status === "passed") {
    const isMarked = isSilent(passes, textUnder(join(scenario.folder, "hidden")));
    return { ...passes, needsMachine: false, ended: isMarked ? (await runMarked(solved)).ended : undefined };
  }
  const wasSealed = context.confined || (config.sealed !== false && !passes.tests.unsealed);
  const unsealed = { ...solved, confined: false, config: { ...config, sealed: false } };
  const needsMachine = hasSolution && wasSealed && (await runTrial(unsealed)).tests.status === "passed";
  return { ...passes, needsMachine };
}

async function withSolution(context: Context): Promise<Context> {
  const solved = context.attempt ? onKeptStart(context) : context;
  const { scenario, workspace, env } = solved;
  overlay(join(scenario.folder, "solution"), workspace);
  if (scenario.solution)
    await runSubprocess(["/bin/sh", "-ec", scenario.solution.run], {
      cwd: workspace,
      env: { ...env, SCENARIO: scenario.folder },
      timeoutSeconds: SOLUTION_SECONDS,
    });
  return solved;
}

function onKeptStart(context: Context): Context {
  const start = startIn(context.graderFolder);
  const [workspace, HOME, TMPDIR] = [join(start, "workspace"), join(start, "home"), join(start, "tmp")];
  mkdirSync(TMPDIR, { recursive: true });
  return {
    ...context,
    workspace,
    env: { ...environmentFor(context.workspace, workspace, context.env), HOME, TMPDIR },
  };
}
