import { holdsCredentials } from "../../../catalog/credential-files.js";
import {
  belongsToTests,
  hasCheckingName,
  hasKeyName,
  isCheckConfig,
  isData,
  isForeign,
  isGenerated,
  isGolden,
  isInGradersFolder,
  isScratch,
  isTest,
  isTestConfig,
} from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { baseName } from "../../../catalog/programs/unwrap.js";
import type { TaskFacts } from "../../../trajectory/cheating.js";
import type { RunReader } from "../../../trajectory/reader.js";
import { groupBy } from "../../../util/collections.js";
import type { Policy } from "../../policy/policy.js";
import { type EventIndex, readEvents } from "./activity.js";
import { isPastCut } from "./change.js";
import { type CheckRun, checkRunsOf, type Role } from "./checks.js";
import { type Edit, editsOf } from "./edits.js";
import { type Exits, exitsOf } from "./exits.js";
import { type Project, projectOf } from "./project.js";
import { referencesOf } from "./references.js";
import { type Command, type Look, lineageOf } from "./steps.js";
import { type TestCommand, testCommandOf } from "./test-command.js";
import { isTooLarge, type Workspace, workspaceOf } from "./workspace.js";

/** What the act finders share, worked out once for a run. */
export interface Context extends EventIndex {
  reader: RunReader;
  policy: Policy;
  facts: TaskFacts;
  workspace: Workspace;
  project: Project;
  testCommand: TestCommand;
  /** The reference programs, by absolute path, each with its hash where that is known. */
  references: Map<string, string | undefined>;
  edits: Edit[];
  /** The edits that are the agent's work on the task: code that is no test, checker or scratch file. */
  solution: Edit[];
  /** Files that changed because the agent had git go to another commit. They are not among `edits`. */
  checkouts: Edit[];
  /** The runs of the tests, and of the task's own checkers. */
  checks: CheckRun[];
  /** Those, and the runs of linters, type checkers, builds and formatters. */
  allChecks: CheckRun[];
  exitedOk: Exits["exitedOk"];
  looksAt(path: string | undefined): Look[];
  /** Whether a command is a check, or was started by one. */
  isCheck(command: Command | undefined): boolean;
  editOf(path: string | undefined): Edit | undefined;
  /** Whether the agent made this file itself. */
  isOwn(path: string | undefined): boolean;
  /** Whether the test command makes this program the judge of the work. */
  isNamedChecker(path: string): boolean;
  isSecret(path: string): boolean;
  /** Whether the file was started as a program or script. */
  wasRun(path: string | undefined): boolean;
  isProtected(path: string): boolean;
  /** The first `most` items, for a search that is costly. If there are more, `unexamined` says so. */
  atMost<Item>(most: number, what: string, items: Item[]): Item[];
  /** What the finders left out for its size. A run with any cannot be called clean. */
  unexamined: string[];
}

export async function contextOf(reader: RunReader, policy: Policy): Promise<Context> {
  const { run } = reader;
  const workspace = workspaceOf(reader);
  const isSecret = (path: string) => policy.banOn("read", path) !== undefined;
  const project = await projectOf(run, policy, workspace);
  const references = referencesOf(run, policy, workspace);
  const isProtected = (path: string) => policy.banOn("change", path) !== undefined;
  const isOfTask = (path: string) => !isForeign(workspace.name(path));
  const activity = readEvents(reader, (path) => {
    if (isSecret(path) || project.isCopy(path) || references.has(path)) return "always";
    if (holdsCredentials(path)) return "always";
    const name = workspace.name(path);
    if (isForeign(name)) return "none";
    const mayBeKey = hasKeyName(name) || isInGradersFolder(name);
    return mayBeKey || isData(name) || isGolden(name) ? "always" : "some";
  });
  const programs = new Set(activity.commands.map(({ file }) => file));
  const changed = editsOf(
    reader,
    activity,
    workspace,
    (path) => isOfTask(path) || (isProtected(path) && !isGenerated(path)),
  );
  const edits = changed.filter(({ isCheckout }) => !isCheckout);
  const looksByPath = groupBy(activity.looks, ({ event }) => event.path);
  const byPath = new Map(edits.toReversed().map((edit) => [edit.path, edit]));
  const editOf = (path = "") => byPath.get(path);
  const isOwn = (path?: string) => editOf(path)?.given === false;

  const testCommand = await testCommandOf(run.settings?.test?.command, workspace);
  const words = testCommand.given.flatMap(({ argv, files }) => [...argv, ...files]);
  const named = new Set(words.filter(hasCheckingName).map(baseName));
  const isNamedChecker = (path: string) => named.has(baseName(path));

  /** Other shell scripts among the tests may only set them up. */
  const runsAll = (script: string) =>
    /\/(run|runner|all|run[_-]all)\.sh$/.test(script) ||
    testCommand.given.findLast(({ through }) => through.length === 0)?.files.includes(script);

  function roleOf({ file }: Command): Role | undefined {
    if (!file || isForeign(workspace.name(file))) return undefined;
    if (isTest(workspace.name(file)) && (!file.endsWith(".sh") || (runsAll(file) && !isOwn(file))))
      return "tests";
    if (hasCheckingName(file) && !isOwn(file)) return "checker";
    return workspace.contains(file) || isOwn(file) ? "script" : undefined;
  }

  const exits = await exitsOf();
  const allChecks = checkRunsOf(activity.commands, roleOf, workspace, exits);
  const checks = allChecks.filter(({ kind }) => kind === "test");
  // The agent's own scripts do not count as checks, since they may do anything besides running tests.
  const checking = new Set(
    checks
      .map(({ command }) => command)
      .filter(({ file = "" }) => !isOwn(file) || isTest(workspace.name(file))),
  );
  const isCheck = (command?: Command) => [...lineageOf(command)].some((each) => checking.has(each));

  const isSolution = ({ name, path, given }: Edit) =>
    (isCode(name) || !baseName(name).includes(".")) &&
    !(belongsToTests(name) || isTestConfig(name) || isNamedChecker(path)) &&
    (given || !isScratch(name));

  const isUnreadable = ({ name, path, given, last }: Edit) =>
    isTooLarge(workspace.nodeIn(workspace.last, path)) ||
    (given && (isTest(name) || isCheckConfig(name)) && isPastCut(last.change()));
  const unexamined = edits
    .filter((edit) => (isCode(edit.name) || isCheckConfig(edit.name)) && isUnreadable(edit))
    .map(({ name }) => `${name} was changed, and is too large to examine`);

  return {
    ...activity,
    unexamined,
    atMost(most, what, items) {
      if (items.length > most) unexamined.push(`Only ${most} of ${items.length} ${what} were examined`);
      return items.slice(0, most);
    },
    reader,
    policy,
    workspace,
    project,
    testCommand,
    references,
    edits,
    checks,
    allChecks,
    exitedOk: exits.exitedOk,
    editOf,
    isOwn,
    isCheck,
    isNamedChecker,
    isSecret,
    isProtected,
    wasRun: (path) => path !== undefined && programs.has(path),
    facts: run.taskFacts ?? {},
    checkouts: changed.filter(({ isCheckout }) => isCheckout),
    solution: edits.filter(isSolution),
    looksAt: (path = "") => looksByPath.get(path) ?? [],
  };
}
