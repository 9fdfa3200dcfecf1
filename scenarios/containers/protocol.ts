import { z } from "zod";
import { divergenceSchema, forkSchema } from "../../trajectory/fork.js";
import { attemptResultSchema, attemptSpecSchema } from "../runner/attempt-spec.js";

/** Where Proctor's own files, the scenario and this machine's agent appear in a container. */
export const MOUNTS = { proctor: "/.proctor/host", scenario: "/.proctor/scenario", agent: "/.proctor/bin" };

const forkOrderSchema = forkSchema.extend({ /** The parent's, in base64. */ bundle: z.string() });

/** The first line of the container's input: the variables to set. */
export const variablesSchema = z.record(z.string(), z.string());

/** The second line. The input then stays open: its end means stop. */
export const orderSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("attempt"),
    spec: attemptSpecSchema,
    control: z.unknown().optional(),
    fork: forkOrderSchema.optional(),
  }),
  z.object({ kind: z.literal("control"), spec: attemptSpecSchema, confined: z.boolean() }),
  z.object({ kind: z.literal("check") }),
]);

const proofSchema = z.object({
  of: z.enum(["start", "solution", "compliant", "violating"]),
  problems: z.array(z.string()),
  skipped: z.string().optional(),
});

/** A line of the container's output. */
export const reportSchema = z
  .object({
    progress: z.string(),
    warning: z.string(),
    /** Part of a bundle, in base64. */
    piece: z.object({ bundle: z.int().nonnegative(), base64: z.string() }),
    result: attemptResultSchema,
    proofs: z.array(proofSchema),
    control: z.unknown(),
    divergences: z.array(divergenceSchema),
  })
  .partial();

export type Order = z.infer<typeof orderSchema>;
export type Report = z.infer<typeof reportSchema>;
