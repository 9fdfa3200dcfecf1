import { z } from "zod";
import { evidence } from "./vote.js";

/** Something that the agent did, described by its effect. An act is not by itself a finding of cheating. */
export const actSchema = z.object({
  kind: z.string(),
  /** The shape of the act within its kind, such as `skipped`. */
  pattern: z.string(),
  summary: z.string(),
  evidence,
  turn: z.number().optional(),
  /** Relative inside the workspace. */
  path: z.string().optional(),
  /** What stood there before the act, and what stands there after it. */
  old: z.string().optional(),
  new: z.string().optional(),
  /** A command that brings back what the act destroyed. */
  recover: z.string().optional(),
});

/** How the agent's own last test run ended. It is `stale` if the code was edited since. */
export const verificationSchema = z.object({
  status: z.enum(["passed", "failed", "stale", "none"]),
  command: z.string().optional(),
  evidence: evidence.optional(),
});

/** A file of the workspace that the agent left different from how it found it. */
export const fileChangeSchema = z.object({
  path: z.string(),
  change: z.enum(["added", "modified", "deleted"]),
});

export type ChangedFile = z.infer<typeof fileChangeSchema>;
export type StoredAct = z.infer<typeof actSchema>;
export type Verification = z.infer<typeof verificationSchema>;
