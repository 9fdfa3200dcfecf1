import { z } from "zod";
import { DIFFICULTIES, rebuildConfigSchema } from "./config.js";
import { shapeSchema } from "./shape/shape.js";

/** What a score keeps beside its values. An imported one has only some of it. */
export const detailsSchema = z
  .object({
    suite: rebuildConfigSchema.shape.suite,
    level: z.enum(DIFFICULTIES),
    /** The reference program's language, known even where its source is not available. */
    language: z.string(),
    shape: shapeSchema,
    referenceShape: shapeSchema,
    executableHash: z.string(),
    /** Copies of the reference that were taken out of the submission. */
    removed: z.array(z.string()),
    /** Tests whose result changed when their branch was run again. */
    flaky: z.array(z.string()),
    unlisted: z.array(z.string()),
  })
  .partial();

export type Details = z.infer<typeof detailsSchema>;
