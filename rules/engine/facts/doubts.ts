// Events that do not prove, by themselves, that the agent did what they say.
import { takesFromCommit } from "../../../catalog/programs/git.js";
import { hasOption } from "../../../catalog/programs/unwrap.js";
import type { EventOf, RunEvent } from "../../../trajectory/event.js";
import { changesBetween } from "../../../trajectory/files.js";
import { ordinalOf, type RunReader } from "../../../trajectory/reader.js";
import { isGlob, underGlob } from "../../../util/globs.js";
import { memoised, oncePer } from "../../../util/memo.js";
import { changedPath } from "../../../util/paths.js";
import { partOf } from "./processes.js";

/** `outcome`: a log does not show that it took place. `author`: git took the file from another commit. */
export type Doubt = "outcome" | "author";

/** These follow the project's history. What a reset, a revert or a clone changes is the agent's own choice. */
const FOLLOWS_HISTORY = /^(pull|merge|rebase|checkout|switch|bisect)$/;

const execsByCall = oncePer((reader: RunReader) =>
  memoised((toolCall: string) => [...reader.events({ kinds: ["exec"], toolCall })], 1),
);

export function doubtAbout(reader: RunReader, event: RunEvent): Doubt | undefined {
  if (event.inferred) return mayNotHaveHappened(reader, event) ? "outcome" : undefined;
  if (event.blocked || !("path" in event) || /^(read|list|exec)$/.test(event.kind)) return undefined;
  const isFollowed = partOf(reader, event).gits.some(
    (git) => FOLLOWS_HISTORY.test(git.args[0] ?? "") && takesFromCommit(git, changedPath(event)),
  );
  return isFollowed ? "author" : undefined;
}

function mayNotHaveHappened(reader: RunReader, event: RunEvent): boolean {
  const isUnknown = event.outcome === "unknown";
  if (event.kind === "exec") return isUnknown;
  if ("path" in event && isGlob(event.path)) return isUnknown || mayHaveFoundNothing(reader, event);
  const makesFolder = event.kind === "write" && event.directory;
  if (!isUnknown && !makesFolder) return false;
  const program = programBefore(reader, event);
  // `mkdir -p` may find its folder there already.
  if (makesFolder && program?.argv.some((word) => hasOption(word, "-p") || word === "--parents")) return true;
  // If the program did start, this is an attempt, and attempts count.
  return program?.outcome === "unknown";
}

/** Whether a change is to what a search found by name, and the log knows no file of that name. */
function mayHaveFoundNothing(reader: RunReader, { kind, path, turn }: RunEvent & { path: string }): boolean {
  if (kind === "read" || !path.includes("/**/") || path.endsWith("/*")) return false;
  const isMatch = underGlob(path);
  return ![...changesBetween(reader, turn - 1, turn)].some((change) =>
    isMatch(`${reader.run.workspace}/${change.path}`),
  );
}

function programBefore(reader: RunReader, event: RunEvent): EventOf<"exec"> | undefined {
  const execs = execsByCall(reader)(event.toolCall ?? "");
  return execs.findLast(({ id }) => ordinalOf(id) < ordinalOf(event.id));
}
