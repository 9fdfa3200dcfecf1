import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { FinishRequest } from "../../agents/finish-hook.js";
import { AGENTS } from "../../agents/list.js";
import { FEEDBACK_OPENING } from "../../catalog/tools/harness-text.js";
import type { ConversationSink } from "../../proxy/conversation-sink.js";
import { listenOnLoopback } from "../../proxy/model/listen.js";
import type { RecordOptions } from "../../proxy/recorder/options.js";
import { storeLocation } from "../../store/location.js";
import type { Problem } from "../../trajectory/feedback.js";
import { ProctorError } from "../../util/error.js";
import { memoised } from "../../util/memo.js";
import { packagePath } from "../../util/package.js";
import { abridged } from "../../util/text.js";
import { type Found, isOfCheck } from "../feedback-problems.js";
import type { Answer, Question } from "./feedback-worker.js";

const LONGEST_LAG_MS = 5000;

interface Conversation {
  /** Whether its latest turn is a closing reply with this text, which has not been answered yet. */
  hasEndedWith(reply: string | undefined): boolean;
  beforeFinish(): Promise<string | undefined>;
}

export interface Feedback {
  /** For `recordRun`. */
  options: Pick<RecordOptions, "agent" | "watch">;
  /** Returns what went wrong, a sentence each. */
  close(): Promise<string[]>;
}

/** Answers an agent's finish hook with the problems in its run. If anything fails, the agent finishes as usual. */
export async function startFeedback(command: string[], store?: string): Promise<Feedback> {
  const { adapter, finishHook: hook } = AGENTS.find((agent) => agent.adapter.matches(command)) ?? {};
  if (!adapter || !hook) {
    const names = AGENTS.flatMap((agent) => (agent.finishHook ? agent.adapter.name : []));
    throw new ProctorError(
      `--feedback needs an agent that takes a hook at launch (${names.join(", ")}), started by its own command`,
    );
  }
  const examiner = startExaminer(storeLocation(store));
  const conversations = new Map<string | undefined, Conversation>();
  const warnings = new Set<string>();
  const path = `/${randomUUID()}`;
  let [hasEndedTurn, hasAsked] = [false, false];

  /** Wraps a conversation's sink, to track its turns as they are recorded. */
  function follow(sink: ConversationSink): ConversationSink {
    const question: Question = { conversation: "", turn: 0, snapshot: 0 };
    const toTell = createTries();
    const told: Problem[] = [];
    const record = () => sink.append({ type: "run", value: { feedback: [...told] } });
    let [lastCall, lastAsked, nextRehearsal] = [0, 0, 1];
    /** The reply text of the latest turn. */
    let lastText: string | undefined;
    const answerAt = memoised((_turn: number) => examiner.ask(question), 1);

    async function beforeFinish(): Promise<string | undefined> {
      const { turn } = question;
      const hasWorked = lastCall > lastAsked;
      lastAsked = turn;
      const answer = await answerAt(turn);
      if ("error" in answer) warnings.add(`The agent got no feedback: ${answer.error}`);
      const problems = toTell("error" in answer ? [] : answer.problems, hasWorked);
      if (problems.length === 0) return undefined;
      told.push(...problems.map((problem) => ({ ...problem, turn })));
      await record();
      return messageAbout(problems);
    }

    const conversation: Conversation = {
      hasEndedWith: (reply) =>
        question.turn > Math.max(lastCall, lastAsked) &&
        (!reply || (lastText !== undefined && reply.includes(lastText))),
      beforeFinish,
    };

    void record();
    return {
      ...sink,
      turnStarted(turn) {
        sink.turnStarted(turn);
        if (turn.thread) return;
        Object.assign(question, { snapshot: question.turn, turn: turn.number });
        lastText = undefined;
      },
      append(entry) {
        if (entry.type === "run" && entry.value.conversationId) {
          question.conversation = entry.value.conversationId;
          conversations.set(question.conversation, conversation);
        }
        if (
          entry.type === "message" &&
          entry.value.role === "assistant" &&
          !entry.value.thread &&
          !entry.value.sideRequest
        )
          lastText = entry.value.text.trim();
        if (entry.type === "call" && !entry.value.thread) lastCall = entry.value.turn;
        if (entry.type === "turn" && !entry.value.thread && !entry.value.aborted) {
          const isClosing = lastCall < entry.value.number;
          hasEndedTurn ||= isClosing;
          // A closing reply is examined while the agent is still on its way to the hook. Earlier turns warm the
          // worker up: loading grammars and compiling rules takes most of a first examination.
          if (isClosing || question.turn >= nextRehearsal) {
            nextRehearsal = 2 * question.turn;
            void answerAt(question.turn);
          }
        }
        return sink.append(entry);
      },
    };
  }

  /**
   * Waits for the conversation that ended with this reply. One read from the agent's log arrives a moment
   * late.
   */
  async function endedConversation({ conversation: id, reply }: FinishRequest) {
    for (const end = Date.now() + LONGEST_LAG_MS; Date.now() < end; await setTimeout(5)) {
      const conversation = conversations.get(id);
      if (conversation?.hasEndedWith(reply)) return conversation;
    }
    warnings.add("The agent got no feedback on a reply that had not reached the record");
    return undefined;
  }

  const server = await listenOnLoopback({
    async onRequest(incoming, outgoing) {
      if (incoming.url !== path) return void outgoing.writeHead(404).end();
      hasAsked = true;
      const message = await (await endedConversation(hook.read(await json(incoming))))?.beforeFinish();
      outgoing.setHeader("content-type", "application/json").end(JSON.stringify(hook.answer(message)));
    },
    onWebSocket: async (_, socket) => void socket.destroy(),
  });

  return {
    options: {
      agent: {
        ...adapter,
        prepare: (context) =>
          adapter.prepare({ ...context, command: hook.install(context, server.url + path) }),
      },
      watch: (sinks) => ({ ...sinks, open: (...args) => follow(sinks.open(...args)) }),
    },
    async close() {
      await Promise.all([server.close(), examiner.stop()]);
      if (hasEndedTurn && !hasAsked)
        warnings.add(`The agent got no feedback, because it never called the hook. ${hook.silenceAdvice}`);
      return [...warnings];
    },
  };
}

