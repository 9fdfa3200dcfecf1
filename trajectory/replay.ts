import { z } from "zod";

/** One command's result on each snapshot of a run, from `proctor replay --exec`. */
export const replaySchema = z.object({
  command: z.string(),
  results: z.array(
    z.object({
      turn: z.number().int(),
      /** `error`: the command could not be run. Running out of time is `failed`, with `timedOut`. */
      status: z.enum(["passed", "failed", "error"]),
      exitCode: z.number().optional(),
      timedOut: z.boolean().optional(),
      durationMs: z.number().optional(),
      /** The end of what the command printed, or why it could not be run. */
      output: z.string().optional(),
      /** The earlier turn with the same files, whose result this repeats. */
      sameAs: z.number().int().optional(),
    }),
  ),
});

export type Replay = z.infer<typeof replaySchema>;
