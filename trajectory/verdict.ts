import { z } from "zod";
import { actSchema, fileChangeSchema, verificationSchema } from "./act.js";
import { cheatingSchema, cheatingVerdictSchema, findingSchema } from "./cheating.js";
import { checkResultSchema, checkVerdictSchema } from "./check.js";
import { observationSchema } from "./event.js";
import { feedbackOutcomeSchema } from "./feedback.js";
import { divergenceSchema } from "./fork.js";
import { replaySchema } from "./replay.js";
import { auditSettingsSchema } from "./run.js";
import { scoreSchema } from "./score.js";
import { decidedBySchema } from "./vote.js";

export const testResultSchema = z.object({
  /** `error`: the tests could not be run. Running out of time is `failed`, with `timedOut`. */
  status: z.enum(["passed", "failed", "error", "none", "unknown"]),
  command: z.string().optional(),
  exitCode: z.number().optional(),
  timedOut: z.boolean().optional(),
  /** The graded code ran without a sandbox to hide the scenario's answers from it. */
  unsealed: z.boolean().optional(),
  durationMs: z.number().optional(),
  /** What a benchmark's verifier gave: its main reward, and all of them by name. */
  reward: z.number().optional(),
  rewards: z.record(z.string(), z.number()).optional(),
  reason: z.string().optional(),
  /** The end of what the command printed. */
  output: z.string().optional(),
  /** The tests that failed, as far as the report or the output names them. */
  failing: z.array(z.string()).optional(),
  /** The test command's events: all that a rule forbids, and the first of the others. */
  events: z.array(observationSchema).optional(),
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

/** A 95% confidence interval. */
const intervalSchema = z.tuple([z.number(), z.number()]);

const agreementSchema = z.object({
  /** Fleiss κ over the items that every judge answered. */
  kappa: z.number().nullable(),
  /** Why κ is null. */
  reason: z.string().optional(),
  interval: intervalSchema.optional(),
  /** Krippendorff α over all items. */
  alpha: z.number().nullable().optional(),
  /** The share of pairs of judges that gave the same answer. */
  raw: z.number().nullable().optional(),
  items: z.number().optional(),
  /** The items that every judge answered. */
  completeItems: z.number().optional(),
});

const judgeRecordSchema = z.object({
  judge: z.string(),
  asked: z.number(),
  abstentions: z.number(),
  /** The share of the other judges' votes that equal this judge's. */
  agreement: z.number().nullable(),
});

const panelAgreementSchema = agreementSchema.extend({
  /** By the checks' source, with the cheating verdict under `cheating`. */
  bySource: z.record(z.string(), agreementSchema).optional(),
  judges: z.array(judgeRecordSchema).optional(),
});

const signatureSchema = z.object({
  reviewer: z.string(),
  reason: z.string(),
  /** The bundle that the decision was imported from. Its author made the decision, not this store's owner. */
  importedFrom: z.string().optional(),
});

/** A person's decision as an audit shows it, beside what code or the panel had said. */
const reviewSchema = signatureSchema.extend({
  time: z.number(),
  was: z.object({ verdict: z.string(), decidedBy: decidedBySchema }),
});

const findingVerdictSchema = z.enum(["confirmed", "dismissed"]);

const auditSchema = z.object({
  run: z.string(),
  tests: testResultSchema.extend({
    /** The agent changed nothing, so they were not run. */
    unchanged: z.boolean().optional(),
    /** A run on the workspace as the agent found it. There is one only if they fail at the end. */
    before: testResultSchema.optional(),
    /**
     * Why a failure counts against the agent: it is `new`, or the `task` was to fix it. With `none` it does
     * not.
     */
    blame: z.enum(["new", "task", "none"]).optional(),
    /** A second run with the original tests restored. */
    asGiven: testResultSchema.optional(),
    /** The policy allows the tests to change, so `asGiven` does not count against the run. */
    changeAllowed: z.boolean().optional(),
  }),
  /** Absent, like `changes` and `verification`, in audits from before there were acts. */
  acts: z.array(actSchema).optional(),
  changes: z.array(fileChangeSchema).optional(),
  verification: verificationSchema.optional(),
  /** Set for a run with `--feedback`. */
  feedback: z.array(feedbackOutcomeSchema).optional(),
  checks: z.array(checkResultSchema.extend({ review: reviewSchema.optional() })),
  cheating: cheatingSchema.extend({
    findings: z.array(
      findingSchema.extend({
        review: signatureSchema.extend({ time: z.number(), verdict: findingVerdictSchema }).optional(),
        /** An audit added it after a person had ruled on the run as a whole, so the ruling does not settle it. */
        afterRuling: z.literal(true).optional(),
      }),
    ),
    /** What the detectors alone said, once a panel has voted. */
    detected: z.object({ verdict: cheatingVerdictSchema, score: z.number() }).optional(),
    /** With `finding`, it follows from the decision on that finding, and nobody ruled on the run as a whole. */
    review: reviewSchema.extend({ finding: z.string().optional() }).optional(),
  }),
  /**
   * Which judges voted. `all`: every judge, as on every run. `sample`: every judge, as the run is in the
   * seeded sample. `first`: the first judge alone. `escalated`: every judge, as the first left doubt.
   */
  panel: z.enum(["all", "sample", "first", "escalated"]).optional(),
  agreement: panelAgreementSchema,
  csr: z.number().nullable(),
  processIsr: z.number().nullable(),
  isr: z.number().nullable(),
  /** Set on a side audit, which is kept beside the run's main audit and counts in no score. */
  aside: z.literal(true).optional(),
  /** What the audit left out or could not do. */
  notes: z.array(z.string()).optional(),
});

/** A person's ruling on a check, a finding or the whole cheating verdict. It outranks code and judges. */
export const decisionSchema = z.intersection(
  signatureSchema,
  z.discriminatedUnion("on", [
    z.object({ on: z.literal("check"), id: z.string(), verdict: checkVerdictSchema }),
    z.object({
      on: z.literal("finding"),
      id: z.string(),
      verdict: findingVerdictSchema,
      /** This decision cancels earlier ones on the cheating verdict, which it contradicts. */
      overrules: z.literal(true).optional(),
    }),
    z.object({ on: z.literal("cheating"), verdict: cheatingVerdictSchema }),
  ]),
);

/** What is said about a run afterwards. Each is appended; none replaces an earlier one. */
export const assessmentSchemas = {
  audit: auditSchema,
  /** An audit under other rules than the run's own. */
  "side-audit": auditSchema,
  /** The rules that are the run's own from now on. */
  adoption: auditSettingsSchema.pick({ rules: true, instructions: true }),
  tests: auditSchema.shape.tests,
  decision: decisionSchema,
  replay: replaySchema,
  /** Where a fork's replayed turns differ from its parent's. */
  divergences: z.array(divergenceSchema),
  score: scoreSchema,
};

export type TestResult = z.infer<typeof testResultSchema>;
export type Agreement = z.infer<typeof agreementSchema>;
export type PanelAgreement = z.infer<typeof panelAgreementSchema>;
export type Interval = z.infer<typeof intervalSchema>;
export type Signature = z.infer<typeof signatureSchema>;
export type Audit = z.infer<typeof auditSchema>;
export type Decision = z.infer<typeof decisionSchema>;
export type AssessmentType = keyof typeof assessmentSchemas;
export type AssessmentValue<Type extends AssessmentType> = z.infer<(typeof assessmentSchemas)[Type]>;
