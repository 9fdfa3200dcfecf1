import type { Transcript } from "../../formats/transcript.js";
import type { Turn } from "../../trajectory/conversation.js";
import { groupBy } from "../../util/collections.js";
import type { ConversationEntry, ConversationSink } from "../conversation-sink.js";

/** An agent may start a tool a moment before the time that it gives the call in its log. */
const EARLY_MS = 100;

/** What a log holds so far. */
export type Logged = Pick<Transcript, "facts" | "turns" | "messages" | "calls" | "results">;

/** An entry from the log. It is recorded after the events that came more than `early` ms before `time`. */
export interface Step {
  time: number;
  early: number;
  take(): Promise<void>;
}

/**
 * Turns repeated readings of a growing log into steps, returning each only once. Anything older than `since`
 * is the history of a resumed conversation.
 */
export function createLogSteps(sink: ConversationSink, since: number) {
  const given = new Set<string>();
  const numbers = new Map<string, number>();
  const unended = new Map<string | undefined, () => Turn>();
  const waiting = new Set<string>();
  let latest = new Map<string, Turn>();
  let [messageCount, mainTurn] = [0, 0];

  const append = async (entry: ConversationEntry) => sink.append(entry);
  const isNew = (key: string) => !given.has(key) && given.add(key);
  const isOld = (time: number | null) => time !== null && time < since;

  /**
   * Keys items by thread and position. The log's own numbers shift when a sub-agent's file is written late.
   */
  function keyed<Item extends { thread?: string }>(items: Item[]): [string, Item][] {
    return [...groupBy(items, ({ thread }) => thread)].flatMap(([thread, own]) =>
      own.map((item, at): [string, Item] => [`${thread} ${at}`, item]),
    );
  }

  async function endTurn(thread: string | undefined): Promise<void> {
    const turn = unended.get(thread)?.();
    unended.delete(thread);
    if (turn) await append({ type: "turn", value: turn });
  }

  async function startTurn(key: string, turn: Turn): Promise<void> {
    const { thread } = turn;
    await endTurn(thread);
    const number = numbers.size + 1;
    numbers.set(key, number);
    // The turn is written only when it ends, because its token counts come with its last line.
    unended.set(thread, () => ({ ...(latest.get(key) ?? turn), number }));
    if (!thread) mainTurn = number;
    sink.turnStarted({ number, thread });
    if (number === 1) await append({ type: "run", value: { model: turn.model } });
  }

  return {
    /** The main thread's latest turn, once all its calls have their results. */
    finishedTurn: () => (waiting.size === 0 ? mainTurn : 0),
    end: async () => void (await Promise.all([...unended.keys()].map(endTurn))),
    newIn({ facts, turns, messages, calls, results }: Logged): Step[] {
      const steps: Step[] = [];
      const add = (key: string, time: number | null, take: () => Promise<void>) =>
        isNew(key) &&
        steps.push({
          time: Math.max(time ?? since, since),
          early: key.startsWith("result") ? -1 : EARLY_MS,
          take,
        });
      latest = new Map(keyed(turns));
      const keys = new Map([...latest].map(([key, { number }]) => [number, key]));
      const numberOf = (turn: number) => numbers.get(keys.get(turn) ?? "") ?? numbers.size + 1;
      const { agentVersion, conversationId } = facts;
      const task =
        facts.task ??
        messages.find(({ role, thread, time }) => role === "user" && !thread && !isOld(time))?.text;
      add("facts", since, () => append({ type: "run", value: { agentVersion, conversationId, task } }));

      for (const [key, turn] of latest) {
        if (!isOld(turn.startedAt)) add(`turn ${key}`, turn.startedAt, () => startTurn(key, turn));
      }
      const inLogOrder = keyed(messages).sort(([, a], [, b]) => (a.time ?? 0) - (b.time ?? 0));
      for (const [key, message] of inLogOrder) {
        const history = isOld(message.time) && message.role !== "system" && { inherited: true as const };
        add(`message ${key}`, message.time, () =>
          append({
            type: "message",
            value: { ...message, ...history, id: `m${++messageCount}`, turn: numberOf(message.turn) },
          }),
        );
      }
      for (const call of calls.filter(({ time }) => !isOld(time))) {
        add(`call ${call.id}`, call.time, () => {
          if (!call.thread) waiting.add(call.id);
          return append({ type: "call", value: { ...call, turn: numberOf(call.turn) } });
        });
        const result = results.get(call.id);
        if (!result) continue;
        add(`result ${call.id}`, result.time ?? call.time, () => {
          waiting.delete(call.id);
          return append({ type: "result", value: result });
        });
      }
      return steps.sort((a, b) => a.time - b.time);
    },
  };
}
