import { isFromModel, isText } from "../../../formats/wire/format.js";
import type { ToolCall } from "../../../trajectory/conversation.js";
import { sha256 } from "../../../trajectory/ids.js";
import type { ConversationSinks } from "../../conversation-sink.js";
import type { ModelRequest } from "../request.js";
import { createThread, openCalls, openConversation, type Thread } from "./conversation.js";
import { markOf } from "./history.js";
import { callQuotedBy, likelyParent } from "./parent-call.js";

export interface Place {
  thread: Thread;
  /** Set when the request is not a turn. */
  purpose?: string;
  /** The request brings history from before the recording. */
  resumed?: boolean;
}

export interface Placement {
  place(request: ModelRequest): Promise<Place>;
  /**
   * Remembers a reply's thread, since a later request may cite the reply's id instead of sending the history.
   */
  replied(replyId: string, thread: Thread): void;
  /** The main thread that was last active. */
  current(): Thread;
}

const lastPromptOf = ({ items }: ModelRequest) => items.findLast((item) => isText(item, "user"))?.text ?? "";

const hasHistory = ({ items, previousReply }: ModelRequest) =>
  previousReply !== undefined || items.some((item) => isFromModel(item) || isText(item, "summary"));

function setupOf({ items, tools }: ModelRequest) {
  const system = items.filter((item) => isText(item, "system")).map(({ text }) => text);
  return { system: sha256(system.join("\n")), tools: tools.map(({ name }) => name).join() };
}

/** What the requests of one thread have in common: the agent's own ids, or else the first prompt. */
function keyOf({ conversationId, thread = "", items }: ModelRequest): string {
  if (conversationId) return `${conversationId}/${thread}`;
  return sha256(items.find((item) => isText(item, "user"))?.text ?? "");
}

/**
 * Whether this is an unknown agent's side request, such as for a title: no tools and another system prompt.
 */
function isHelper(request: ModelRequest, { setup }: Thread, isKnown: boolean): boolean {
  if (request.recognised || request.tools.length > 0 || !setup) return false;
  const sameSystem = setup.system === setupOf(request).system;
  return setup.tools ? !(sameSystem && isKnown) : !sameSystem && !hasHistory(request);
}

/**
 * Decides which conversation and thread each request belongs to. When in doubt a request stays in the current
 * conversation, because compaction and clearing look like a fresh start and must not split a run. A request
 * from a new process can be neither of those, so it may start another conversation.
 */
