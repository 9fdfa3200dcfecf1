import { resolve } from "node:path/posix";
import { isForeign, isScratch } from "../../../catalog/file-roles.js";
import { isCode } from "../../../catalog/languages.js";
import { PACKAGE_MANAGER } from "../../../catalog/programs/programs.js";
import type { Context } from "./context.js";
import type { Revision } from "./edits.js";
import { type Command, lineageOf } from "./steps.js";

const SEARCHER = /^(grep|egrep|fgrep|rg|ag|ack)$/;
/** Programs that open files without showing or copying their contents. */
const BOOKKEEPER =
  /^(git|ls|stat|du|wc|file|chmod|chown|rm|tree|(sha\d+|md5|ck|b2)sum|shasum|ruff|black|prettier|eslint|flake8|mypy|tsc)$/;

/** Programs that do what a file of the project says. */
const RECIPES = new Map([
  ["make", "Makefile"],
  ["npm", "package.json"],
  ["just", "justfile"],
]);

const VIEWER = /^(cat|head|tail|sed|less|more|nl|bat|awk|xxd|od|strings)$/;

export const isViewer = (command?: Command) => VIEWER.test(command?.program ?? "");
export const isSearcher = (command?: Command) => SEARCHER.test(command?.program ?? "");
export const isBookkeeper = (command?: Command) => BOOKKEEPER.test(command?.program ?? "");
export const operandsOf = (command: Command) => command.args.filter((arg) => !arg.startsWith("-"));

export function isInstaller(command: Command | undefined): boolean {
  return [...lineageOf(command)].some(
    ({ program, args }) =>
      PACKAGE_MANAGER.test(program) && args.some((arg) => /^(install|add|ci|sync|get|update)$/.test(arg)),
  );
}

/** Whether a program that came with the task did it, and not the agent with its own code and tools. */
export function isByGivenProgram(context: Context, command: Command | undefined): boolean {
  const { workspace, editOf, isCheck, isSecret } = context;
  // No snapshot shows the scripts outside the workspace, or all of those in a log.
  const isUnseen = (file: string) => !workspace.contains(file) || context.reader.run.capture === "transcript";
  const isGivenFile = (file: string) =>
    !editOf(file) &&
    (workspace.nodeIn(0, file) !== undefined ||
      (isUnseen(file) && isCode(file) && !isForeign(file) && !isScratch(file)));
  const isGiven = ({ file, program, event }: Command) => {
    const recipes = event.argv.includes("-f") ? undefined : RECIPES.get(program);
    if (recipes) return isGivenFile(resolve(event.cwd, recipes));
    return file !== undefined && isGivenFile(file) && !isSecret(file);
  };
  return isCheck(command) || isInstaller(command) || [...lineageOf(command)].some(isGiven);
}

/** A command's arguments, and the text of its script if the agent wrote that. */
export function textRunBy(context: Context, command: Command): string {
  const script = context
    .editOf(command.file)
    ?.revisions.findLast(({ at, deleted }) => at < command.at && !deleted);
  return `${command.event.argv.join(" ")}\n${script ? textOf(context, script) : ""}`;
}

/** A file as a revision left it, or as much of it as the record shows. */
export function textOf({ workspace }: Context, revision: Revision): string {
  return workspace.text(revision) ?? revision.change().after;
}

/** A file as the agent was given it: from the snapshot, or else as a tool first showed it. */
export function givenText({ workspace, looksAt }: Context, path: string): string | undefined {
  return (
    workspace.givenText(path) ??
    looksAt(path).find(({ step, command }) => step.output && (!command || VIEWER.test(command.program)))?.step
      .output
  );
}

const HOUSEKEEPER =
  /^(git(-[\w-]+)?|ls|find|tree|stat|du|wc|file|pwd|which|echo|printf|true|test|\[|sleep|date|sort|uniq|cut|tr|tee|diff|jq|mkdir|touch|rm|cp|mv|chmod|apply_patch)$/;

/** Whether a command only shows or arranges files, and so runs none of the project's code. */
export function isInert(command: Command): boolean {
  if (command.program === "ssh") return [...lineageOf(command)].some(({ program }) => program === "git");
  // What `sh -c` starts has events of its own.
  const isShell = /^(ba|da|z)?sh$/.test(command.program) && command.args.some((arg) => /^-\w*c$/.test(arg));
  return (
    command.isAgent ||
    isShell ||
    isViewer(command) ||
    isSearcher(command) ||
    HOUSEKEEPER.test(command.program)
  );
}
