import { type Fields, fields, string } from "../../util/json.js";
import { callShapesIn } from "../messages/unread.js";
import { timeOf } from "../messages/values.js";

export interface Line {
  record: Fields;
  /** The sub-agent that it belongs to. */
  agent?: string;
  /** Its time, or the latest before it in its file, so that sorting keeps each file's order. */
  order: number;
}

/** The lines that make up conversations, one list for each session in the file. */
export async function* sessionsIn(
  records: AsyncIterable<Fields>,
  fileAgent?: string,
): AsyncGenerator<Line[]> {
  let lines: Line[] = [];
  let agents = new Map<unknown, string | undefined>();
  let order = 0;
  for await (const given of records) {
    // Early logs are arrays of API messages with no envelope.
    const record: Fields =
      "role" in given && !given.message ? { ...given, type: given.role, message: given } : given;
    const { type, uuid, parentUuid, sessionId, isSidechain, agentId } = record;
    // A resumed session repeats its history under the old id, and stays linked to it.
    const startsAfresh = !isSidechain && !parentUuid && !record.logicalParentUuid && type === "user";
    const previous = lines.at(-1)?.record.sessionId;
    if (startsAfresh && previous && sessionId && sessionId !== previous) {
      yield lines;
      [lines, agents, order] = [[], new Map(), 0];
    }
    if (uuid && agents.has(uuid)) continue;
    // Version 1 names no agent: a sub-agent's lines are a chain of their own.
    const inline = isSidechain ? (string(agentId) ?? agents.get(parentUuid) ?? string(uuid)) : undefined;
    const agent = fileAgent ?? inline;
    agents.set(uuid, agent);
    order = Math.max(order, timeOf(record.timestamp) ?? 0);
    // A progress line repeats what a sub-agent's own log holds.
    const holdsCall = () => type !== "progress" && callShapesIn(record).length > 0;
    if (type === "user" || type === "assistant" || type === "attachment" || holdsCall())
      lines.push({ record, agent, order });
  }
  if (lines.length > 0) yield lines;
}

/** The sub-agent that a result line reports on. */
export function agentReportedBy({ record }: Line): string | undefined {
  return string(fields(record.toolUseResult).agentId);
}