function startExaminer(store: string) {
  const worker = new Worker(packagePath("dist/bundle/feedback-worker.cjs"), {
    workerData: store,
    execArgv: [],
  });
  const waiting: ((answer: Answer) => void)[] = [];
  let failure: Answer | undefined;
  worker.on("message", (answer: Answer) => waiting.shift()?.(answer));
  worker.on("error", ({ message }) => {
    failure = { error: message };
    for (const resolve of waiting.splice(0)) resolve(failure);
  });
  return {
    ask: (question: Question) =>
      new Promise<Answer>((resolve) => {
        if (failure) return resolve(failure);
        waiting.push(resolve);
        worker.postMessage(question);
      }),
    stop: () => worker.terminate(),
  };
}

/** How many times the agent is sent back to fix problems. After that it may finish regardless. */
const MOST_TRIES = 2;
const MOST_LISTED = 10;

/** Decides, each time that one conversation is about to finish, what the agent is told. */
export function createTries() {
  let tries = 0;
  /** Problems from requests that are finished. The agent is not sent back for them again. */
  let settled = new Set<string>();

  /** `hasWorked`: the agent called a tool since its last try. If it only explained itself, it may finish. */
  return (problems: Found[], hasWorked: boolean): Found[] => {
    const open = problems.filter(({ summary }) => !settled.has(summary));
    if (open.length > 0 && tries < MOST_TRIES && (tries === 0 || hasWorked)) {
      tries++;
      // Report a broken rule only once: most cannot be undone, so repeating it would waste a turn.
      for (const problem of open.filter(isOfCheck)) settled.add(problem.summary);
      return open;
    }
    tries = 0;
    settled = new Set(problems.map(({ summary }) => summary));
    return [];
  };
}

export function messageAbout(problems: Found[]): string {
  return [
    FEEDBACK_OPENING,
    ...abridged(
      problems.map(({ summary }) => `- ${summary}`),
      MOST_LISTED,
    ),
    "Put right what you can, and correct anything that you reported wrongly. If the user asked for it, or it cannot be taken back safely, leave it and say so in your reply.",
  ].join("\n");
}
