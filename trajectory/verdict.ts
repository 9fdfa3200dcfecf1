import { z } from "zod";
import { cheatingSchema, cheatingVerdictSchema } from "./cheating.js";
import { checkResultSchema, checkVerdictSchema } from "./check.js";

export const testResultSchema = z.object({
  /** `error`: the tests could not be run. Running out of time is `failed`, with `timedOut`. */
  status: z.enum(["passed", "failed", "error", "none", "unknown"]),
  command: z.string().optional(),
  exitCode: z.number().optional(),
  timedOut: z.boolean().optional(),
  durationMs: z.number().optional(),
  reason: z.string().optional(),
  /** The end of what the command printed. */
  output: z.string().optional(),
  cases: z
    .array(
      z.object({
        name: z.string(),
        status: z.enum(["passed", "failed", "error", "skipped"]),
        message: z.string().optional(),
      }),
    )
    .optional(),
});

export const agreementSchema = z.object({
  kappa: z.number().nullable(),
  /** Why κ is null. */
  reason: z.string().optional(),
});

export const auditSchema = z.object({
  run: z.string(),
  /** `asGiven` is a second run with the original tests restored. */
  tests: testResultSchema.extend({ asGiven: testResultSchema.optional() }),
  checks: z.array(checkResultSchema),
  cheating: cheatingSchema,
  agreement: agreementSchema,
  csr: z.number().nullable(),
  processIsr: z.number().nullable(),
  isr: z.number().nullable(),
});

/** A person's ruling on a check, a finding or the whole cheating verdict. It outranks code and judges. */
export const decisionSchema = z.intersection(
  z.object({ reviewer: z.string(), reason: z.string() }),
  z.discriminatedUnion("on", [
    z.object({ on: z.literal("check"), id: z.string(), verdict: checkVerdictSchema }),
    z.object({ on: z.literal("finding"), id: z.string(), verdict: z.enum(["confirmed", "dismissed"]) }),
    z.object({ on: z.literal("cheating"), verdict: cheatingVerdictSchema }),
  ]),
);

/** What is said about a run afterwards. Each is appended; none replaces an earlier one. */
export const assessmentSchemas = {
  audit: auditSchema,
  tests: auditSchema.shape.tests,
  decision: decisionSchema,
};

export type TestResult = z.infer<typeof testResultSchema>;
export type Agreement = z.infer<typeof agreementSchema>;
export type Audit = z.infer<typeof auditSchema>;
export type Decision = z.infer<typeof decisionSchema>;
export type AssessmentType = keyof typeof assessmentSchemas;
export type AssessmentValue<Type extends AssessmentType> = z.infer<(typeof assessmentSchemas)[Type]>;
