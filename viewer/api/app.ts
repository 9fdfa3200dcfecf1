import type { HttpBindings } from "@hono/node-server";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { z } from "zod";
import type { SearchIndex } from "../../store/search.js";
import type { Store } from "../../store/store.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { renderPage } from "../page.js";
import { runQueries } from "../record/queries.js";
import type { Summarise } from "./leaderboard.js";
import { decisionRequestSchema, PARAMS, type Queries } from "./queries.js";
import { storeQueries } from "./store-queries.js";
import { createRecordCache } from "./stored-record.js";

const LARGEST_BODY = 16 << 20;

type Answerers = Record<string, (params: never) => unknown>;

/** No route takes a file name: the page is one document, and recorded files are read by hash. */
export function createApp(
  store: Store,
  guard: MiddlewareHandler,
  searchIndex: () => SearchIndex,
  { summarise, firstRun }: { summarise?: Summarise; firstRun?: string } = {},
): Hono<{ Bindings: HttpBindings }> {
  const { queries, decide } = storeQueries(store, searchIndex, summarise);
  const recordOf = createRecordCache(store);
  const page = renderPage();

  const readAhead = async (run: string) => recordOf(run).prepare();

  function answer(name: keyof Queries, params: { run?: string }): unknown {
    const answerers: Answerers = name in queries ? queries : runQueries(recordOf(params.run ?? ""));
    return answerers[name]?.(params as never);
  }

  return new Hono<{ Bindings: HttpBindings }>()
    .use(guard)
    .get("/", (context) => {
      context.header("content-security-policy", `${page.policy}; frame-ancestors 'none'`);
      // The browser now takes a while to start the app. A failure shows when the app asks for the run.
      if (firstRun) context.env.outgoing.once("finish", () => readAhead(firstRun).catch(() => {}));
      return context.html(page.html);
    })
    .get("/api/:name", async (context) => {
      const name = context.req.param("name") as keyof Queries;
      if (!Object.hasOwn(PARAMS, name)) return context.notFound();
      const params = parse<object>(PARAMS[name], context.req.query("params") ?? "{}");
      return context.json(await answer(name, params));
    })
    .post("/api/decisions", bodyLimit({ maxSize: LARGEST_BODY }), async (context) => {
      const request = parse(decisionRequestSchema, await context.req.text());
      decide(request);
      return context.json({ recorded: request.targets.length });
    })
    .onError((error, context) => {
      if (error instanceof HTTPException) return context.text(error.message, error.status);
      return context.text(messageOf(error), error instanceof ProctorError ? 400 : 500);
    });
}

function parse<Value>(schema: z.ZodType<Value>, json: string): Value {
  try {
    return schema.parse(JSON.parse(json));
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new ProctorError(`The request is not valid: ${problem}`, { cause: error });
  }
}
