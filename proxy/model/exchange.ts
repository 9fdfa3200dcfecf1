import { createReply, type Reply } from "../../formats/wire/reply.js";
import { messageOf } from "../../util/error.js";
import { recordGap, type Thread } from "./conversation/conversation.js";
import { divide } from "./conversation/history.js";
import type { Placement } from "./conversation/placement.js";
import { appendAll, type Ending, type Recording } from "./conversation/recording.js";
import { resultEntries } from "./conversation/request-entries.js";
import { recordSideRequest } from "./conversation/side-request.js";
import { recordTurn } from "./conversation/turn.js";
import type { ModelRequest } from "./request.js";

/** Parsing a larger request is put off briefly, so that it does not delay the first byte of the reply. */
const LARGE_REQUEST_BYTES = 256 * 1024;
const READ_DELAY_MS = 5;
/** Side requests whose text is not recorded, because it only repeats the conversation. */
const NOT_WORTH_KEEPING = ["token count", "warm-up"];

/** One request and its reply on their way into the record. Nothing here throws: a failure leaves a gap. */
export interface Exchange {
  /** The reply so far, which the wire format's parser fills in. */
  reply: Reply;
  requestSent(bytes: number): void;
  /** Resolves when what `reply` holds so far may reach the agent. */
  update(): Promise<void>;
  end(ending: Ending): Promise<void>;
  gap(what: string, error: unknown): void;
}

export function leaveGap(placement: Placement, what: string, error: unknown, thread?: Thread): void {
  try {
    const { conversation } = thread ?? placement.current();
    recordGap(conversation, `${what} was not recorded in full: ${messageOf(error)}`);
  } catch {
    // The record itself is failing, which its writer reports. The agent's traffic goes on.
  }
}

export function startExchange(
  placement: Placement,
  provider: string,
  read: () => Promise<ModelRequest>,
): Exchange {
  const time = Date.now();
  const reply = createReply();
  let thread: Thread | undefined;
  let started: Promise<Recording | undefined> | undefined;
  let ended: Promise<void> | undefined;
  let hasGap = false;

  function gap(what: string, error: unknown) {
    if (!hasGap) leaveGap(placement, what, error, thread);
    hasGap = true;
  }

  async function attempt<Value>(what: string, work: () => Promise<Value>): Promise<Value | undefined> {
    try {
      return await work();
    } catch (error) {
      gap(what, error);
      return undefined;
    }
  }

  async function readAndPlace(): Promise<Recording> {
    const whole = await read();
    const request = { ...whole, ...divide(whole) };
    const place = await placement.place(request);
    const { purpose, thread: placed } = place;
    thread = placed;
    const kept = NOT_WORTH_KEEPING.includes(purpose ?? "") ? undefined : request;
    const recording = purpose
      ? recordSideRequest(placed, { purpose, time, provider, request: kept })
      : recordTurn(place, request, { time, provider });
    await attempt("A model request", async () => {
      // Compaction may be the only request that ever holds the latest results.
      if (purpose && purpose !== "compaction" && request.recognised) return;
      await appendAll(placed.conversation, resultEntries(placed, request, time));
      if (!purpose && !placed.name) await placed.conversation.sink.mainRequest();
    });
    return recording;
  }

  function start() {
    started ??= attempt("A model request", readAndPlace);
    return started;
  }

  async function record(work: (recording: Recording) => Promise<void>) {
    const recording = await start();
    if (recording) await attempt("A model reply", () => work(recording));
  }

  async function finish({ status, error }: Ending) {
    reply.endText();
    await record((recording) => recording.update(reply));
    if (thread && reply.replyId) placement.replied(reply.replyId, thread);
    await record((recording) => recording.end(reply, { status, error: reply.error ?? error }));
  }

  function end(ending: Ending) {
    ended ??= finish(ending);
    return ended;
  }

  return {
    reply,
    requestSent(bytes) {
      if (bytes > LARGE_REQUEST_BYTES) setTimeout(start, READ_DELAY_MS);
      else setImmediate(start);
    },
    gap,
    end,
    async update() {
      if (ended || reply.closed) return end({ status: 200 });
      if (reply.begun || reply.complete) await record((recording) => recording.update(reply));
    },
  };
}
