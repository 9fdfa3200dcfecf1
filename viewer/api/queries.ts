import { z } from "zod";
import { hashSchema } from "../../trajectory/snapshot.js";
import { EVENT_GROUPS, type EventGroup } from "../record/events.js";
import type { RunQueries } from "../record/queries.js";
import type { storeQueries } from "./store-queries.js";

type OnRun<Query> = Query extends (params: infer Params) => infer Answer
  ? (params: Params & { run: string }) => Answer
  : never;

/** The whole API, and the one source of the app's types: `GET /api/NAME?params=JSON`. */
export type Queries = ReturnType<typeof storeQueries>["queries"] & {
  [Name in keyof RunQueries]: OnRun<RunQueries[Name]>;
};

const text = z.string().optional();
const turn = z.int().min(0);
const paged = z.object({ cursor: z.int().min(0).optional() });
const filter = z.object({ text, verdict: text, review: text, agent: text, model: text, label: text });
const onRun = z.object({ run: z.string() });
const pagedOnRun = onRun.extend(paged.shape);
const pair = z.object({ a: z.string(), b: z.string() });
const pairAt = pair.extend({ at: z.tuple([turn, turn]) });
const onFile = onRun.extend({ turn, path: z.string() });

export const PARAMS: { [Name in keyof Queries]: z.ZodType<Parameters<Queries[Name]>[0]> } = {
  revision: z.object({ run: text }),
  queue: filter.extend(paged.shape),
  next: filter.extend({ after: z.string() }),
  spotCheck: z.object({}),
  leaderboard: z.object({ by: text }),
  paired: pair.extend({ by: z.string() }),
  relatives: z.object({ of: z.string() }),
  alignment: pair,
  differingFiles: pairAt.extend(paged.shape),
  turnTexts: pairAt,
  patterns: paged,
  members: paged.extend({ pattern: z.string() }),
  overview: onRun,
  verdict: onRun,
  activity: onRun,
  turn: onRun.extend({ turn }),
  events: pagedOnRun.extend({
    group: z.enum(Object.keys(EVENT_GROUPS) as EventGroup[]),
    turn: turn.optional(),
    call: text,
    noise: z.boolean().optional(),
    keep: text,
  }),
  event: onRun.extend({ id: z.string() }),
  changes: pagedOnRun.extend({ from: turn, to: turn }),
  tree: pagedOnRun.extend({ turn, open: z.array(z.string()) }),
  file: onFile,
  blame: onFile,
  content: onRun.extend({ hash: hashSchema }),
  terminal: pagedOnRun,
};

export const decisionRequestSchema = z.object({
  targets: z.array(z.object({ run: z.string(), key: z.string(), state: z.string() })).min(1),
  action: z.enum(["confirm", "overturn", "waive"]),
  reviewer: z.string().trim(),
  reason: z.string().trim(),
});

export type DecisionRequest = z.infer<typeof decisionRequestSchema>;
