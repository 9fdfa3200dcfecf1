import type { ToolCall, ToolResult } from "../../trajectory/conversation.js";
import { newRunId } from "../../trajectory/ids.js";
import type { Run } from "../../trajectory/run.js";
import { UNREACHABLE } from "../../util/outbound.js";
import type { RunLog } from "../attribution/log.js";
import type { OpenCall } from "../attribution/open-calls.js";
import type { Capture } from "../capture/capture.js";
import type { ConversationEntry, ConversationSink } from "../conversation-sink.js";
import { cutSnapshot } from "./cut-snapshot.js";
import { createRunLog } from "./run-log.js";
import type { Session } from "./session.js";

const UNANSWERED = { level: "none", reason: "The model was asked, but no reply of it arrived" } as const;

export interface Conversation {
  log: RunLog;
  /** The latest turn of the main thread, which names the next snapshot. */
  mainTurn: number;
}

/** Ties what the model proxy reports to the processes and files: one run for each conversation. */
export function createConversations(
  session: Session,
  onResult: (call: OpenCall, result: ToolResult) => Promise<void>,
) {
  const { primary, calls, store } = session;
  const initial: Run = { ...primary.run };
  const all: Conversation[] = [];
  /** Why the upstream could not be reached, until a reply arrives. Not every agent shows that. */
  let failure: string | undefined;
  const settling = new Set<Promise<void>>();
  const bursts = createBursts(session);
  /** True just after the capture was flushed, when another flush would add nothing. */
  let justCaughtUp = false;

  /**
   * On the first model request, reattributes the events so far: they were an agent's start-up, not a script.
   */
  function noteFirstRequest(): void {
    if (session.modelWasAsked) return;
    session.modelWasAsked = true;
    const { adapter } = session.attributor;
    primary.turn = 0;
    primary.reattribute(({ actor, launch }) => ({
      turn: 0,
      toolCall: null,
      actor: actor === "agent" && (launch || !adapter.isUnknown) ? "harness" : actor,
    }));
    if (!adapter.isUnknown) primary.update({ agent: adapter.name });
    const { coverage } = primary.run;
    if (coverage.model.level === "none") primary.update({ coverage: { ...coverage, model: UNANSWERED } });
  }

  async function mainRequest(conversation: Conversation): Promise<void> {
    const { log, mainTurn } = conversation;
    const capture = await session.capture;
    if (log === primary && mainTurn === 0) {
      await capture.flush();
      return noteFirstRequest();
    }
    if (bursts.isQuiet()) {
      await endCalls(log, capture.flush());
      if (bursts.isQuiet()) return bursts.repeatSnapshot(log, mainTurn);
    }
    const { openForWriting } = await endCalls(log, capture.hold());
    const cut = cutSnapshot(session, log, { turn: mainTurn, openForWriting }).finally(capture.release);
    store.track(cut, 1);
    bursts.noteSnapshot(cut);
    // Wait for the snapshot if capture cannot hold back changes: portable capture never can, and no tracer
    // can hold an MCP server's write to a file that is already open.
    const mayWriteAtOnce = session.attributor.adapter.mcpCallsAreTurns && openForWriting.length > 0;
    if (log.run.capture === "portable" || mayWriteAtOnce) await cut;
  }

  /** Closes the main thread's calls, once the capture has reported all that they did. */
  async function endCalls<Answer>(log: RunLog, caughtUp: Promise<Answer>): Promise<Answer> {
    const answer = await caughtUp;
    justCaughtUp = true;
    beforeNextInput(() => {
      justCaughtUp = false;
    });
    await Promise.all(settling);
    calls.close((open) => open.log === log && !open.call.thread);
    return answer;
  }

  /**
   * Closes a call that has its result, after flushing the capture, since its events may still be on their
   * way.
   */
  async function settle(log: RunLog, entry: ConversationEntry & { type: "result" }): Promise<void> {
    const open = calls.all.find((each) => each.log === log && each.call.id === entry.value.toolCall);
    if (!open) return;
    await (await session.capture).flush();
    await onResult(open, entry.value);
    calls.close((each) => each === open);
  }

  async function learn(log: RunLog, { task, ...fields }: Partial<Run>): Promise<void> {
    log.update(task !== undefined && initial.task === undefined ? { ...fields, task } : fields);
    const continues =
      fields.conversationId && (await store.call("earlierRun", fields.conversationId, log.run.id));
    if (continues) log.update({ continues });
  }

  async function openCall(log: RunLog, call: ToolCall): Promise<void> {
    // Flush first, so that earlier events are not attributed to this call and repeated reads are reported
    // again.
    if (!justCaughtUp) await (await session.capture).flush();
    calls.add(log, call);
  }

  function append(log: RunLog, entry: ConversationEntry): Promise<void> | undefined {
    if (entry.type === "run") return void store.track(learn(log, entry.value), 1);
    log.append(entry);
    if (entry.type === "sideRequest" && entry.value.error?.startsWith(UNREACHABLE))
      failure = entry.value.error;
    if (entry.type === "turn" && !bursts.isQuiet()) void log.flush();
    if (entry.type === "result") {
      const settled: Promise<void> = settle(log, entry).finally(() => settling.delete(settled));
      settling.add(settled);
      store.track(settled, 1);
    }
    return entry.type === "call" ? openCall(log, entry.value) : undefined;
  }

  function open(): ConversationSink {
    const { agent, baseCommit, taskFacts } = primary.run;
    const own = { id: newRunId(), agent, baseCommit, taskFacts, startedAt: Date.now() };
    const log = all.length === 0 ? primary : createRunLog(store, { ...initial, ...own });
    const conversation = { log, mainTurn: 0 };
    all.push(conversation);
    return {
      mainRequest: () => mainRequest(conversation),
      turnStarted({ number, thread }) {
        noteFirstRequest();
        failure = undefined;
        if (log.run.coverage.model.level === "none")
          log.update({ coverage: { ...log.run.coverage, model: session.modelCoverage } });
        log.turn = Math.max(log.turn, number);
        if (!thread) conversation.mainTurn = number;
      },
      append: (entry) => append(log, entry),
      providerEvent: (event, cause) => void log.record(event, { ...cause, actor: "agent" }),
    };
  }

  return {
    open,
    settled: () => Promise.all(settling),
    failure: () => failure,
    all: (): Conversation[] => (all.length > 0 ? all : [{ log: primary, mainTurn: 0 }]),
  };
}

