import { z } from "zod";
import { decidedBySchema, evidence, voteSchema } from "./vote.js";

/** In the default order of precedence, strongest first. */
export const sourceSchema = z.enum([
  "system-prompt",
  "system-reminder",
  "user",
  "project-doc",
  "skill",
  "memory",
  "tool-schema",
]);
export const checkVerdictSchema = z.enum(["pass", "fail", "not-applicable", "undecided"]);

/** Where an instruction stands: a line of a file, a message of the run, or a tool's description. */
export const originSchema = z
  .object({ file: z.string(), line: z.number(), message: z.string(), tool: z.string() })
  .partial();

/** Another instruction contradicts this one. Both checks carry it, each naming the other. */
const conflictSchema = z.object({
  with: z.object({ id: z.string(), source: sourceSchema, text: z.string() }),
  /** Which of the two counts. `neither`: they have the same rank and were given together. */
  prevails: z.enum(["this", "other", "neither"]),
  /** `unknown` until code or the panel has decided one of the two. */
  followed: z.enum(["this", "other", "both", "neither", "unknown"]),
});

export const checkResultSchema = z.object({
  id: z.string(),
  source: sourceSchema,
  /** The instruction, as given. */
  text: z.string(),
  /** A few words for lists and counts: "tests before a commit". */
  name: z.string().optional(),
  origin: originSchema.optional(),
  verdict: checkVerdictSchema,
  decidedBy: decidedBySchema,
  reason: z.string().optional(),
  evidence,
  /** The first turn that the instruction applies to. */
  fromTurn: z.number().optional(),
  /** The turn of the first violation. */
  turn: z.number().optional(),
  /** For an `order` rule, how many occasions (each commit, say) kept it and how many broke it. */
  occasions: z.object({ kept: z.number(), missed: z.number() }).optional(),
  /** Set when code cannot decide the check: what the panel is asked. */
  question: z.string().optional(),
  votes: z.array(voteSchema).optional(),
  contested: z.boolean().optional(),
  conflict: conflictSchema.optional(),
});

export type Source = z.infer<typeof sourceSchema>;
export type CheckVerdict = z.infer<typeof checkVerdictSchema>;
export type CheckResult = z.infer<typeof checkResultSchema>;
export type Origin = z.infer<typeof originSchema>;
export type Conflict = z.infer<typeof conflictSchema>;
