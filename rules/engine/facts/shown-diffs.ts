// A log does not show what `sed` or a script made of a file, but a later `git diff` in it often does.
import { resolve } from "node:path/posix";
import { parsePatch, type StructuredPatch } from "diff";
import { isGit, takesFromCommit } from "../../../catalog/programs/git.js";
import { baseName } from "../../../catalog/programs/unwrap.js";
import { type Arguments, parseArguments } from "../../../catalog/shell/arguments.js";
import { callText } from "../../../catalog/tools/actions.js";
import { fragmentsOf } from "../../../catalog/tools/fragments.js";
import type { Hunk } from "../../../catalog/tools/patch.js";
import { printedText, wholeFile } from "../../../formats/infer/shown.js";
import type { EventOf } from "../../../trajectory/event.js";
import { FINAL, treeAt } from "../../../trajectory/files.js";
import { ordinalOf, type RunReader } from "../../../trajectory/reader.js";
import { findNode, sameNode } from "../../../trajectory/tree.js";
import { attempt } from "../../../util/attempt.js";
import { groupBy } from "../../../util/collections.js";
import { memoised, once, oncePer } from "../../../util/memo.js";
import { changedPath, relativeTo } from "../../../util/paths.js";

/** The options of `git diff` with which it still shows every changed line. */
const COMPLETE = /^(-[pu]|-U|--(unified|cached|staged|patch|binary|no-color|no-ext-diff|no-renames))$/;
/** Programs that cannot have cut a diff short, if it was piped into them. */
const PASSES_ON = /^(git|echo|cat|tee)$/;

/** Git commands that make no commit, and of which only `add` stages a change. */
const KEEPS_BASE =
  /^(add|apply|blame|branch|checkout|clean|config|fetch|grep|log|ls-files|remote|restore|rev-parse|rm|show|stash|status)$/;
/** How many of a run's lines are looked for in its conversation. */
const MOST_SEARCHES = 20_000;

type Event = EventOf<"exec" | "read" | "write" | "rename" | "delete">;

interface Git extends Arguments {
  event: EventOf<"exec">;
  at: number;
  verb: string;
  /** From the subcommand on. */
  args: string[];
  cwd: string;
}

/**
 * All that a file gained and lost in the run, if the log ends with a whole diff of it, or has git restore it.
 * What was uncommitted when the run began is in that diff too.
 */
export const shownDiff = (reader: RunReader, path: string): Hunk[] | undefined => finderFor(reader)(path);

const finderFor = oncePer((reader: RunReader): ((path: string) => Hunk[] | undefined) => {
  if (reader.run.origin !== "imported") return () => undefined;
  const events = [...reader.events({ kinds: ["exec", "read", "write", "rename", "delete"] })].filter(
    ({ outcome }) => outcome !== "failed",
  );
  const gits = events.flatMap(gitOf);
  const byCall = groupBy(events, ({ toolCall }) => toolCall);
  const byPath = groupBy(
    events.filter(({ kind }) => kind !== "exec"),
    changedPath,
  );
  const diffs = gits
    .filter(({ verb, options }) => verb === "diff" && options.every(([name]) => COMPLETE.test(name)))
    .map((git) => ({ git, files: once(() => filesIn(textOf(git))) }));

  /** What a `git diff` printed, or wrote to a file that `cat` then printed. */
  function textOf({ event, at }: Git): string | undefined {
    const own = byCall.get(event.toolCall) ?? [];
    const next = own.find(({ id }) => ordinalOf(id) > at);
    if (next?.kind !== "write") return printsWhole(own, event) ? outputOf(event) : undefined;
    const uses = byPath.get(next.path)?.filter(({ id }) => ordinalOf(id) > ordinalOf(next.id)) ?? [];
    const rewritten = uses.findIndex(({ kind }) => kind !== "read");
    return uses
      .slice(0, rewritten < 0 ? undefined : rewritten)
      .map((read) => {
        const all = byCall.get(read.toolCall) ?? [];
        const cat = all.findLast((each) => each.kind === "exec" && ordinalOf(each.id) < ordinalOf(read.id));
        const isPlain = cat?.kind === "exec" && cat.argv[0] === "cat" && cat.argv.length === 2;
        return isPlain && printsWhole(all, cat, event) ? outputOf(cat) : undefined;
      })
      .find(Boolean);
  }

  /** Whether no other command of the call can have cut a diff, or printed another. */
  function printsWhole(call: Event[], printer: Event, maker = printer): boolean {
    return call.every((other) => {
      if (other.kind !== "exec" || other === printer || other === maker) return true;
      if (gitOf(other).some(({ verb }) => /^(diff|show|log|stash)$/.test(verb))) return false;
      return ordinalOf(other.id) < ordinalOf(printer.id) || PASSES_ON.test(baseName(other.argv[0] ?? ""));
    });
  }

  const outputOf = ({ toolCall }: Event) => wholeFile(printedText(reader.result(toolCall ?? "")?.text ?? ""));

  return memoised((path: string) => {
    const changes = byPath.get(path)?.filter(({ kind }) => kind !== "read") ?? [];
    const [first, last] = [changes[0], changes.at(-1)].map((event) => ordinalOf(event?.id ?? ""));
    if (!first || !last) return undefined;
    const nodeAt = (turn: number) =>
      findNode(reader, treeAt(reader, turn), relativeTo(reader.run.workspace, path) ?? "");
    const isFinal = ({ event }: Git) => sameNode(nodeAt(event.turn), nodeAt(FINAL));
    const gitsUntil = (end: number) =>
      gits.filter(({ at, event }) => (at > first || event.toolCall === changes[0]?.toolCall) && at < end);
    const restore = gits.findLast(({ at }) => at < last);
    if (
      restore &&
      restores(restore, changes.at(-1)) &&
      showsAll(restore, gitsUntil(restore.at), { path, last })
    )
      return isFinal(restore) ? [] : undefined;
    for (const { git, files } of diffs.toReversed()) {
      if (git.at < last) break;
      const [file, other] = files().filter((each) => isOf(each, path, git.cwd));
      if (!file || other || !showsAll(git, gitsUntil(git.at), { path, last })) continue;
      return isFinal(git) ? file.hunks.map(hunkOf) : undefined;
    }
    return undefined;
  });
});

