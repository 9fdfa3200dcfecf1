import { CUT_OFF } from "../trajectory/run.js";
import type { Trajectory } from "../trajectory/trajectory.js";
import type { TestResult } from "../trajectory/verdict.js";
import type { Fields } from "../util/json.js";
import { buildTrajectory } from "./build.js";
import { type Format, UnknownFormatError } from "./format.js";
import { loadInference } from "./infer/events.js";
import { readInspectArchive } from "./inspect/import.js";
import { FORMATS } from "./list.js";
import { OPENCODE_DATABASE, readOpenCodeDatabase } from "./opencode/database.js";
import type { Log } from "./source/log.js";
import type { Transcript } from "./transcript.js";

export interface LoggedRun {
  trajectory: Trajectory;
  /** The result of the task's tests, if the log has one. */
  tests?: TestResult;
}

/** How many records are tried to recognise a format. A log can start with many that are only bookkeeping. */
const RECORDS_TO_RECOGNISE = 2000;

function isZip(head: Buffer): boolean {
  return head.toString("latin1", 0, 2) === "PK";
}

/**
 * The runs in one log, whatever its format.
 *
 * @example
 * for await (const { trajectory } of readLog(openLog("run.traj.json"))) console.log(trajectory.calls.length);
 */
export async function* readLog(log: Log): AsyncGenerator<LoggedRun> {
  for await (const { format, transcript } of readTranscripts(log))
    yield await loggedRunOf(transcript, { file: log.name, format });
}

export async function loggedRunOf(
  transcript: Transcript,
  source: { file: string; format: string },
): Promise<LoggedRun> {
  const trajectory = buildTrajectory(transcript, source, await loadInference());
  return { trajectory, tests: transcript.facts.tests };
}

/** The conversations in one log, before any event is inferred from them. */
export async function* readTranscripts(log: Log): AsyncGenerator<{ format: string; transcript: Transcript }> {
  const { format, transcripts } = await recognise(log);
  for await (const transcript of transcripts) {
    const { status, instanceId, conversationId } = transcript.facts;
    // A run that failed before the first reply still counts, if its log names it and says that it ended.
    const ended = (status === "finished" || status === "crashed") && (instanceId ?? conversationId);
    if (transcript.turns.length === 0 && transcript.gaps.length > 0 && !ended)
      throw new UnknownFormatError(`${log.name}: it is in an unknown format, which only resembles ${format}`);
    if (transcript.turns.length === 0 && !ended) continue;
    if (log.cutOffAt !== undefined) transcript.warnings.add(cutOffWarning(log));
    yield { format, transcript };
  }
}

export function cutOffWarning(log: Log): string {
  return `The last line (${log.cutOffAt}) ${CUT_OFF}`;
}

async function recognise(log: Log): Promise<{ format: string; transcripts: AsyncIterable<Transcript> }> {
  if (isZip(log.head)) return { format: "inspect", transcripts: readInspectArchive(log) };
  if (OPENCODE_DATABASE.test(log.path)) return { format: "opencode", transcripts: readOpenCodeDatabase(log) };
  const records = log.records();
  const head: Fields[] = [];
  let format: Format | undefined;
  while (!format && head.length < RECORDS_TO_RECOGNISE) {
    const next = await records.next();
    if (next.done) break;
    head.push(next.value);
    format = FORMATS.find((candidate) => candidate.recognises(next.value));
  }
  if (!format) {
    await records.return(undefined);
    const known = FORMATS.map(({ name }) => name).join(", ");
    throw new UnknownFormatError(`${log.name}: it is in an unknown format. Proctor reads ${known}`);
  }
  async function* all() {
    yield* head.splice(0);
    yield* records;
  }
  return { format: format.name, transcripts: format.read(all(), log) };
}
