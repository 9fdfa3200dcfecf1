import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { ErrorCode, JSONRPC_VERSION } from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../../util/error.js";
import { type Fields, fields } from "../../util/json.js";
import { write } from "../../util/write.js";
import { createHttpSession, type HttpServer, type HttpSession, type Posted } from "./http-client.js";
import { messagesIn, requestIdsIn, type Wiretap } from "./wiretap.js";

const INITIALIZE = "initialize";
const INITIALIZED = "notifications/initialized";

const textOf = (message: Fields) => JSON.stringify({ jsonrpc: JSONRPC_VERSION, ...message });
const ownId = () => `proctor-${randomUUID()}`;

/**
 * Presents a Streamable HTTP server as a stdio one, until `input` ends. A stdio client knows nothing of
 * sessions, so when the server forgets one, as at a restart, a new one is opened on the client's behalf.
 */
export async function bridgeToHttp(
  server: HttpServer,
  wiretap: Wiretap,
  { input, output }: { input: Readable; output: Writable },
): Promise<void> {
  let session = createHttpSession(server, wiretap.missed);
  let renewal: Promise<void> | undefined;
  /** The handshake, the log level and the subscriptions: what a new session must be told again. */
  const setUp = new Map<string, Fields>();

  async function deliver(text: string): Promise<void> {
    await wiretap.message("server", text);
    // A line break can only be white space in JSON, and stdio allows none.
    await write(output, `${text.replace(/[\r\n]+/g, " ").trim()}\n`);
  }

  function remember(message: Fields): void {
    const { method, params } = message;
    const subscription = `subscription ${fields(params).uri}`;
    if (method === INITIALIZE || method === INITIALIZED || method === "logging/setLevel")
      setUp.set(method, message);
    if (method === "resources/subscribe") setUp.set(subscription, message);
    if (method === "resources/unsubscribe") setUp.delete(subscription);
  }

  /**
   * Sends a message that the bridge itself originates. The answer is recorded but not passed to the client.
   */
  async function ask(
    to: HttpSession,
    message: Fields,
  ): Promise<Omit<Posted, "texts"> & { result?: unknown }> {
    const id = "id" in message ? ownId() : undefined;
    const line = textOf({ ...message, id });
    await wiretap.message("client", line);
    const { texts, ...posted } = await to.post(line);
    let result: unknown;
    for await (const text of texts) {
      const answer = id && messagesIn(text).find((each) => each.id === id);
      if (answer) result = answer.result;
      if (answer) await wiretap.message("server", text);
      else if (!posted.refusal && messagesIn(text).length > 0) await deliver(text);
    }
    return { ...posted, result };
  }

  /**
   * Whether the server has forgotten the session. The specification says 404, but many servers answer 400, so
   * a ping checks that the request itself was not at fault.
   */
  async function isLost(used: HttpSession, status?: number): Promise<boolean> {
    if (!used.hasId() || !setUp.has(INITIALIZE)) return false;
    return status === 404 || (status === 400 && (await ask(used, { id: 0, method: "ping" })).status === 400);
  }

  async function openAgain(): Promise<void> {
    const fresh = createHttpSession(server, wiretap.missed);
    let capabilities: Fields = {};
    for (const message of setUp.values()) {
      const { result, refusal } = await ask(fresh, message);
      if (message.method !== INITIALIZE) continue;
      if (!result)
        throw new Error(`it lost the session and opened no new one${refusal ? `: ${refusal}` : ""}`);
      capabilities = fields(fields(result).capabilities);
    }
    session.end();
    session = fresh;
    listen(fresh);
    // A restarted server may offer other things.
    for (const list of ["tools", "prompts", "resources"] as const)
      if (fields(capabilities[list]).listChanged)
        await deliver(textOf({ method: `notifications/${list}/list_changed` }));
  }

  /** Requests that find the same session lost share one new one. */
  function renew(lost: HttpSession): Promise<void> | undefined {
    if (lost === session)
      renewal ??= openAgain().finally(() => {
        renewal = undefined;
      });
    return renewal;
  }

  function listen(to: HttpSession): void {
    to.listen(deliver)
      .then(async (status) => (await isLost(to, status)) && renew(to))
      // The next request tries again, and reports what goes wrong.
      .catch(() => {});
  }

  /**
   * Posts a message, and posts it again in a new session if the old one was lost. That is safe because the
   * server refused the first one.
   */
  async function postInLiveSession(line: string, method: unknown): Promise<Posted> {
    const used = session;
    const posted = await used.post(line);
    // A message with no method is a response to the old session's request, so it is not sent again.
    if (method === undefined || !(await isLost(used, posted.status))) return posted;
    for await (const _ of posted.texts);
    await renew(used);
    return session.post(line);
  }

  async function post(line: string): Promise<void> {
    const [first = {}] = messagesIn(line);
    const unanswered = new Set(requestIdsIn(line));
    let failure: string | undefined;
    try {
      const { refusal, texts } = await postInLiveSession(line, first.method);
      failure = refusal;
      if (!refusal) remember(first);
      for await (const text of texts) {
        const messages = messagesIn(text);
        const answers = messages.filter((each) => !("method" in each) && unanswered.delete(each.id));
        if (answers.length > 0 || (!refusal && messages.length > 0)) await deliver(text);
      }
      if (first.method === INITIALIZED) listen(session);
    } catch (error) {
      failure = `the connection to ${server.url.origin} failed: ${messageOf(error)}`;
      if (unanswered.size === 0) wiretap.failed(failure);
    }
    const error = {
      code: ErrorCode.ConnectionClosed,
      message: failure ?? `${server.url.origin} sent no answer`,
    };
    for (const id of unanswered) await deliver(textOf({ id, error }));
  }

  const posts = new Set<Promise<unknown>>();
  for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (!line.trim()) continue;
    await wiretap.message("client", line);
    const method = messagesIn(line)[0]?.method;
    if (method === INITIALIZE) {
      session.end();
      session = createHttpSession(server, wiretap.missed);
      setUp.clear();
    }
    const posted: Promise<unknown> = post(line).finally(() => posts.delete(posted));
    posts.add(posted);
    // What follows the handshake needs the session that it opens.
    if (method === INITIALIZE || method === INITIALIZED) await posted;
  }
  await Promise.all(posts);
  await renewal?.catch(() => {});
  await session.end();
}
