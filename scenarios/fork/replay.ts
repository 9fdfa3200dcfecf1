// Answers an agent's requests with its parent's replies, until they are used up.

import { isFromModel, isText, type WireFormat } from "../../formats/wire/format.js";
import { wireFormatOf } from "../../formats/wire/list.js";
import { markOf } from "../../proxy/model/conversation/history.js";
import { type ModelRequest, readRequest } from "../../proxy/model/request.js";
import type { Steer } from "../../proxy/model/steer.js";
import type { Turn } from "../../trajectory/conversation.js";
import { isRedactionOf } from "../../trajectory/redact.js";
import { groupBy } from "../../util/collections.js";
import { type Fields, objects } from "../../util/json.js";
import { type ScriptedReply, startScriptedModel } from "../scripted/server.js";
import type { ForkPlan } from "./plan.js";

const NOT_RECORDED = { text: "The record holds no reply to this." };

export interface ReplayOptions {
  /** Turns the parent's paths into the fork's. */
  move(text: string): string;
  /** The first live request waits for this. */
  beforeLive(): Promise<void>;
}

export interface Replay {
  steer: Steer;
  /** For each of the fork's first turns, the parent's turn that it repeats, if the record had one. */
  served: (Turn | undefined)[];
  close(): Promise<void>;
}

export async function startReplay(plan: ForkPlan, { move, beforeLive }: ReplayOptions): Promise<Replay> {
  const { parent, turns, fork, messageAt } = plan;
  const said = groupBy(parent.messages(), ({ turn }) => turn);
  const calls = groupBy(parent.calls(), ({ turn }) => turn);
  const waiting = groupBy(turns, ({ thread }) => thread);
  /** The parent's name for each of the fork's sub-agents. */
  const threads = new Map<string, string | undefined>();
  const served: Replay["served"] = [];
  const replies: ScriptedReply[] = [];
  const interject = fork.message !== undefined && messageAt === undefined && interjection(fork.message);
  let live: Promise<void> | undefined;

  // Each reply has a path of its own, since requests may overtake each other.
  const server = await startScriptedModel(({ path }) => replies[Number(path.split("/")[1])] ?? NOT_RECORDED, {
    usage: { input: 0, output: 0 },
  });

  const textsOf = (turn: number, role: string) =>
    (said.get(turn) ?? []).filter((each) => each.role === role).map(({ text }) => move(text));

  /** Reasoning is left out: providers take it back only with a signature, which the record does not keep. */
  function replyOf({ number, model }: Turn, { callInText }: ModelRequest): ScriptedReply {
    const moved = (_: string, value: unknown) => (typeof value === "string" ? move(value) : value);
    const made = callInText ? [] : (calls.get(number) ?? []);
    return {
      ...(model && { model }),
      text: textsOf(number, "assistant").join("\n\n") || undefined,
      calls: made.map(({ id, name, input }) => ({
        id,
        name,
        input: JSON.parse(JSON.stringify(input ?? {}), moved),
      })),
    };
  }

  /** A sub-agent's id is new each time, so it is known by its prompt. */
  function threadOf(id: string, { items }: ModelRequest): string | undefined {
    if (threads.has(id)) return threads.get(id);
    const prompts = items.filter((item) => isText(item, "user")).map(({ text }) => text);
    const taken = new Set(threads.values());
    const opening = turns.find(
      ({ number, thread }) =>
        thread &&
        !taken.has(thread) &&
        textsOf(number, "user").some((text) => prompts.some((prompt) => isRedactionOf(text, prompt))),
    );
    threads.set(id, opening?.thread);
    return opening?.thread;
  }

  function serve(turn: Turn | undefined, request: ModelRequest) {
    served.push(turn);
    return { answerAt: `${server.url}/${replies.push(turn ? replyOf(turn, request) : NOT_RECORDED) - 1}` };
  }

  const steer: Steer = ({ path, headers, body }) => {
    const format = wireFormatOf(path);
    // Let requests with no body through before the first reply: they are the agent's start-up, such as
    // settings.
    const aside = live || (!body && served.length === 0) ? {} : { answerAt: `${server.url}/side` };
    if (!body || !format) return aside;
    const request = readRequest(format, { path, headers, body });

    if (request.thread && !request.purpose && !live) {
      const thread = threadOf(request.thread, request);
      const turn = thread ? waiting.get(thread)?.shift() : undefined;
      // A sub-agent in the background can outlast the replayed turns.
      const goesOn = thread && parent.turns().some((each) => each.thread === thread && !turns.includes(each));
      return !turn && goesOn ? {} : serve(turn, request);
    }
    if (!request.thread && !request.purpose && !live) {
      const turn = waiting.get(undefined)?.shift();
      if (turn) return serve(turn, request);
      live = beforeLive();
    }
    if (!live) return aside;
    return { ready: live, body: interject && !request.thread ? interject(format, body) : body };
  };

  return { steer, served, close: server.close };
}

/**
 * Gives a function that adds a user's message to requests, in the middle of an answer. The agent never learns of
 * it, so each later request needs it again: after the tool results of the reply that was last in the first one.
 */
export function interjection(text: string): (format: WireFormat, body: Fields) => Fields {
  let anchor: { count: number; mark: string } | undefined;

  return (format, body) => {
    const messages = objects(body.messages);
    const replies = messages.flatMap((message, at) => (message.role === "assistant" ? { message, at } : []));
    const markAt = (count: number) => {
      const { items } = format.readRequest({ messages: [replies[count - 1]?.message] }, "");
      return markOf(items.findLast((item) => isFromModel(item) && !isText(item, "reasoning")) ?? {});
    };
    anchor ??= { count: replies.length, mark: markAt(replies.length) };
    // Stop inserting once compaction has replaced that reply: the summary already covers the message.
    if (messages.length === 0 || replies.length < anchor.count || markAt(anchor.count) !== anchor.mark)
      return body;
    const before = messages.slice(0, replies[anchor.count]?.at);
    const place = before.findLastIndex(({ role }) => role !== "system") + 1;
    return { ...body, messages: messages.toSpliced(place, 0, { role: "user", content: text }) };
  };
}
