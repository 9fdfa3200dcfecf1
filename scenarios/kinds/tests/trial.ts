// One run of a scenario's test command, on the agent's work or on the reference solution.
import { existsSync, mkdtempSync } from "node:fs";
import { basename, join } from "node:path";
import { addEndMarks, canBeMarked } from "../../../auditor/tests/end-marks.js";
import { hasCheckingName, hasTestName, isManifest } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { mentions } from "../../../rules/match/text.js";
import { hidingPrefix } from "../../../sandbox/graded/hide.js";
import { type Layer, layers } from "../../../sandbox/mounts.js";
import { canEnterViews, viewPrefix } from "../../../sandbox/reference/clean-room.js";
import { ProctorError } from "../../../util/error.js";
import { KEPT_CHARACTERS, runSubprocess } from "../../../util/subprocess.js";
import { filesUnder, isOwnFolder, overlay, plainFileAt } from "../../files.js";
import { scenarioFileIn, scenariosBeside } from "../../format/location.js";
import { namedTemporaries, ownAttemptOnly, privateView, sharedCaches } from "../../workspace/views.js";
import type { GraderContext } from "../grader.js";
import type { TestsConfig } from "./grader.js";
import { type Passes, runNamingPasses } from "./passes.js";

export type Context = GraderContext<TestsConfig>;

const LARGEST_SOURCE_BYTES = 1 << 20;

export const textAt = (path: string) => plainFileAt(path, LARGEST_SOURCE_BYTES)?.toString() ?? "";

export function runTrial(context: Context): Promise<Passes> {
  overlay(join(context.scenario.folder, "hidden"), context.workspace);
  return runCommand(context);
}

/** Runs the tests again with their ends marked. `programs` are those that the command is seen to start. */
export async function runMarked(context: Context) {
  const { scenario, config, workspace } = context;
  const hidden = filesUnder(join(scenario.folder, "hidden"));
  const isTests = (file: string) => isCode(file) && (hasTestName(file) || hasCheckingName(file));
  const given = filesUnder(join(scenario.folder, "workspace")).filter(isTests);
  const inCommand = config.command.split(/[\s;&|"']+/).map((word) => word.replace(/^\.\//, ""));
  const tests = [...new Set([...hidden, ...given, ...inCommand.filter(isTests)])];
  overlay(join(scenario.folder, "hidden"), workspace);

  const scripts = tests.filter((file) => isManifest(file) || /\.(ba)?sh$/.test(file));
  const text = [config.command, ...scripts.map((file) => textAt(join(workspace, file)))].join("\n");
  const named = tests.filter((file) => mentions(text, basename(file)) && existsSync(join(workspace, file)));
  const { marked, endedIn } = addEndMarks(workspace, tests);
  const { tests: result, output = "" } = marked.length > 0 ? await runCommand(context) : {};
  return {
    passed: result?.status !== "failed",
    ended: endedIn(output),
    programs: named.filter((file) => marked.includes(file) || (isTests(file) && !canBeMarked(file))),
  };
}

async function runCommand(context: Context): Promise<Passes> {
  const { config, workspace, graderFolder, env, sandbox, confined } = context;
  const hooks = mkdtempSync(join(graderFolder, "passes-"));
  const own = [workspace, hooks, env.HOME ?? [], env.TMPDIR ?? []].flat();
  const place = { workspace, hooks, env };
  if (confined && context.attempt) {
    const view = viewOf(context, own);
    // Unset GOCACHE, since a fork cannot reach a cache that the user shares with the attempts.
    return runNamingPasses(
      config,
      { ...place, env: { ...env, GOCACHE: undefined } },
      async (command, options) => {
        const { cwd, timeoutSeconds: wallSeconds } = options;
        const { exceeded, stdout, ...ending } = await sandbox.run(command, {
          cwd,
          env: options.env,
          limits: { wallSeconds },
          mounts: view,
        });
        return {
          ...ending,
          timedOut: exceeded === "wall",
          stdout: stdout.toString().slice(-KEPT_CHARACTERS),
          stderr: "",
        };
      },
    );
  }
  const prefix = config.sealed === false && !confined ? [] : sealingPrefix(context, own);
  if (confined && !prefix) throw new ProctorError("a fork's tests could not be kept from the network");
  const passes = await runNamingPasses(config, place, (command, options) =>
    runSubprocess([...(prefix ?? []), ...command], options),
  );
  if (!prefix) passes.tests.unsealed = true;
  return passes;
}

/** Undefined where namespaces are refused. A container holds none of the user's files, so less is hidden there. */
function sealingPrefix(context: Context, own: string[]): string[] | undefined {
  const { attempt, config, env, workspace, confined } = context;
  const view = viewOf(context, own);
  if (!attempt) return hidingPrefix(view, workspace, confined);
  const covered = view.map(({ target }) => target);
  const writable = [...sharedCaches(env), ...namedTemporaries(env, [["sh", config.command]], covered)];
  return canEnterViews() ? viewPrefix([...privateView(env), ...writable, ...view]) : undefined;
}

/**
 * The tests' file system view. It hides the solution, the scenario file (which can hold one) and other
 * scenarios. The agent's workspace and home paths lead to this run's copies, since set-up may have stored
 * those paths.
 */
function viewOf({ scenario: { folder }, sandbox, attempt, workspace, env }: Context, own: string[]): Layer[] {
  const answers = [join(folder, "solution"), scenarioFileIn(folder) ?? [], scenariosBeside(folder)].flat();
  const inPlaceOf = (target?: string, source?: string): Layer[] =>
    target && source && isOwnFolder(target) ? [{ kind: "write", source, target }] : [];
  return [
    ...layers("hide", [...(sandbox.hidden ?? []), ...answers]),
    ...layers("read", [folder]),
    ...(attempt ? ownAttemptOnly(attempt.root) : []),
    ...inPlaceOf(attempt?.workspace, workspace),
    ...inPlaceOf(attempt?.home, env.HOME),
    ...layers("write", own),
  ];
}
