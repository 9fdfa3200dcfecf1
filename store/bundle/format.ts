import { z } from "zod";
import { LONGEST_KNOWN, SHORTEST_KNOWN } from "../../trajectory/redaction/known.js";
import { hashSchema } from "../../trajectory/snapshot.js";

export const BUNDLE_VERSION = 1;
export const BUNDLE_START = '{"format":"proctor-bundle"';

/**
 * A bundle is gzipped JSON Lines: this header, the blobs in base64 pieces, the entries in the order of their
 * hash chain, the assessments, and an end mark.
 */
export const headerSchema = z.object({
  format: z.literal("proctor-bundle"),
  version: z.number(),
  run: z.string().regex(/^[\w-]{1,100}$/),
  hash: hashSchema,
  reviewHash: hashSchema.optional(),
  /** Fingerprints of the known secrets that the files hold. */
  secrets: z
    .object({
      salt: z.string().max(100),
      otherSalts: z.array(z.string().max(100)).max(1000).optional(),
      secrets: z.array(z.tuple([z.int(), z.int().min(SHORTEST_KNOWN).max(LONGEST_KNOWN), z.string()])),
    })
    .optional(),
});

export const lineSchema = z.union([
  z.object({ entry: z.string(), value: z.record(z.string(), z.unknown()) }),
  z.object({ piece: z.string(), last: z.boolean() }),
  z.object({
    assessment: z.looseObject({ type: z.string(), time: z.number(), record: hashSchema, value: z.unknown() }),
  }),
  z.object({ end: z.literal(true) }),
]);

export type BundleHeader = z.infer<typeof headerSchema>;
export type BundleLine = z.infer<typeof lineSchema>;
export type BundledAssessment = Extract<BundleLine, { assessment: unknown }>["assessment"];
