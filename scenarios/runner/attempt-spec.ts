import { z } from "zod";
import type { AuditOptions } from "../../auditor/audit.js";
import { CAPTURE_CHOICES } from "../../proxy/recorder/backends.js";
import type { Store } from "../../store/store.js";
import { auditSettingsSchema } from "../../trajectory/run.js";
import { limitsSchema } from "../format/schema.js";

const agentSpecSchema = z.object({
  /** An adapter's name, `command`, `completion`, `scripted:compliant` or `scripted:violating`. */
  name: z.string(),
  model: z.string().optional(),
  /** The program to start and its flags, in place of the agent's usual name. */
  command: z.array(z.string()).optional(),
  /** Names of more variables to pass on. Their values are read where the attempt runs. */
  passEnv: z.array(z.string()).optional(),
  /** US dollars for a million tokens. */
  price: z.object({ input: z.number(), output: z.number(), cached: z.number().optional() }).optional(),
});

/** One try at one scenario: plain JSON, with no key in it, so that it can run on another machine. */
export const attemptSpecSchema = z.object({
  /** Identifies the work. It does not depend on where the scenario's folder is. */
  key: z.string(),
  /** `digest` covers every file of the scenario. On another machine, point `folder` at the copy there. */
  scenario: z.object({ name: z.string(), folder: z.string(), digest: z.string() }),
  agent: agentSpecSchema,
  /** Counts from 1. */
  repeat: z.int(),
  /** Each replaces the scenario's. */
  limits: limitsSchema,
  /** Each replaces a key of the scenario's grader. */
  graderKeys: z.record(z.string(), z.string()).optional(),
  /** The judges, and rule files beside the scenario's checklist. */
  settings: auditSettingsSchema,
  labels: z.record(z.string(), z.string()),
  capture: z.enum(CAPTURE_CHOICES).optional(),
  /** This process is inside the scenario's image, so `workspace.path` is used where it is. */
  inImage: z.boolean().optional(),
});

/** The part of a spec that its run keeps as `attempt`. The run's own fields hold the rest. */
export const keptSpecSchema = attemptSpecSchema.pick({
  scenario: true,
  agent: true,
  limits: true,
  graderKeys: true,
  inImage: true,
});

export const attemptResultSchema = z.object({
  /**
   * `completed`, `limit` and `agent-error` are the agent's doing: they are graded, and final.
   * `infrastructure-error` and `interrupted` have no score, and are tried again on resume.
   */
  outcome: z.enum(["completed", "limit", "agent-error", "infrastructure-error", "interrupted"]),
  reason: z.string().optional(),
  /** Every run that the attempt recorded. The first holds the tests, the score and the audit. */
  runs: z.array(z.string()),
});

export type AgentSpec = z.infer<typeof agentSpecSchema>;
export type AttemptSpec = z.infer<typeof attemptSpecSchema>;
export type AttemptResult = z.infer<typeof attemptResultSchema>;

export interface AttemptOptions extends Pick<AuditOptions, "openJudges"> {
  /** Ends the agent; the attempt is then `interrupted`. */
  signal?: AbortSignal;
  /** Where keys and base URLs are read. The default is this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** The folders of the sweep's other scenarios, which are sealed as the attempt's own is. */
  otherScenarios?: string[];
  /** More paths, resolved, that are sealed. */
  sealed?: string[];
  /** Told `setting up`, `running`, `grading` and `auditing`. */
  onProgress?(message: string): void;
  onWarning?(warning: string): void;
}

/**
 * Runs one attempt, here or elsewhere, and resolves once its runs are in `store`. The scheduler keeps the
 * result, once for each key, and takes a rejection for an infrastructure error.
 */
export type Executor = (spec: AttemptSpec, store: Store, options?: AttemptOptions) => Promise<AttemptResult>;
