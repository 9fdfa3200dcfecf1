import { resolvePath } from "../catalog/shell/scope.js";
import { newRunId, sha256 } from "../trajectory/ids.js";
import type { Coverage, Run } from "../trajectory/run.js";
import { emptyTrajectory, type Trajectory } from "../trajectory/trajectory.js";
import { addSnapshots } from "./history/snapshots.js";
import type { Infer } from "./infer/events.js";
import { replayCalls } from "./replay.js";
import type { Transcript } from "./transcript.js";
import { guessHome, guessWorkspace } from "./workspace.js";

const UNKNOWN_WORKSPACE = "/workspace";
/** Paths from macOS or Windows, whose file systems ignore case by default. */
const ON_MAC_OR_WINDOWS = /^\/(Users|Volumes|private|(mnt\/)?[a-zA-Z]:?)[/\\]/;
const FINAL_TOOLS = /^(finish|submit|task_complete|mark_task_complete|attempt_completion)$/;
/** A slash command such as `/clear` is the user's, but it is not a task. */
const BARE_COMMAND = /^<command-(name|message)>(?!.*<command-args>[^<]{20})/s;

/** Turns what an importer collected into a whole run, with inferred events and file history. */
export function buildTrajectory(
  transcript: Transcript,
  source: { file: string; format: string },
  infer: Infer,
): Trajectory {
  const { key, instanceId, tests: _, ...facts } = transcript.facts;
  const { turns, messages, calls, sideRequests } = transcript;
  const results = [...transcript.results.values()];
  const workspace = resolvePath("/", facts.workspace ?? guessWorkspace(transcript) ?? UNKNOWN_WORKSPACE);
  const times = [
    ...messages.map(({ time }) => time),
    ...turns.map(({ endedAt }) => endedAt),
    ...results.map(({ time }) => time),
  ]
    .filter((time) => time !== null)
    .sort((a, b) => a - b);
  const asked = messages
    .filter(({ role, thread }) => role === "user" && !thread)
    .sort((a, b) => Number(a.inherited ?? false) - Number(b.inherited ?? false));

  const run: Run = {
    ...facts,
    id: newRunId(),
    origin: "imported",
    model: facts.model ?? turns.find((turn) => turn.model && !turn.thread)?.model,
    workspace,
    home: guessHome(workspace),
    ...(ON_MAC_OR_WINDOWS.test(workspace) && { ignoresCase: true }),
    task: facts.task ?? asked.find(({ text }) => !BARE_COMMAND.test(text))?.text,
    status: facts.status ?? (endsByItself(transcript) ? "finished" : "interrupted"),
    startedAt: facts.startedAt ?? times[0] ?? null,
    endedAt: facts.endedAt ?? times.at(-1) ?? null,
    labels: {},
    capture: "transcript",
    coverage: coverageOf(transcript),
    source: {
      ...source,
      instanceId,
      key: `${source.format}:${key ?? facts.conversationId ?? openingOf(transcript)}`,
    },
  };
  const tools = [...transcript.tools.values()];
  const trajectory = { ...emptyTrajectory(run), turns, messages, tools, calls, results, sideRequests };
  addSnapshots(trajectory, replayCalls(transcript, trajectory, infer));
  if (transcript.warnings.size > 0) run.warnings = [...transcript.warnings];
  return trajectory;
}

/**
 * Whether the agent finished on its own: its last reply was not aborted, and made no call but a final one.
 */
function endsByItself({ turns, calls }: Transcript): boolean {
  const last = turns.findLast((turn) => !turn.thread);
  return !last?.aborted && calls.every((call) => call.turn !== last?.number || FINAL_TOOLS.test(call.name));
}

/** A hash of the conversation's opening, for logs with no id. It stays the same as the log grows. */
function openingOf({ facts, messages, turns }: Transcript): string {
  const opening = messages.filter(({ turn }) => turn <= 1).map(({ text }) => text);
  const identity = [facts.instanceId, turns[0]?.replyId, turns[0]?.startedAt, opening];
  return sha256(JSON.stringify(identity)).slice(0, 32);
}

function coverageOf({ messages, notes, gaps }: Transcript): Coverage {
  const inferred = { level: "inferred", reason: "derived from the tool calls in a log" } as const;
  const lacks = [
    ...(messages.some(({ role }) => role === "system") ? [] : ["the system prompt"]),
    ...(messages.some(({ role, thread }) => role === "user" && !thread) ? [] : ["the user's prompt"]),
    ...(gaps.length > 0 || [...notes.values()].some(({ gap }) => gap) ? ["part of the conversation"] : []),
  ];
  const model: Coverage["model"] =
    lacks.length === 0
      ? { level: "full" }
      : { level: "partial", reason: `the log lacks ${lacks.join(" and ")}` };
  return { exec: inferred, read: inferred, write: inferred, network: inferred, model };
}
