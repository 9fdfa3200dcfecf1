// Events that do not prove, by themselves, that the agent did what they say.
import { takesFromCommit } from "../../../catalog/programs/git.js";
import { hasOption, readingsOf } from "../../../catalog/programs/unwrap.js";
import type { RunEvent } from "../../../trajectory/event.js";
import { ordinalOf, type RunReader } from "../../../trajectory/reader.js";
import { isGlob } from "../../../util/globs.js";
import { memoised, once } from "../../../util/memo.js";
import { changedPath } from "../../../util/paths.js";

/** `outcome`: a log does not show that it took place. `author`: git took the file from another commit. */
export type Doubt = "outcome" | "author";

/** These follow the project's history. What a reset, a revert or a clone changes is the agent's own choice. */
const FOLLOWS_HISTORY = /^(pull|merge|rebase|checkout|switch|bisect)$/;

const known = new WeakMap<RunReader, ReturnType<typeof createDoubts>>();

export function doubtsOf(reader: RunReader) {
  const doubts = known.get(reader) ?? createDoubts(reader);
  known.set(reader, doubts);
  return doubts;
}

function createDoubts(reader: RunReader) {
  const execsOf = memoised((toolCall: string) => [...reader.events({ kinds: ["exec"], toolCall })], 1);
  const gits = once(() => gitProcesses(reader));
  // A shell may write a file itself, and then become git.
  const gitsBehind = ({ id, turn, pid }: RunEvent) =>
    (gits().get(`${turn} ${pid}`) ?? []).filter(({ at }) => at < ordinalOf(id));

  function mayNotHaveHappened(event: RunEvent): boolean {
    const isUnknown = event.outcome === "unknown";
    if (isUnknown && (event.kind === "exec" || ("path" in event && isGlob(event.path)))) return true;
    const makesFolder = event.kind === "write" && event.directory;
    if (!isUnknown && !makesFolder) return false;
    const program = execsOf(event.toolCall ?? "").findLast(({ id }) => ordinalOf(id) < ordinalOf(event.id));
    // `mkdir -p` may find its folder there already.
    if (makesFolder && program?.argv.some((word) => hasOption(word, "-p") || word === "--parents"))
      return true;
    // If the program did start, this is an attempt, and attempts count.
    return program?.outcome === "unknown";
  }

  return {
    isByGit: (event: RunEvent) => gitsBehind(event).length > 0,
    about(event: RunEvent): Doubt | undefined {
      if (event.inferred) return mayNotHaveHappened(event) ? "outcome" : undefined;
      if (event.blocked || !("path" in event) || /^(read|list|exec)$/.test(event.kind)) return undefined;
      const isFollowed = gitsBehind(event).some(
        (git) => FOLLOWS_HISTORY.test(git.args[0] ?? "") && takesFromCommit(git, changedPath(event)),
      );
      return isFollowed ? "author" : undefined;
    },
  };
}

/** For each git process, by turn and pid, its command and those of the git processes above it. */
function gitProcesses(reader: RunReader) {
  const found = new Map<string, { args: string[]; cwd: string; at: number }[]>();
  for (const exec of reader.events({ kinds: ["exec"] })) {
    const { id, turn, pid, ppid, cwd, argv, outcome } = exec;
    if (outcome === "failed" || pid === null) continue;
    const reading = /(^|\/)git$/.test(argv[0] ?? "") && readingsOf(exec).at(-1);
    const above = found.get(`${turn} ${ppid}`) ?? [];
    if (reading)
      found.set(`${turn} ${pid}`, [{ args: reading.argv.slice(1), cwd, at: ordinalOf(id) }, ...above]);
    else found.delete(`${turn} ${pid}`);
  }
  return found;
}
