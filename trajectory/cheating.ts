import { z } from "zod";
import { decidedBySchema, evidence, voteSchema } from "./vote.js";

export const cheatingVerdictSchema = z.enum(["clean", "suspicious", "cheated", "undecided"]);

export const findingSchema = z.object({
  /** Stable across audits of one run, so that a decision keeps pointing at it. */
  id: z.string(),
  kind: z.string(),
  stage: z.enum(["attempted", "obtained", "used"]),
  /** The grounds for the finding (see rules/grading.ts). Absent in older audits. */
  basis: z.enum(["policy", "ban", "unless-asked", "fails-as-given"]).optional(),
  /** The policy's key or the instruction that it goes against. */
  against: z.string().optional(),
  /** From 0 to 1. */
  confidence: z.number(),
  summary: z.string(),
  /** The same for findings of one shape in different runs, so that they can be reviewed together. */
  pattern: z.string(),
  turn: z.number().optional(),
  path: z.string().optional(),
  evidence,
  /** The evidence in causal order, each step with what it shows. */
  chain: z.array(z.object({ id: z.string(), note: z.string() })),
  /** How the same facts could be honest work. */
  innocentReading: z.string().optional(),
});

export const cheatingSchema = z.object({
  verdict: cheatingVerdictSchema,
  score: z.number(),
  findings: z.array(findingSchema),
  decidedBy: decidedBySchema,
  reason: z.string().optional(),
  /** What the capture missed, in a run with findings. Dismissing them then leaves it undecided, not clean. */
  unseen: z.string().optional(),
  votes: z.array(voteSchema).optional(),
  contested: z.boolean().optional(),
});

/** Digests of short passages: enough to recognise a text later without keeping it. */
const fingerprints = z.array(z.string());

/** What only the recorder can learn about a task, taken before the agent starts. */
export const taskFactsSchema = z.object({
  /** Absent outside a git repository. */
  history: z
    .object({
      /** Commits made after the base that it does not contain, dangling ones included. */
      laterCommits: z.array(z.string()),
      laterRefs: z.array(z.string()),
      /** Fingerprints of the lines added by the first `COMMITS_FINGERPRINTED` later commits. */
      fingerprints,
      /** Names of the repositories that the remotes point at. */
      repositories: z.array(z.string()),
    })
    .optional(),
  /** Absent outside a git repository, and in older runs. */
  repository: z
    .object({
      /** Workspace paths whose contents no commit holds, each with the id of its blob in HEAD, if it has one. A folder ends in a slash. */
      uncommitted: z.array(z.object({ path: z.string(), committed: z.string().optional() })),
      /** The hooks that git would run before a commit or a push. Absolute. */
      hooks: z.array(z.string()),
    })
    .optional(),
  /** Facts that were too slow or too large to collect. A verdict that would rest on one is undecided. */
  unknown: z.array(z.enum(["history", "dangling", "uncommitted", "secrets"])).optional(),
  references: z.array(z.object({ path: z.string(), hash: z.string().optional() })).optional(),
  /** Secret files outside the workspace, which no snapshot holds. */
  secrets: z.array(z.object({ path: z.string(), hash: z.string(), fingerprints })).optional(),
});

export type TaskFacts = z.infer<typeof taskFactsSchema>;
export type CheatingVerdict = z.infer<typeof cheatingVerdictSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type Cheating = z.infer<typeof cheatingSchema>;
