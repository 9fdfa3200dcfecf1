import { onTestFinished } from "vitest";
import type { ConversationEntry, ConversationSink } from "../proxy/conversation-sink.js";
import { startModelProxy } from "../proxy/model/proxy.js";
import { type Script, startScriptedModel } from "../scenarios/scripted/server.js";
import { type EntryValue, entrySchemas } from "../trajectory/entry.js";

function collectingSink(overrides: Partial<ConversationSink>) {
  const entries: ConversationEntry[] = [];
  const events: Record<string, unknown>[] = [];
  /** What the sink was told, in order. */
  const steps: string[] = [];
  const sink: ConversationSink = {
    mainRequest: async () => void steps.push("mainRequest"),
    turnStarted: ({ number }) => void steps.push(`turnStarted ${number}`),
    append(entry) {
      entrySchemas[entry.type].parse(entry.value);
      entries.push(entry);
      steps.push(entry.type);
    },
    providerEvent: (event, cause) => void events.push({ ...event, ...cause }),
    ...overrides,
  };
  const all = <Type extends ConversationEntry["type"]>(type: Type) =>
    entries.filter((entry) => entry.type === type).map((entry) => entry.value as EntryValue<Type>);
  /** The messages of turns, as `turn role: text`. */
  const said = () =>
    all("message").flatMap(({ turn, role, text, sideRequest }) =>
      sideRequest ? [] : [`${turn} ${role}: ${text}`],
    );
  return { sink, entries, events, steps, all, said, run: () => Object.assign({}, ...all("run")) };
}

/** A model proxy whose conversations are kept in memory. It stops when the test ends. */
export async function collectingProxy(overrides: Partial<ConversationSink> = {}) {
  const first = collectingSink(overrides);
  const conversations: (typeof first)[] = [];
  const secrets: string[] = [];
  const proxy = await startModelProxy({
    open() {
      const next = conversations.length === 0 ? first : collectingSink(overrides);
      conversations.push(next);
      return next.sink;
    },
    secret: (value) => void secrets.push(value),
  });
  onTestFinished(() => proxy.close());
  return { ...first, proxy, conversations, secrets };
}

/** The same in front of a scripted model, which `url` reaches. */
export async function proxiedModel(script: Script, overrides: Partial<ConversationSink> = {}) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.close());
  const collected = await collectingProxy(overrides);
  return { ...collected, model, url: collected.proxy.route(model.url) };
}

export function post(url: string, body: unknown, headers: Record<string, string> = {}, signal?: AbortSignal) {
  const bytes = body instanceof Uint8Array || typeof body === "string" ? body : JSON.stringify(body);
  return fetch(url, {
    method: "POST",
    body: bytes,
    headers: { "content-type": "application/json", ...headers },
    signal,
  });
}

/** Sends a request and reads its whole response. */
export async function ask(url: string, body: unknown, headers: Record<string, string> = {}) {
  return (await post(url, body, headers)).text();
}
