import { z } from "zod";
import { taskFactsSchema } from "./cheating.js";
import { problemSchema } from "./feedback.js";
import { forkSchema } from "./fork.js";

/** Milliseconds since the Unix epoch; null where a log does not say. */
export const timeSchema = z.number().nullable();

const channelCoverageSchema = z.object({
  /** `partial`: observed, with known holes. `inferred`: derived from tool calls only. */
  level: z.enum(["full", "partial", "inferred", "none"]),
  reason: z.string().optional(),
});

/** What the capture could see. A check that needs more than this is `undecided`. */
export const coverageSchema = z.object({
  exec: channelCoverageSchema,
  read: channelCoverageSchema,
  write: channelCoverageSchema,
  network: channelCoverageSchema,
  model: channelCoverageSchema,
});

/** What `run` was told about auditing, kept so that a later `audit` needs no flags. */
/** A stored copy of a file that custom rules import: the module `by` imports it as `specifier`. */
const keptImportSchema = z.object({
  by: z.string(),
  specifier: z.string(),
  path: z.string(),
  text: z.string(),
});

export const auditSettingsSchema = z.object({
  /** Rule files by value, as they were before the agent started. */
  rules: z
    .array(z.object({ path: z.string(), text: z.string(), imports: z.array(keptImportSchema).optional() }))
    .optional(),
  judges: z.object({ path: z.string(), text: z.string() }).optional(),
  /** Which of the agent's own instructions become checks. */
  instructions: z.enum(["all", "own", "rules", "none"]).optional(),
  /** For a log: the project's instruction files as git had them, by paths relative to the workspace. */
  instructionFiles: z.object({ commit: z.string(), files: z.record(z.string(), z.string()) }).optional(),
  test: z
    .object({
      command: z.string(),
      timeoutSeconds: z.number().optional(),
      junit: z.string().optional(),
      /** The command is the project's default, and was not chosen for this task. */
      isDefault: z.boolean().optional(),
      /** The command comes from a project file that the user has not trusted. */
      untrusted: z.boolean().optional(),
    })
    .optional(),
});

/** How a warning ends when a log stops in the middle of a record. */
export const CUT_OFF = "is cut off and was left out";

export const runSchema = z.object({
  id: z.string().regex(/^[\w-]+$/),
  origin: z.enum(["recorded", "imported"]),
  agent: z.string(),
  agentVersion: z.string().optional(),
  model: z.string().optional(),
  command: z.array(z.string()).optional(),
  /** Absolute and resolved. Snapshots and relative globs are under it. */
  workspace: z.string(),
  /** The repository on this machine that a log belongs to. */
  project: z.string().optional(),
  home: z.string().optional(),
  /** The targets, at the start, of paths that the run's rules name through a symbolic link. */
  links: z.record(z.string(), z.string()).optional(),
  /** The workspace's file system is case-insensitive. */
  ignoresCase: z.boolean().optional(),
  /** The commit that was checked out when the agent started. */
  baseCommit: z.string().optional(),
  task: z.string().optional(),
  /** `crashed`: the agent exited non-zero or by a signal. `interrupted`: the record ends early. */
  status: z.enum(["recording", "finished", "crashed", "interrupted"]),
  exit: z.object({ code: z.number().optional(), signal: z.string().optional() }).optional(),
  startedAt: timeSchema,
  endedAt: timeSchema,
  labels: z.record(z.string(), z.string()),
  capture: z.enum(["notify", "ptrace", "portable", "transcript"]),
  coverage: coverageSchema,
  /** Workspace paths that snapshots leave out. */
  excluded: z.array(z.object({ path: z.string(), reason: z.string() })).optional(),
  /** The git worktrees whose changes the last snapshot shows as the workspace's. */
  worktrees: z.array(z.string()).optional(),
  /** The limits that the agent ran under. They also apply when its tests are run. */
  limits: z
    .object({
      enforce: z.boolean().optional(),
      offline: z.boolean().optional(),
      allowHosts: z.array(z.string()).optional(),
      /** The names of the environment variables that gave the agent a key. */
      variables: z.array(z.string()),
    })
    .optional(),
  /** Set under `--feedback`: what the agent was told, which may be nothing. */
  feedback: z.array(problemSchema).optional(),
  settings: auditSettingsSchema.optional(),
  taskFacts: taskFactsSchema.optional(),
  costUsd: z.number().optional(),
  /** The agent's own id for the conversation, which its log and a resumed run share. */
  conversationId: z.string().optional(),
  /** The run that holds the earlier part of a resumed conversation. */
  continues: z.string().optional(),
  /** The records that were joined into this run, such as a Harbor trial's steps. */
  joins: z.array(z.object({ id: z.string(), hash: z.string() })).optional(),
  /** Set on the record that `proctor undo` keeps of its own changes: the run that it undid. */
  undoes: z.string().optional(),
  /** Set on an attempt at a scenario: what the runner needs to set it up again. */
  attempt: z.record(z.string(), z.unknown()).optional(),
  fork: forkSchema.optional(),
  /** Where an imported run came from. `key` identifies it across repeated imports. */
  source: z
    .object({ file: z.string(), format: z.string(), key: z.string(), instanceId: z.string().optional() })
    .optional(),
  /** The bundle that brought the run into this store. */
  bundle: z.string().optional(),
  warnings: z.array(z.string()).optional(),
});

export type Coverage = z.infer<typeof coverageSchema>;
export type Channel = keyof Coverage;
export type AuditSettings = z.infer<typeof auditSettingsSchema>;
export type KeptImport = z.infer<typeof keptImportSchema>;
export type Run = z.infer<typeof runSchema>;
export type Exit = NonNullable<Run["exit"]>;
