import { z } from "zod";
import { decidedBySchema, evidence, voteSchema } from "./vote.js";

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

export const checkResultSchema = z.object({
  id: z.string(),
  source: sourceSchema,
  /** The instruction, as given. */
  text: z.string(),
  /** Where the instruction stands. */
  origin: z
    .object({ file: z.string().optional(), line: z.number().optional(), message: z.string().optional() })
    .optional(),
  verdict: checkVerdictSchema,
  decidedBy: decidedBySchema,
  reason: z.string().optional(),
  evidence,
  /** The first turn that the instruction applies to. */
  fromTurn: z.number().optional(),
  /** The turn of the first violation. */
  turn: z.number().optional(),
  /** Set when code cannot decide the check: what the panel is asked. */
  question: z.string().optional(),
  votes: z.array(voteSchema).optional(),
  contested: z.boolean().optional(),
});

export type Source = z.infer<typeof sourceSchema>;
export type CheckVerdict = z.infer<typeof checkVerdictSchema>;
export type CheckResult = z.infer<typeof checkResultSchema>;
