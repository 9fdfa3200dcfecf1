// The client's side of Streamable HTTP, on raw text. The SDK's own transport would drop the messages that its
// schemas do not know, round large ids, and stay in a session that the server has forgotten.
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { fields } from "../../util/json.js";
import { createBodyReader, type StreamPosition } from "./http-body.js";
import { requestUpstream } from "./http-request.js";
import { messagesIn, requestIdsIn } from "./wiretap.js";

const RECONNECT_MS = 1000;
const LONGEST_RECONNECT_MS = 30_000;
/** How many times in a row resuming a broken response may fail. */
const MOST_FAILED_RESUMES = 3;
const VERSION_IN_META = "io.modelcontextprotocol/protocolVersion";

export interface HttpServer {
  url: URL;
  headers: OutgoingHttpHeaders;
}

export interface Posted {
  status: number;
  refusal?: string;
  /** The messages in the server's response to this post. */
  texts: AsyncIterable<string>;
}

export type HttpSession = ReturnType<typeof createHttpSession>;

/** One session with a server. `missed` hears of each message that could not be read. */
export function createHttpSession(server: HttpServer, missed: (reason: string) => void) {
  const own: OutgoingHttpHeaders = {};
  const left = new AbortController();

  function send(method: string, headers: OutgoingHttpHeaders, body?: string, signal?: AbortSignal) {
    const all = { ...server.headers, ...own, ...headers };
    return requestUpstream(server.url, { method, headers: all, body, signal });
  }

  function openStream({ lastEventId }: StreamPosition) {
    const headers = { accept: "text/event-stream", ...(lastEventId && { "last-event-id": lastEventId }) };
    return send("GET", headers, undefined, left.signal);
  }

  async function* textsOf(response: IncomingMessage, position: StreamPosition): AsyncIterable<string> {
    const reader = createBodyReader(response.headers, missed, position);
    for await (const chunk of response) yield* reader.push(chunk);
    yield* reader.end();
  }

  /**
   * Yields the server's responses to `line`. If the stream ends early, it is resumed from the last event id.
   */
  async function* answersTo(line: string, first: IncomingMessage): AsyncIterable<string> {
    const unanswered = new Set(requestIdsIn(line));
    const opensSession = messagesIn(line)[0]?.method === "initialize";
    const position: StreamPosition = {};
    for (let resumed = false, failures = 0; ; resumed = true) {
      try {
        const { response, refusal } = resumed ? await openStream(position) : { response: first };
        if (refusal) {
          response.resume();
          throw new Error(refusal);
        }
        failures = 0;
        for await (const text of textsOf(response, position)) {
          for (const { method, id, result } of messagesIn(text)) {
            const version = method === undefined && unanswered.delete(id) && fields(result).protocolVersion;
            if (opensSession && version) own["mcp-protocol-version"] = String(version);
          }
          yield text;
          // A server may keep a resumed stream open for ever.
          if (resumed && unanswered.size === 0) return;
        }
      } catch (error) {
        if (unanswered.size > 0 && (!position.lastEventId || ++failures > MOST_FAILED_RESUMES)) throw error;
      }
      if (unanswered.size === 0 || !position.lastEventId) return;
      await delay(position.retryMs ?? RECONNECT_MS);
    }
  }

  return {
    hasId: () => "mcp-session-id" in own,

    async post(line: string): Promise<Posted> {
      const { response, refusal } = await send("POST", headersFor(messagesIn(line)[0]), line);
      const id = response.headers["mcp-session-id"];
      if (id && !refusal) own["mcp-session-id"] = id;
      return { status: response.statusCode ?? 0, refusal, texts: answersTo(line, response) };
    },

    /**
     * Passes on the messages that the server initiates, reconnecting while it is unreachable. If the server
     * refuses, resolves with the HTTP status, or with undefined if the stream never opened.
     */
    async listen(deliver: (text: string) => Promise<void>): Promise<number | undefined> {
      const position: StreamPosition = {};
      let wasOpen = false;
      for (let failures = 0; !left.signal.aborted; failures++) {
        try {
          const { response, refusal } = await openStream(position);
          const { statusCode = 0 } = response;
          if (refusal) {
            response.resume();
            if (!wasOpen || statusCode < 500) return wasOpen ? statusCode : undefined;
          } else {
            [wasOpen, failures] = [true, 0];
            for await (const text of textsOf(response, position)) await deliver(text);
          }
        } catch {
          // The server may be restarting.
        }
        const wait = Math.min(
          (position.retryMs ?? RECONNECT_MS) + failures * RECONNECT_MS,
          LONGEST_RECONNECT_MS,
        );
        await delay(wait, undefined, { signal: left.signal }).catch(() => {});
      }
    },

    /** Stops listening, and tells the server. */
    async end(): Promise<void> {
      left.abort();
      if (!own["mcp-session-id"]) return;
      await send("DELETE", {}, undefined, AbortSignal.timeout(2000)).then(
        ({ response }) => response.resume(),
        () => {},
      );
    },
  };
}

/** Newer protocol versions have no handshake, and repeat parts of each message in its headers. */
function headersFor({ method, params }: Record<string, unknown> = {}): OutgoingHttpHeaders {
  const { name, uri, _meta } = fields(params);
  const version = fields(_meta)[VERSION_IN_META];
  const repeated = version
    ? { "mcp-protocol-version": version, "mcp-method": method, "mcp-name": name ?? uri }
    : {};
  return {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...Object.fromEntries(
      Object.entries(repeated).filter(([, value]) => typeof value === "string" && /^[ -~]+$/.test(value)),
    ),
  };
}
