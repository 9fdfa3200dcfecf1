import type { ResultItem } from "../../../formats/wire/format.js";
import type { ToolCall, ToolResult } from "../../../trajectory/conversation.js";
import type { ConversationSink } from "../../conversation-sink.js";
import { createHistory } from "./history.js";

/** Calls that never get a result, as in an aborted reply, are forgotten beyond this number. */
const MAX_AWAITED = 256;

/** The calls of one thread that have no result yet. */
interface AwaitedCalls {
  /**
   * `wireId` is the id that the agent's result will carry. The recorded id differs if that one was not
   * unique.
   */
  add(call: ToolCall, wireId: string | undefined): void;
  list(): ToolCall[];
  /** Pairs results with their calls. `fresh` are the results that no earlier request held. */
  answer(all: ResultItem[], fresh: ResultItem[], time: number): ToolResult[];
}

/** The main line of a conversation, or one sub-agent's. */
export interface Thread {
  conversation: Conversation;
  /** Absent on the main thread. */
  name?: string;
  parentCall?: string;
  calls: AwaitedCalls;
  /** How many of its requests are being answered. */
  inFlight: number;
  /** The system prompt and the tool names of its latest request. */
  setup?: { system: string; tools: string };
  /** The thread's latest reply. `marks` identify its parts (see `markOf`). */
  lastReply?: { turn: number; marks: string[] };
}

/** What is known about one conversation, which becomes one run. */
export interface Conversation {
  sink: ConversationSink;
  history: ReturnType<typeof createHistory>;
  /** How many of each there have been. */
  count: { turns: number; messages: number; sideRequests: number; threads: number };
  callIds: Set<string>;
  /** The latest calls that no sub-agent has been traced to yet. */
  recentCalls: ToolCall[];
}

export function createThread(conversation: Conversation, name?: string, parentCall?: string): Thread {
  return { conversation, name, parentCall, calls: createAwaitedCalls(), inFlight: 0 };
}

/** Starts a conversation and returns its main thread. */
export function openConversation(sink: ConversationSink): Thread {
  const count = { turns: 0, messages: 0, sideRequests: 0, threads: 0 };
  return createThread({ sink, history: createHistory(), count, callIds: new Set(), recentCalls: [] });
}

/** The calls of a thread's latest reply that are still running. */
export function openCalls({ calls, lastReply }: Thread): ToolCall[] {
  return calls.list().filter((call) => call.turn === lastReply?.turn);
}

/**
 * An id for a call that is unique in the conversation: the model's own, with a suffix if it was used before.
 */
export function uniqueCallId({ callIds }: Conversation, wireId: string | undefined): string {
  let id = wireId ?? `call-${callIds.size + 1}`;
  while (callIds.has(id)) id += `-${callIds.size + 1}`;
  callIds.add(id);
  return id;
}

export function recordGap({ sink, count }: Conversation, reason: string): void {
  sink.providerEvent(
    { kind: "gap", time: Date.now(), pid: null, outcome: "unknown", reason, channels: ["model"] },
    { turn: count.turns, toolCall: null },
  );
}

function createAwaitedCalls(): AwaitedCalls {
  let awaited: { call: ToolCall; wireId?: string }[] = [];
  return {
    add(call, wireId) {
      awaited = [...awaited.slice(1 - MAX_AWAITED), { call, wireId }];
    },
    list: () => awaited.map(({ call }) => call),
    answer(all, fresh, time) {
      const answers = new Map<ResultItem, string>();
      // From the end, so that a call that was never answered does not take a later call's result.
      for (const { call, wireId } of awaited.toReversed()) {
        // A unique id may match any result. A name or a reused id could also match an old one, so it gets
        // only fresh ones.
        const result = (wireId === call.id ? all : fresh).findLast(
          (item) => !answers.has(item) && (wireId && item.id ? item.id === wireId : item.name === call.name),
        );
        if (result && (result.id === call.id || fresh.includes(result))) answers.set(result, call.id);
      }
      const answered = new Set(answers.values());
      awaited = awaited.filter(({ call }) => !answered.has(call.id));
      return [...answers].reverse().map(([{ text, isError, exitCode, rejected }, toolCall]) => {
        return { toolCall, time, text, isError: isError || undefined, exitCode, rejected };
      });
    },
  };
}
