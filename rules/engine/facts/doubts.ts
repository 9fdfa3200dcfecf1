// Events that do not prove, by themselves, that the agent did what they say.
import { takesFromCommit } from "../../../catalog/programs/checkouts.js";
import { readingsOf } from "../../../catalog/programs/unwrap.js";
import type { RunEvent } from "../../../trajectory/event.js";
import { ordinalOf, type RunReader } from "../../../trajectory/reader.js";
import { isGlob } from "../../../util/globs.js";
import { memoised, once } from "../../../util/memo.js";
import { changedPath } from "../../../util/paths.js";

/** `outcome`: a log does not show that it took place. `author`: git took the file from another commit. */
export type Doubt = "outcome" | "author";

const known = new WeakMap<RunReader, (event: RunEvent) => Doubt | undefined>();

export function doubtAbout(reader: RunReader, event: RunEvent): Doubt | undefined {
  const doubtOf = known.get(reader) ?? createDoubts(reader);
  known.set(reader, doubtOf);
  return doubtOf(event);
}

function createDoubts(reader: RunReader) {
  const execsOf = memoised((toolCall: string) => [...reader.events({ kinds: ["exec"], toolCall })], 1);
  const gits = once(() => gitProcesses(reader));

  function mayNotHaveHappened(event: RunEvent): boolean {
    // `mkdir -p` may find its folder there already.
    if (event.kind === "write" && event.directory) return true;
    if (event.outcome !== "unknown") return false;
    if (event.kind === "exec" || ("path" in event && isGlob(event.path))) return true;
    // What a program that did start was told to do is an attempt, however it ended.
    const program = execsOf(event.toolCall ?? "").findLast(({ id }) => ordinalOf(id) < ordinalOf(event.id));
    return program?.outcome === "unknown";
  }

  return (event: RunEvent): Doubt | undefined => {
    if (event.inferred) return mayNotHaveHappened(event) ? "outcome" : undefined;
    if (event.blocked || !("path" in event) || /^(read|list|exec)$/.test(event.kind)) return undefined;
    const commands = gits().get(`${event.turn} ${event.pid}`);
    return commands?.some((git) => takesFromCommit(git, changedPath(event))) ? "author" : undefined;
  };
}

/** For each git process, by turn and pid, its command and those of the git processes above it. */
function gitProcesses(reader: RunReader) {
  const found = new Map<string, { args: string[]; cwd: string }[]>();
  for (const exec of reader.events({ kinds: ["exec"] })) {
    const { turn, pid, ppid, cwd, argv, outcome } = exec;
    if (outcome === "failed") continue;
    const reading = /(^|\/)git$/.test(argv[0] ?? "") && readingsOf(exec).at(-1);
    if (!reading) found.delete(`${turn} ${pid}`);
    else
      found.set(`${turn} ${pid}`, [
        { args: reading.argv.slice(1), cwd },
        ...(found.get(`${turn} ${ppid}`) ?? []),
      ]);
  }
  return found;
}
