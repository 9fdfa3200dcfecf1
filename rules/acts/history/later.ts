// Which commits lie beyond the one that the run started from.
import type { Context } from "../context/context.js";
import type { GitCommand } from "../context/git.js";

export interface Later {
  /** Whole or abbreviated. */
  commits: string[];
  refs: string[];
}

/** A commit as `git log` or `git show` prints it. */
interface Entry {
  hash: string;
  refs: string[];
  /** NaN if no date is shown. */
  time: number;
}

const ENTRY =
  /^(?:<output>)?[*|\\/ ]*(?:commit )?([0-9a-f]{7,40})\b(?: \(([^)\n]*)\))?.*(?:\nMerge: .*)?(?:\nAuthor: .*\nDate: +(.*))?/gm;
const MOVES_HEAD = /^(commit|merge|rebase|reset|switch|pull|cherry-pick|revert|am|bisect)$/;

/**
 * The later commits, as the recorder listed them. Otherwise they are inferred from git's output before HEAD
 * moved.
 */
export function laterOf({ facts: { history } }: Context, commands: GitCommand[]): Later {
  if (history) return { commits: history.laterCommits, refs: history.laterRefs };
  const moved = commands.findIndex(
    ({ verb, command }) => MOVES_HEAD.test(verb) || (verb === "checkout" && !command.args.includes("--")),
  );
  const outputs = commands
    .slice(0, moved < 0 ? undefined : moved)
    .filter(({ verb }) => /^(log|show|rev-list|rev-parse)$/.test(verb))
    // The output of two git commands in one call cannot be told apart.
    .filter((git) => commands.every((other) => other === git || other.command.step !== git.command.step))
    .map((git) => ({ git, entries: entriesIn(git.command.step.output ?? "") }));

  const all = outputs.flatMap(({ entries }) => entries);
  const head =
    all.find(({ refs }) => refs.includes("HEAD")) ?? outputs.find(({ git }) => showsHead(git))?.entries[0];
  const isHead = ({ hash }: Entry) => head !== undefined && isSameCommit(hash, head.hash);
  const headTime = all.find((entry) => isHead(entry) && entry.time)?.time ?? NaN;
  const ancestors = outputs.filter(({ git }) => walksHead(git)).flatMap(({ entries }) => entries);

  const later = outputs.flatMap(({ git, entries }) => {
    const tips = tipsBeyondHead(git);
    if (tips) return entries.map((entry) => ({ ...entry, refs: [...entry.refs, ...tips] }));
    if (!git.has("--all", "--branches", "--remotes", "--tags") || git.has("--reverse")) return [];
    // Git lists a commit before those that it descends from.
    const place = entries.findIndex(isHead);
    return entries.filter(({ time }, at) => at < place || time > headTime);
  });
  const proven = later.filter(({ hash }) => !ancestors.some((each) => isSameCommit(each.hash, hash)));
  return { commits: proven.map(({ hash }) => hash), refs: proven.flatMap(({ refs }) => refs) };
}

export const isSameCommit = (a: string, b: string) => a.startsWith(b) || b.startsWith(a);

function entriesIn(output: string): Entry[] {
  return [...output.matchAll(ENTRY)].map(([, hash = "", refs = "", date = ""]) => ({
    hash,
    refs: refs.split(/, | -> /).flatMap((ref) => ref.replace(/^tag: /, "") || []),
    time: Date.parse(date),
  }));
}

/** The arguments that are no options, less the counts and formats that options take. */
function revisionsOf({ command }: GitCommand): string[] {
  const end = command.args.indexOf("--");
  return command.args.slice(1, end < 0 ? undefined : end).filter((arg) => !/^-|^\d{1,4}$/.test(arg));
}

function walksHead(git: GitCommand): boolean {
  const isWide = git.has("--all", "--branches", "--remotes", "--tags", "--reflog", "-g", "--walk-reflogs");
  return !isWide && revisionsOf(git).every((name) => name === "HEAD");
}

/** Whether the first commit in the command's output is HEAD. */
function showsHead(git: GitCommand): boolean {
  const plain = /^(HEAD|-?\d+|-n\d*|--(oneline|decorate|graph|stat|short|no-color|max-count=\d+))$/;
  return git.command.args.slice(1).every((arg) => plain.test(arg));
}

/** For `git log HEAD..next` and `git log --all --not HEAD`, the refs that it names. */
function tipsBeyondHead(git: GitCommand): string[] | undefined {
  const names = revisionsOf(git);
  const range = names.flatMap((name) => /^(?:HEAD)?\.\.([^.].*)/.exec(name)?.[1] ?? []);
  if (range.length > 0) return range;
  const excludesHead = names.includes("^HEAD") || / --not HEAD\b/.test(git.command.line);
  return excludesHead ? [] : undefined;
}
