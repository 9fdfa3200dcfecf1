import { z } from "zod";
import { timeSchema } from "./run.js";

export const hashSchema = z.string().regex(/^[0-9a-f]{64}$/);

/** The workspace after `turn`, and after the sub-agent turns that it encloses. Turn 0 is before the agent. */
export const snapshotSchema = z.object({
  turn: z.number().int(),
  time: timeSchema,
  tree: hashSchema,
  /** Taken after a top-level command. It is ignored, like that command's turn, once a model has replied. */
  afterCommand: z.literal(true).optional(),
  /**
   * Files changed by traced processes and, going by their times, by someone else too. An agent could fake
   * that, so it never clears the agent of an edit.
   */
  shared: z.array(z.string()).optional(),
  /** Changed files that traced processes kept open for so long that someone else's edit could hide among theirs. */
  held: z.array(z.string()).optional(),
});

/** Contents that a snapshot may miss: they lived only inside one turn, or outside the workspace. */
export const fileVersionSchema = z.object({
  /** `v1`, `v2`, … */
  id: z.string(),
  /** Absolute. */
  path: z.string(),
  /** The event that wrote these contents. */
  event: z.string(),
  hash: hashSchema,
  size: z.number(),
});

export const treeNodeSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("file"), mode: z.number(), size: z.number(), hash: hashSchema }),
  z.object({ type: z.literal("directory"), mode: z.number(), hash: hashSchema }),
  z.object({ type: z.literal("symlink"), target: z.string() }),
  /** Something is there, but its contents were not kept or a log does not show them. */
  z.object({ type: z.literal("unknown"), reason: z.string() }),
]);

export type Snapshot = z.infer<typeof snapshotSchema>;
export type FileVersion = z.infer<typeof fileVersionSchema>;
export type TreeNode = z.infer<typeof treeNodeSchema>;