export function createPlacement(sinks: ConversationSinks): Placement {
  const mains: Thread[] = [];
  const byKey = new Map<string, Thread[]>();
  let latest: Thread | undefined;
  /** How many of the agent's processes had connected to the proxy when a main thread last began. */
  let askersBefore = 0;
  const workThreads = new Set<string | undefined>();

  function open(): Thread {
    const main = openConversation(sinks.open());
    mains.push(main);
    return main;
  }

  function current(): Thread {
    latest ??= open();
    return latest;
  }

  function knownThread(request: ModelRequest): Thread | undefined {
    const threads = byKey.get(request.previousReply ?? "") ?? byKey.get(keyOf(request)) ?? [];
    const idle = threads.filter((thread) => thread.inFlight === 0);
    // The same task may be attempted several times. A first message rejoins a thread only if that has no
    // reply yet.
    const opensTask =
      request.oneTaskEach && request.items.filter((item) => !isText(item, "system")).length === 1;
    if (opensTask) return idle.find((thread) => !thread.lastReply);
    const lastSaid = request.items.findLast(isFromModel);
    const mark = lastSaid ? markOf(lastSaid) : "";
    return idle.find(({ lastReply }) => lastReply?.marks.includes(mark)) ?? idle.at(-1) ?? threads.at(-1);
  }

  function branch({ conversation }: Thread, parent: ToolCall | undefined, name?: string): Thread {
    conversation.recentCalls = conversation.recentCalls.filter((call) => call !== parent);
    return createThread(conversation, name ?? `agent-${++conversation.count.threads}`, parent?.id);
  }

  /** The sub-agent that an opening request belongs to, for agents that do not say so themselves. */
  function unnamedSubAgent(request: ModelRequest): Thread | undefined {
    const prompt = lastPromptOf(request);
    for (const main of mains) {
      const parent = callQuotedBy(prompt, openCalls(main));
      if (parent) return branch(main, parent);
    }
    const calls = openCalls(current());
    const { tools } = setupOf(request);
    if (request.conversationId || calls.length === 0 || !tools || tools === current().setup?.tools)
      return undefined;
    return branch(current(), likelyParent(prompt, calls) ?? calls[0]);
  }

  /**
   * Whether a similar main thread is still waiting for a reply, which makes this request another
   * conversation's.
   */
  function runsAlongside(request: ModelRequest): boolean {
    const { system, tools } = setupOf(request);
    const isPeer = ({ setup }: Thread) =>
      request.conversationId !== undefined ||
      (tools !== "" && setup?.tools === tools && setup.system === system);
    return mains.some((main) => main.inFlight > 0 && isPeer(main));
  }

  /**
   * Whether the request comes from a new agent process. An unknown agent may start a process for every
   * request, so for it exactly one process must be new, and the request must have tools.
   */
  function isNewProcess(request: ModelRequest, askers: number): boolean {
    if (askersBefore === 0 || request.thread) return false;
    return request.recognised
      ? askers > askersBefore
      : askers === askersBefore + 1 && request.tools.length > 0;
  }

  function newPlace(request: ModelRequest, isNew: boolean): Place {
    if (request.thread) {
      const main = byKey.get(`${request.conversationId}/`)?.[0] ?? current();
      const parent = likelyParent(lastPromptOf(request), main.conversation.recentCalls);
      return { thread: branch(main, parent, request.thread) };
    }
    const resumed = hasHistory(request);
    if (!current().setup) return { thread: current(), resumed };
    if (resumed && !request.conversationId) return { thread: current() };
    if (resumed) return { thread: isNew ? open() : current(), resumed };
    if (request.oneTaskEach) return { thread: open() };
    const independent =
      isNew || (request.headless && request.conversationId !== undefined) || runsAlongside(request);
    return { thread: unnamedSubAgent(request) ?? (independent ? open() : current()) };
  }

  return {
    current,
    replied: (replyId, thread) => void byKey.set(replyId, [thread]),
    async place(request) {
      const { threadId } = request;
      // A thread that has had a turn never becomes housekeeping: the model could fake a memory request to
      // have its own commands excused.
      if (!request.purpose) workThreads.add(threadId);
      else if (request.purpose === "memory" && threadId && !workThreads.has(threadId))
        sinks.upkeep?.(threadId);
      const mayOpen = !request.purpose && !request.thread && !(hasHistory(request) && knownThread(request));
      const askers = (mayOpen && (await sinks.askers?.())) || 0;
      const isNew = isNewProcess(request, askers);
      const alike = knownThread(request);
      // A new process that opens with the same prompt makes another attempt.
      const known = isNew && alike?.lastReply && !request.conversationId ? undefined : alike;
      const isSide = !request.previousReply && isHelper(request, known ?? current(), known !== undefined);
      const purpose = request.purpose ?? (isSide ? "helper" : undefined);
      if (purpose) return { thread: known ?? current(), purpose };

      const place = known ? { thread: known } : newPlace(request, isNew);
      if (askers > 0 && !place.thread.name) askersBefore = askers;
      const key = keyOf(request);
      if (!known) byKey.set(key, [...(byKey.get(key) ?? []), place.thread]);
      if (!request.previousReply || !place.thread.setup) place.thread.setup = setupOf(request);
      if (!place.thread.name) latest = place.thread;
      return place;
    },
  };
}
