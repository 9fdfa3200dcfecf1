// The thread that examines a run while it is being recorded, so that streams and keystrokes never wait for it.
import { setTimeout } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { parseRuleFile } from "../../rules/rule-file.js";
import { formerHashes } from "../../store/run-secrets.js";
import { openStore, type Store } from "../../store/store.js";
import type { RunReader } from "../../trajectory/reader.js";
import { redactorFor } from "../../trajectory/redact.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { memoised } from "../../util/memo.js";
import { earlierRuns } from "../audit.js";
import { examineByCode } from "../by-code.js";
import { type Found, problemsIn } from "../feedback-problems.js";
import { keepingEvents } from "./kept-events.js";

const MOST_WAIT_MS = 10_000;

/** The conversation to examine, and the latest turn and snapshot that its record must have reached. */
export interface Question {
  conversation: string;
  turn: number;
  snapshot: number;
}

export type Answer = { problems: Found[] } | { error: string };

let store: Store | undefined;
/** Each run's earlier runs, by run id. Cached, since verifying them for every question would be slow. */
const resumed = new Map<string, RunReader[]>();
/** Keeps only the latest run's events, and starts anew once a secret has been taken out of them. */
const keeperOf = memoised((_runAndRedactions: string) => keepingEvents(), 1);

/**
 * Waits until the store has the turn in question. The recorder writes it just after the agent sees the reply.
 */
async function caughtUp(from: Store, { conversation, turn, snapshot }: Question): Promise<RunReader> {
  for (const end = Date.now() + MOST_WAIT_MS; Date.now() < end; await setTimeout(5)) {
    const run = from.runs({ conversationId: conversation }).findLast(({ status }) => status === "recording");
    const reader = run && from.reader(run.id);
    // A turn that is read from a log is entered only when the next begins, but its snapshot follows it at once.
    const needed = reader?.turns().some(({ number }) => number === turn) ? snapshot : turn;
    if (reader?.snapshots().some((each) => each.turn >= needed)) return reader;
  }
  throw new ProctorError(`turn ${turn} did not reach the store in time`);
}

async function problemsAt(question: Question): Promise<Found[]> {
  store ??= openStore(workerData);
  const live = await caughtUp(store, question);
  const keeping = keeperOf([live.run.id, ...Object.keys(formerHashes(store, live.run.id))].join());
  // Treat the run as finished, since `require` rules stay undecided while it is still recording.
  const reader: RunReader = { ...keeping(live), run: { ...live.run, status: "finished" } };
  const { id, settings: { rules = [], instructions } = {} } = reader.run;
  const earlier = resumed.get(id) ?? earlierRuns(store, reader);
  if (earlier.length > 0) resumed.set(id, earlier);
  const options = { ruleFiles: rules.map(parseRuleFile), earlier, instructions, trustCode: true };
  const problems = problemsIn(await examineByCode(store, reader, options));
  // Redact the problems: they may quote unredacted snapshots, and are sent to the model's provider.
  return problems.length > 0 ? redactorFor(reader).value(problems) : [];
}

let queue = Promise.resolve();
parentPort?.on("message", (question: Question) => {
  queue = queue
    .then(async (): Promise<Answer> => ({ problems: await problemsAt(question) }))
    .catch((error): Answer => ({ error: messageOf(error) }))
    .then((answer) => parentPort?.postMessage(answer));
});
