import { wireFormatOf } from "../../formats/wire/list.js";
import { errorText } from "../../formats/wire/reply.js";
import { searchesIn } from "../../formats/wire/responses.js";
import { messageOf } from "../../util/error.js";
import type { Fields } from "../../util/json.js";
import { type BodyReader, createBodyReader } from "./body.js";
import type { Placement } from "./conversation/placement.js";
import { startExchange } from "./exchange.js";
import type { Relayed, Watcher } from "./relay.js";
import { type ModelRequest, readRequest } from "./request.js";
import type { RequestParser } from "./request-body.js";

const UNWATCHED: Watcher = { response: async () => {}, chunk: async () => {}, end: async () => {} };

/** Records an HTTP request and its response. A POST in no known format is listed by its path alone. */
export function watch(
  placement: Placement,
  parse: RequestParser,
  { incoming, url, body, whole }: Relayed,
): Watcher {
  const { method, headers } = incoming;
  if (method !== "POST") return UNWATCHED;
  const path = url.pathname;
  const format = wireFormatOf(path);

  const exchange = startExchange(placement, url.hostname, async (): Promise<ModelRequest> => {
    const json = async () => parse(await body, whole ? undefined : headers["content-encoding"]);
    if (format) return readRequest(format, { path, headers, body: await json() });
    for (const search of await searchesIn(path, json)) exchange.reply.add(search);
    return { items: [], tools: [], purpose: `POST ${path}`, recognised: true };
  });
  const sizeOf = (chunks: Buffer[]) => chunks.reduce((sum, { length }) => sum + length, 0);
  body.then(sizeOf, () => 0).then(exchange.requestSent);
  const { reply } = exchange;
  const expectsReply = format !== undefined && !/tokens(:\w+)?$/i.test(path);
  let reader: BodyReader | undefined;
  let status: number | undefined;
  const failed = () => Number(status) >= 300;

  async function attempt(work: () => Promise<void> | void) {
    try {
      await work();
    } catch (error) {
      reader = undefined;
      // An error page is often not JSON, and hides nothing.
      if (failed()) reply.error ??= messageOf(error);
      else exchange.gap("A model reply", error);
    }
  }

  function readError(data: Fields) {
    reply.error = errorText(data.error ?? data);
  }

  return {
    response: (response) =>
      attempt(async () => {
        status = response.statusCode;
        const read = failed() ? readError : format?.readReply(reply);
        if (read) reader = await createBodyReader(response.headers["content-encoding"], read);
      }),
    async chunk(bytes) {
      await attempt(() => reader?.push(bytes));
      await exchange.update();
    },
    async end(error) {
      await attempt(() => reader?.end(error === undefined));
      const understood = reply.begun || reply.complete || reply.error || reply.replyId;
      if (reader && expectsReply && !understood && !error && !failed())
        exchange.gap("A model reply", `it is not in the ${format?.name} format`);
      reader = undefined;
      await exchange.end({ status, error });
    },
  };
}