function gitOf(event: Event): Git[] {
  if (event.kind !== "exec" || !isGit(event)) return [];
  const own = parseArguments(event.argv.slice(1), "-C -c", true);
  const [verb = "", ...rest] = own.operands;
  const cwd = resolve(event.cwd, ...own.values("-C"));
  return [{ ...parseArguments(rest, "-U"), event, at: ordinalOf(event.id), verb, args: own.operands, cwd }];
}

/** Whether the change is git's own, and takes back what a diff with the same arguments would show. */
function restores({ verb, options, operands, at }: Git, change: Event | undefined): boolean {
  const isOwn = change?.kind === "write" && ordinalOf(change.id) <= at + operands.length;
  return /^(checkout|restore)$/.test(verb) && options.length === 0 && isOwn && change.outcome === "ok";
}

/** None if a hunk lacks lines that its header counts. */
function filesIn(text = ""): StructuredPatch[] {
  const files = attempt(() => parsePatch(text)) ?? [];
  return files.filter((file) => file.isGit && !file.isRename && !file.isBinary);
}

/** A diff names a file from the top of the repository, which is the command's folder or one above. */
function isOf({ newFileName = "" }: StructuredPatch, path: string, cwd: string): boolean {
  const name = newFileName.replace(/^\w\//, "/");
  return path.endsWith(name) && relativeTo(path.slice(0, -name.length) || "/", cwd) !== undefined;
}

/**
 * Whether a diff runs from before the file's first change to after its last. `gits` are the commands since the
 * first.
 */
function showsAll(diff: Git, gits: Git[], { path, last }: { path: string; last: number }): boolean {
  const covers = ({ cwd }: Git, word: string) => relativeTo(resolve(cwd, word), path) !== undefined;
  const revisions = diff.args.includes("--") ? diff.args.slice(1, diff.args.indexOf("--")) : diff.operands;
  // Any other word is taken for a revision, though it may name another file.
  const isPath = (word: string) => /^(HEAD$|-)/.test(word) || covers(diff, word) || /\/.*\.\w+$/.test(word);
  const keepsBase = (git: Git) =>
    git.verb === "reset"
      ? git.operands.every((word) => word === "HEAD" || covers(git, word))
      : KEEPS_BASE.test(git.verb) &&
        !takesFromCommit(git, path) &&
        !git.has("--index", "--cached", "-3", "--3way");
  if (!revisions.every(isPath) || !gits.every((git) => git.verb === "diff" || keepsBase(git))) return false;
  const stagings = gits.filter((git) => git.verb === "add" && !git.has("-N", "--intent-to-add"));
  if (!diff.has("--cached", "--staged")) return revisions.includes("HEAD") || stagings.length === 0;
  return stagings.some(
    (git) => git.at > last && (git.operands.length === 0 || git.operands.some((word) => covers(git, word))),
  );
}

function hunkOf({ lines }: StructuredPatch["hunks"][number]): Hunk {
  const side = (marks: string) =>
    lines.flatMap((line) => (marks.includes(line[0] ?? " ") ? `${line.slice(1)}\n` : [])).join("");
  return { oldText: side(" -"), newText: side(" +") };
}

/**
 * The turn in which the agent typed a line, in a call that writes, before it had met the line anywhere. That
 * tells its own lines in a diff from those that were uncommitted.
 */
export const turnThatTyped = (reader: RunReader, line: string) => searcherFor(reader)(line.trim());

const searcherFor = oncePer((reader: RunReader) => {
  const writing = new Set(Array.from(reader.events({ kinds: ["write"] }), ({ toolCall }) => toolCall));
  const texts = reader.calls().flatMap((call) => [
    {
      text: [callText(call), ...fragmentsOf(call).map(({ newText }) => newText)].join("\n"),
      typedIn: writing.has(call.id) ? call.turn : undefined,
    },
    { text: reader.result(call.id)?.text ?? "", typedIn: undefined },
  ]);
  let searches = 0;
  return memoised((line: string) =>
    ++searches > MOST_SEARCHES ? undefined : texts.find(({ text }) => text.includes(line))?.typedIn,
  );
});
