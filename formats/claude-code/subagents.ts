import { basename, dirname } from "node:path";
import { string } from "../../trajectory/json.js";
import { firstRecord, type Log, type LogFolder } from "../source/log.js";

const AGENT_FILE = /^agent-.+\.jsonl(\.gz)?$/;
const MAX_FOLDER_DEPTH = 3;

/** For each folder of an import, the names of its sub-agent files by session. */
const siblingIndexes = new WeakMap<LogFolder, Map<string, Map<string, string[]>>>();

/** A session's sub-agent files: those in `SESSION/subagents/` (2.1), and those beside its log (2.0). */
export async function subagentLogs(log: Log, session: string): Promise<Log[]> {
  const stem = basename(log.path).replace(/\.jsonl(\.gz)?$/, "");
  const nested = [...new Set([stem, session])].flatMap((folder) => filesIn(log, `${folder}/subagents`, 1));
  const beside = (await siblingsBySession(log)).get(session) ?? [];
  return [...nested, ...beside].flatMap((path) => log.neighbour(path) ?? []);
}

export function agentIdOf(log: Log): string {
  return basename(log.path).replace(/^agent-|\.jsonl(\.gz)?$/g, "");
}

function filesIn(log: Log, folder: string, depth: number): string[] {
  return log.namesIn(folder).flatMap((name) => {
    if (AGENT_FILE.test(name)) return [`${folder}/${name}`];
    return depth < MAX_FOLDER_DEPTH ? filesIn(log, `${folder}/${name}`, depth + 1) : [];
  });
}

async function siblingsBySession(log: Log): Promise<Map<string, string[]>> {
  const indexes = siblingIndexes.get(log.folder) ?? new Map<string, Map<string, string[]>>();
  siblingIndexes.set(log.folder, indexes);
  const known = indexes.get(dirname(log.path));
  if (known) return known;

  const index = new Map<string, string[]>();
  for (const name of log.namesIn(".").filter((candidate) => AGENT_FILE.test(candidate))) {
    const sibling = log.neighbour(name);
    // A broken file is reported when the batch comes to it.
    const first = sibling && (await firstRecord(sibling).catch(() => undefined));
    const session = string(first?.sessionId);
    if (session) index.set(session, [...(index.get(session) ?? []), name]);
  }
  indexes.set(dirname(log.path), index);
  return index;
}