/**
 * For this long after a snapshot, a turn that changed nothing reuses it. Outside changes wait for a later
 * one.
 */
const BURST_MS = 20;

/**
 * Reuses the latest snapshot during bursts of MCP calls that change nothing. Each call is a turn, and a
 * program can make thousands a second.
 */
function createBursts({ attributor, ledger, primary, store }: Session) {
  let latest: { time: number; tree: Promise<string> } | undefined;
  // Only a tracer can vouch that nothing has changed.
  const mayRepeat = attributor.adapter.mcpCallsAreTurns && primary.run.capture !== "portable";

  return {
    noteSnapshot(tree: Promise<string>): void {
      if (mayRepeat) latest = { time: performance.now(), tree };
    },
    isQuiet: () => latest !== undefined && performance.now() - latest.time < BURST_MS && !ledger.hasChanges(),
    repeatSnapshot(log: RunLog, turn: number): void {
      const time = Date.now();
      const repeated = latest?.tree.then((tree) =>
        log.append({ type: "snapshot", value: { turn, time, tree } }),
      );
      if (repeated) store.track(repeated, 1);
    },
  };
}

/** Runs `work` after every promise that is ready, and before any further input is read. */
function beforeNextInput(work: () => void): void {
  queueMicrotask(() => process.nextTick(work));
}

/** Wraps a capture so that flushes requested with no input in between share one flush. */
export function sharingFlushes(capture: Capture): Capture {
  let shared: Promise<void> | undefined;
  function flush(): Promise<void> {
    beforeNextInput(() => {
      shared = undefined;
    });
    shared ??= capture.flush();
    return shared;
  }
  return { ...capture, flush };
}
