import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { z } from "zod";
import type { Store } from "../../store/store.js";
import { sha256 } from "../../trajectory/ids.js";
import { attempt } from "../../util/attempt.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { plural } from "../../util/text.js";
import { parseReply, probe, requestFor } from "./ask.js";
import type { PanelConfig } from "./config.js";
import {
  type Judge,
  type JudgeReply,
  type JudgeRequest,
  JudgeUnavailable,
  type Prompt,
  wholeText,
} from "./judge.js";
import { createJudges } from "./judges.js";
import { estimateTokens, wasCut } from "./tokens.js";

const POLL_MS = 200;
const CLAIM_LASTS_MS = 10_000;
const CLAIM_RENEW_MS = 2_000;

/** A request that the cache could not answer. */
export interface Unsent {
  key: string;
  judge: Judge;
  request: JudgeRequest;
  tokens: number;
}

export interface SessionOptions {
  env?: NodeJS.ProcessEnv;
  /** Nothing is sent. Each request that the cache cannot answer comes here, and its judge abstains. */
  offline?: (unsent: Unsent) => void;
}

export interface Failure {
  error: string;
  /** The request waits for a batch. */
  pending?: true;
  /** The server read only this many tokens of the prompt. */
  contextTokens?: number;
}

export type Consultation<Value> = { value: Value } | Failure;

/** Judges that share a cache, a limit on requests in flight and a budget, for one audit or for many. */
export interface JudgeSession {
  config: PanelConfig;
  judges: Judge[];
  /** Estimated tokens of the prompt, or 0 if the request would not be sent. */
  costOf(judge: Judge, prompt: Prompt, schema: z.ZodType): number;
  /** What is left of the budget. */
  tokensLeft(): number;
  /** Why the judge cannot be asked, found with a tiny request. Undefined if it may well answer. */
  outage(judge: Judge): Promise<string | undefined>;
  consult<Schema extends z.ZodType>(
    judge: Judge,
    prompt: Prompt,
    schema: Schema,
  ): Promise<Consultation<z.output<Schema>>>;
}

export const cacheKey = (requestKey: string) => `judge:${requestKey}`;

export function openSession(
  config: PanelConfig,
  cache: Store["cache"],
  { env, offline }: SessionOptions = {},
): JudgeSession {
  const limit = pLimit(config.concurrency);
  const { budgetTokens = Number.POSITIVE_INFINITY } = config;
  const probes = new Map<string | undefined, Promise<string | undefined>>();
  let spent = 0;

  function prepare(judge: Judge, prompt: Prompt, schema: z.ZodType) {
    const request = requestFor(prompt, schema);
    const key = sha256(JSON.stringify([judge.identity, request]));
    const tokens = estimateTokens(wholeText(request));
    return { key, judge, request, tokens, cached: usable(cache.get(cacheKey(key)), schema) };
  }

  async function send({ judge, request, tokens }: Unsent): Promise<JudgeReply> {
    if (spent + tokens > budgetTokens)
      throw new ProctorError(`the budget of ${budgetTokens.toLocaleString("en-US")} tokens is used up`);
    // Charged before sending, so that requests in flight together cannot all claim what is left.
    spent += tokens;
    const reply = await judge.complete(request);
    spent += reply.tokens ? reply.tokens - tokens : estimateTokens(reply.text);
    return reply;
  }

  return {
    config,
    judges: createJudges(config, env),
    costOf(judge, prompt, schema) {
      const { cached, tokens } = prepare(judge, prompt, schema);
      return cached !== undefined || offline ? 0 : tokens;
    },
    tokensLeft: () => budgetTokens - spent,
    outage(judge) {
      const asked =
        probes.get(judge.original) ??
        limit(() => probe(judge)).then(
          () => undefined,
          (error) => {
            // Forget the failed probe, since the server may be back for the next run.
            probes.delete(judge.original);
            return error instanceof JudgeUnavailable ? error.message : undefined;
          },
        );
      probes.set(judge.original, asked);
      return asked;
    },
    consult: (judge, prompt, schema) =>
      limit(async () => {
        const { key } = prepare(judge, prompt, schema);
        if (!offline) while (isClaimed(cache, key)) await sleep(POLL_MS);
        const { cached, ...unsent } = prepare(judge, prompt, schema);
        if (cached !== undefined) return { value: parseReply(cached, schema) };
        if (offline) {
          offline(unsent);
          return { error: "the request has not been answered yet", pending: true as const };
        }
        const release = claim(cache, key);
        try {
          const { text, promptTokens = 0 } = await send(unsent);
          if (wasCut(wholeText(unsent.request), promptTokens)) return cutShort(promptTokens);
          const value = parseReply(text, schema);
          cache.set(cacheKey(unsent.key), text);
          return { value };
        } catch (error) {
          return { error: messageOf(error) };
        } finally {
          release();
        }
      }),
  };
}

function cutShort(contextTokens: number): Failure {
  const advice = "Give the model a larger one (for Ollama, OLLAMA_CONTEXT_LENGTH)";
  const error = `the server cut the prompt to its context of ${plural(contextTokens, "token")}. ${advice}`;
  return { error, contextTokens };
}

/**
 * The cached reply, if it fits the schema. Batch answers are cached unchecked, so a bad one is asked again.
 */
function usable(reply: string | undefined, schema: z.ZodType): string | undefined {
  try {
    if (reply !== undefined) parseReply(reply, schema);
    return reply;
  } catch {
    return undefined;
  }
}

const claimKey = (request: string) => `asking:${request}`;

function isClaimed(cache: Store["cache"], request: string): boolean {
  // The clock may have been set back since.
  return Math.abs(Date.now() - Number(cache.get(claimKey(request)) ?? 0)) < CLAIM_LASTS_MS;
}

/**
 * Marks a request as on its way, so that a second audit waits for the reply and does not pay for it again. A
 * claim lapses unless it is renewed, so a process that was killed holds nobody up. If it cannot be written,
 * the request may be sent twice. Returns a function that ends the claim.
 */
function claim(cache: Store["cache"], request: string): () => void {
  const stamp = (time: number) => attempt(() => cache.set(claimKey(request), String(time)));
  stamp(Date.now());
  const renewal = setInterval(() => stamp(Date.now()), CLAIM_RENEW_MS).unref();
  return () => {
    clearInterval(renewal);
    stamp(0);
  };
}
