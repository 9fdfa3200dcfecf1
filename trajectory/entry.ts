import { z } from "zod";
import {
  messageSchema,
  sideRequestSchema,
  terminalChunkSchema,
  toolCallSchema,
  toolDefinitionSchema,
  toolResultSchema,
  turnSchema,
} from "./conversation.js";
import { attributionSchema, observationSchema } from "./event.js";
import { runSchema } from "./run.js";
import { fileVersionSchema, snapshotSchema } from "./snapshot.js";

const cause = z.object({ cause: z.number().int() });

/**
 * A record is a sequence of entries that only grows. Events that share an origin share a `cause`, and the
 * latest `attribution` of a cause holds, so a correction never rewrites an observation.
 */
export const entrySchemas = {
  /** The first holds the whole run; each later one replaces the fields that it names. */
  run: runSchema.partial(),
  turn: turnSchema,
  message: messageSchema,
  tool: toolDefinitionSchema,
  call: toolCallSchema,
  result: toolResultSchema,
  sideRequest: sideRequestSchema,
  attribution: attributionSchema.and(cause),
  event: observationSchema.and(cause.extend({ id: z.string() })),
  snapshot: snapshotSchema,
  version: fileVersionSchema,
  terminal: terminalChunkSchema,
};

export type EntryType = keyof typeof entrySchemas;
export type EntryValue<Type extends EntryType> = z.infer<(typeof entrySchemas)[Type]>;
export type Entry = { [Type in EntryType]: { type: Type; value: EntryValue<Type> } }[EntryType];
