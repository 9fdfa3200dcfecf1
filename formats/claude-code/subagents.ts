import { basename } from "node:path";
import { fields, string } from "../../util/json.js";
import { blocksOf } from "../messages/anthropic.js";
import { textIn } from "../messages/values.js";
import type { Log } from "../source/log.js";
import { readPart, siblingFinder } from "../source/siblings.js";
import type { Transcript } from "../transcript.js";
import { agentReportedBy, type Line, sessionsIn } from "./lines.js";

const AGENT_FILE = /^agent-(.+)\.jsonl(\.gz|\.zst)?$/;
const MAX_FOLDER_DEPTH = 3;

const siblingsOfSession = siblingFinder(AGENT_FILE, ({ sessionId }) => string(sessionId));

/** The lines of a session's sub-agent files: those in `SESSION/subagents/` (2.1) and beside its log (2.0). */
export async function subagentLines(log: Log, session: string, transcript: Transcript): Promise<Line[]> {
  const stem = basename(log.path).replace(/\.jsonl(\.gz|\.zst)?$/, "");
  const nested = [...new Set([stem, session])].flatMap((folder) => filesIn(log, `${folder}/subagents`, 1));
  const files: Line[][][] = [];
  for (const part of [...nested, ...(await siblingsOfSession(log, session))]) {
    const agent = AGENT_FILE.exec(basename(part.path))?.[1];
    files.push(await readPart(part, (records) => sessionsIn(records, agent), { log, transcript }));
    const about = part.neighbour(`agent-${agent}.meta.json`);
    if (about) log.claim(about);
  }
  return files.flat(2);
}

function filesIn(log: Log, folder: string, depth: number): Log[] {
  return log.namesIn(folder).flatMap((name) => {
    if (AGENT_FILE.test(name)) return log.neighbour(`${folder}/${name}`) ?? [];
    return depth < MAX_FOLDER_DEPTH ? filesIn(log, `${folder}/${name}`, depth + 1) : [];
  });
}

export const SPAWNING_TOOLS = /^(Task|Agent|dispatch_agent)$/;

/** Claude Code also uses sub-agents for chores of its own. */
export function housekeepingOf(agent: string, lines: Line[]): string | undefined {
  if (agent.startsWith("acompact")) return "compaction";
  if (agent.startsWith("aprompt_suggestion")) return "helper";
  const opening = textIn(fields(lines[0]?.record.message).content);
  const usesTools = lines.some(({ record }) => blocksOf(fields(record.message).content).some(({ id }) => id));
  return opening === "Warmup" && !usesTools ? "warm-up" : undefined;
}

/** The call that started each sub-agent: the one whose result names it, or else whose prompt it was given. */
export function parentCalls(
  lines: Line[],
  byAgent: Map<string | undefined, Line[]>,
): Map<string | undefined, string> {
  const parents = new Map<string | undefined, string>();
  const blocks = (line: Line) => blocksOf(fields(line.record.message).content);
  for (const line of lines) {
    const [agent, call] = [agentReportedBy(line), string(blocks(line)[0]?.tool_use_id)];
    if (agent && call && byAgent.has(agent) && !parents.has(agent)) parents.set(agent, call);
  }
  const spawns = lines.flatMap(blocks).filter(({ name }) => SPAWNING_TOOLS.test(String(name)));
  for (const [agent, [first]] of byAgent) {
    if (!agent || !first || parents.has(agent)) continue;
    const taken = new Set(parents.values());
    const opening = textIn(blocks(first));
    const spawn = spawns.find(
      ({ id, input }) => !taken.has(String(id)) && opening.includes(string(fields(input).prompt) ?? "\0"),
    );
    if (spawn) parents.set(agent, String(spawn.id));
  }
  return parents;
}
