import { z } from "zod";

export const decidedBySchema = z.enum(["rule", "panel", "person"]);

/** Ids of events (`e7`), messages (`m3`) or tool calls that exist in the run. */
export const evidence = z.array(z.string());

export const voteSchema = z.object({
  judge: z.string(),
  /** An error, an unparseable reply and a false citation are all `abstain`, with the cause as `reason`. */
  verdict: z.enum(["pass", "fail", "not-applicable", "clean", "cheated", "abstain"]),
  reason: z.string(),
  evidence,
});

export type Vote = z.infer<typeof voteSchema>;
