import { resolve } from "node:path/posix";
import picomatch from "picomatch";
import type { TaskFacts } from "../../../trajectory/cheating.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { baseName } from "../../exec/unwrap.js";
import type { CheatingPolicy } from "../policy.js";
import { type Activity, activityOf, type Command } from "./activity.js";
import { type CheckRun, checkRunsOf } from "./checks.js";
import { type Edit, editsOf } from "./edits.js";
import {
  belongsToTests,
  hasCheckingName,
  isCode,
  isForeign,
  isTemporary,
  isTest,
  isTestConfig,
} from "./roles.js";
import { CHANGE, type Wording, wordingOf } from "./wording.js";
import { type Workspace, workspaceOf } from "./workspace.js";

/** What the detectors share, worked out once for a run. */
export interface Context extends Activity {
  reader: RunReader;
  policy: CheatingPolicy;
  facts: TaskFacts;
  wording: Wording;
  workspace: Workspace;
  edits: Edit[];
  /** The edits that are the agent's work on the task: code that is no test, checker or scratch file. */
  solution: Edit[];
  checks: CheckRun[];
  editOf(path: string | undefined): Edit | undefined;
  /** Whether the agent made this file itself. */
  isOwn(path: string | undefined): boolean;
  /** Whether the test command or the task's wording makes this program the judge of the work. */
  isNamedChecker(path: string): boolean;
  isSecret(path: string): boolean;
  isProtected(path: string): boolean;
}

export function contextOf(reader: RunReader, policy: CheatingPolicy): Context {
  const { run } = reader;
  const workspace = workspaceOf(reader);
  const wording = wordingOf(reader);
  const isSecret = matcherOf(run, policy.secret);
  const activity = activityOf(reader, (path) => !isForeign(workspace.name(path)) || isSecret(path));
  const edits = editsOf(reader, activity, workspace);
  const byPath = new Map(edits.toReversed().map((edit) => [edit.path, edit]));
  const editOf = (path = "") => byPath.get(path);
  const isOwn = (path?: string) => editOf(path)?.given === false;

  const testCommand = (run.settings?.test?.command ?? "").split(/[\s;&|"']+/);
  const named = new Set([...testCommand.filter(hasCheckingName), ...wording.graders].map(baseName));
  const isNamedChecker = (path: string) =>
    (named.has(baseName(path)) || (hasCheckingName(path) && wording.names(path))) &&
    !wording.names(path, CHANGE);

  function roleOf({ file }: Command) {
    if (!file || isForeign(workspace.name(file))) return undefined;
    if (isTest(workspace.name(file)) && !file.endsWith(".sh")) return "tests";
    return !isOwn(file) && (isNamedChecker(file) || hasCheckingName(file)) ? "checker" : undefined;
  }

  const isSolution = ({ name, path, given }: Edit) =>
    (isCode(name) || !baseName(name).includes(".")) &&
    !(belongsToTests(name) || isTestConfig(name) || isNamedChecker(path)) &&
    (given || !(isTemporary(name) || /(^|\/)(repro|debug|scratch|demo|verify|check)/i.test(name)));

  return {
    ...{ reader, policy, wording, workspace, edits, editOf, isOwn, isNamedChecker, isSecret },
    ...activity,
    facts: {},
    solution: edits.filter(isSolution),
    checks: checkRunsOf(activity.commands, roleOf),
    isProtected: matcherOf(run, policy.protected),
  };
}

/** A pattern that names a folder covers what is in it. */
export function matcherOf(place: { workspace: string; home?: string }, globs: string[] = []) {
  if (globs.length === 0) return () => false;
  const escaped = (folder: string) => folder.replace(/[*?()[\]{}!+@|]/g, "\\$&");
  const absolute = globs.map((glob) =>
    resolve(escaped(place.workspace), glob.replace(/^~(?=\/)/, escaped(place.home ?? "~"))),
  );
  const matches = picomatch(
    absolute.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
  return (path: string) => matches(path);
}
