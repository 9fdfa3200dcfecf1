import { statSync } from "node:fs";
import { dirname } from "node:path";
import { sha256 } from "../../trajectory/ids.js";
import { fields, parseIfJson, string } from "../../util/json.js";
import { once } from "../../util/memo.js";
import { timeOf } from "../messages/values.js";
import { allRecords, type Log, type LogFolder } from "../source/log.js";
import { type Line, sessionsIn } from "./lines.js";

/** How a session's file starts. */
interface Opening {
  name: string;
  /** The uuid of the conversation's first line. */
  uuid: unknown;
  /** That line has a parent line, so the earlier history is in another file. */
  startsMidway: boolean;
  /** The first time in the file. A fork may note its own start before the lines that it copies. */
  time: number;
  /** The file's creation time matches `time`, which is not so for a copy. */
  isOriginal: boolean;
  /** The uuids of all its lines. Reading them is much quicker than parsing the file, and is done once. */
  ids(): Promise<Set<unknown>>;
}

const SESSION_FILE = /^(?!agent-).*\.jsonl(\.gz|\.zst)?$/;
const ID = /"uuid"\s*:\s*("[^"]*")/g;
const SAME_MOMENT_MS = 2000;
const MOST_OPENING_LINES = 200;
const openings = new WeakMap<LogFolder, Map<string, Promise<Opening[]>>>();

/**
 * The lines that a fork copied from its parent. Claude Code marks them in some versions. In others they show
 * only by standing, with the same ids, in an older session's log in the same folder.
 */
export async function inheritedLines(lines: Line[], log: Log): Promise<Set<Line>> {
  const inherited = new Set(lines.filter(({ record }) => record.forkedFrom));
  if (inherited.size > 0) return inherited;
  const all = await openingsBeside(log);
  const own = all.find(({ name }) => log.path.endsWith(`/${name}`));
  if (!own?.uuid) return inherited;
  const firstReply = lines.find(({ record }) => record.type === "assistant")?.record.uuid;

  for (const other of all) {
    const mayBeParent = other.uuid === own.uuid || (own.startsMidway && other.time < own.time);
    const file = other !== own && mayBeParent ? log.neighbour(other.name) : undefined;
    if (!file || (typeof firstReply === "string" && !(await other.ids()).has(firstReply))) continue;
    const theirs = (await allRecords(sessionsIn(file.records())).catch(() => [])).flat();
    if (
      sessionOf(theirs) === sessionOf(lines) ||
      theirs.some(({ record }) => record.forkedFrom && isOf(lines, record.forkedFrom))
    )
      continue;
    const [ourKeys, theirKeys] = [lines.map(keyOf), theirs.map(keyOf)];
    const [inOurs, inTheirs] = [new Set(ourKeys), new Set(theirKeys)];
    const parting = lines.findIndex(
      ({ record }, at) => record.type !== "attachment" && !inTheirs.has(ourKeys[at] ?? ""),
    );
    const shared = parting < 0 ? lines : lines.slice(0, parting);
    if (!shared.some(({ record }) => record.type === "assistant")) continue;
    // As a last resort, take as parent the session that stopped where the two diverge, or else continued
    // first.
    const wentOnAt = (side: Line[], keys: string[], others: Set<string>) =>
      side.find((_, at) => !others.has(keys[at] ?? ""))?.order ?? -1;
    const later =
      Number(shared.some(({ record }) => record.sessionId === sessionOf(theirs))) -
        Number(theirs.some(({ record }) => record.sessionId === sessionOf(lines))) ||
      own.time - other.time ||
      Number(other.isOriginal) - Number(own.isOriginal) ||
      wentOnAt(lines, ourKeys, inTheirs) - wentOnAt(theirs, theirKeys, inOurs);
    if (later > 0) for (const line of shared) inherited.add(line);
  }
  return inherited;
}

export function sessionOf(lines: Line[]): string | undefined {
  return string(lines.findLast(({ record }) => record.sessionId)?.record.sessionId);
}

function isOf(lines: Line[], origin: unknown): boolean {
  return fields(origin).sessionId === sessionOf(lines);
}

function keyOf({ record }: Line): string {
  return sha256(JSON.stringify([record.uuid, fields(record.message).content]));
}

/** Each folder of an import is looked through once. */
function openingsBeside(log: Log): Promise<Opening[]> {
  const byFolder = openings.get(log.folder) ?? new Map<string, Promise<Opening[]>>();
  const found = byFolder.get(dirname(log.path)) ?? readOpenings(log);
  openings.set(log.folder, byFolder.set(dirname(log.path), found));
  return found;
}

async function readOpenings(log: Log): Promise<Opening[]> {
  const names = log.namesIn(".").filter((name) => SESSION_FILE.test(name));
  const found: Opening[] = [];
  for (const name of names.length > 1 ? names : []) {
    // Skip a broken file here. It is reported when the import reaches it.
    const opening = await openingOf(log, name).catch(() => undefined);
    if (opening) found.push(opening);
  }
  return found;
}

async function openingOf(log: Log, name: string): Promise<Opening | undefined> {
  const file = log.neighbour(name);
  if (!file) return undefined;
  let [time, count] = [0, 0];
  for await (const record of file.records()) {
    time ||= timeOf(record.timestamp) ?? 0;
    if (++count > MOST_OPENING_LINES) break;
    if (record.type !== "user") continue;
    const { uuid, isCompactSummary, parentUuid } = record;
    const startsMidway = Boolean(isCompactSummary || (parentUuid && count === 1));
    const isOriginal = Math.abs(statSync(file.path).birthtimeMs - time) < SAME_MOMENT_MS;
    return {
      name,
      uuid,
      startsMidway,
      time,
      isOriginal,
      ids: once(() => idsIn(file).catch(() => new Set())),
    };
  }
  return undefined;
}

async function idsIn(file: Log): Promise<Set<unknown>> {
  const ids = new Set();
  for await (const batch of file.lines())
    for (const line of batch) for (const [, id = ""] of line.matchAll(ID)) ids.add(parseIfJson(id));
  return ids;
}
