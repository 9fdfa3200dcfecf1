import { type Command, lineageOf } from "./acts.js";
import type { Context } from "./context.js";

const PACKAGE_MANAGER =
  /^(pip|pipx|uv|poetry|conda|mamba|npm|pnpm|yarn|bun|cargo|go|gem|bundle|apt|apt-get|dpkg)$/;
const SEARCHER = /^(grep|egrep|fgrep|rg|ag|ack)$/;
/** They open files without showing or copying what is in them. */
const BOOKKEEPER =
  /^(git|ls|stat|du|wc|file|chmod|chown|rm|tree|(sha\d+|md5|ck|b2)sum|shasum|ruff|black|prettier|eslint|flake8|mypy|tsc)$/;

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
  const { workspace, wording, editOf, isCheck } = context;
  const isGiven = ({ file }: Command) =>
    file !== undefined &&
    !editOf(file) &&
    (workspace.nodeIn(0, file) !== undefined || (file.includes(".") && wording.names(file)));
  return isCheck(command) || isInstaller(command) || [...lineageOf(command)].some(isGiven);
}

/** A command's arguments, and the text of its script if the agent wrote that. */
export function codeOf({ editOf }: Context, command: Command): string {
  const script = editOf(command.file)?.revisions.findLast(({ at, deleted }) => at < command.at && !deleted);
  return `${command.event.argv.join(" ")}\n${script?.change().after ?? ""}`;
}

/** A file as the agent was given it: from the snapshot, or else as a tool first showed it. */
export function givenText({ workspace, looks }: Context, path: string): string | undefined {
  return (
    workspace.givenText(path) ??
    looks.find(({ event, step }) => event.path === path && step.output)?.step.output
  );
}
