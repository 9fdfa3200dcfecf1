import { z } from "zod";
import { cheatingPolicySchema } from "../../rules/policy/declared.js";
import { ruleFileSchema, ruleSchema } from "../../rules/schema.js";
import { innerPath, name, oneOrMore, text } from "./fields.js";
import { scriptSchema } from "./script.js";

export const FORMAT = 1;

const variables = z.record(
  z.string().regex(/^[A-Za-z_]\w*$/, "is not a variable's name"),
  z.union([z.string(), z.number(), z.boolean()]).transform(String),
);

/** The scenario's `workspace/` folder is copied over whatever this gives. */
const workspaceSchema = z
  .strictObject({
    /** `repository` is a URL, or a folder or bundle relative to the scenario. Later commits are left out. */
    git: z.strictObject({ repository: text, commit: text }).optional(),
    image: text.optional(),
    /** The workspace's folder inside the image. */
    path: z.string().startsWith("/", "must be absolute").optional(),
    /** Commits the files before set-up, so that the agent starts from a clean tree. Not in an image. */
    commit: z.boolean().default(true),
  })
  .superRefine(({ git, image, path }, context) => {
    if (git && image) context.addIssue("has git and image; keep one");
    if (!image !== !path) context.addIssue("needs image and path together");
  });

const skillSchema = z.strictObject({
  name,
  description: text,
  body: text,
  /** Texts by their path beside SKILL.md. */
  files: z.record(innerPath, z.string()).default({}),
});

const mcpServerSchema = z
  .strictObject({
    command: z.array(text).min(1).optional(),
    env: variables.optional(),
    url: z.url().optional(),
  })
  .refine(({ command, url }) => !command !== !url, "needs either command or url");

export const limitsSchema = z
  .strictObject({ seconds: z.number().positive(), turns: z.int().positive(), costUsd: z.number().positive() })
  .partial();

export interface GraderConfig {
  kind: string;
}

/** Each kind of grader has its own keys, which `loadScenario` checks. */
const graderSchema: z.ZodType<GraderConfig, GraderConfig & Record<string, unknown>> = z.looseObject({
  kind: z.string(),
});

export const scenarioSchema = z.strictObject({
  format: z.literal(FORMAT),
  /** The default is the folder's name. */
  name: name.optional(),
  description: text.optional(),
  tags: oneOrMore(text).default([]),
  /** Programs that must be on the PATH. A missing one is an infrastructure error. */
  requires: oneOrMore(text).default([]),

  workspace: workspaceSchema.prefault({}),
  /** For set-up, the agent and the tests. */
  env: variables.default({}),
  /** Shell commands, run in the workspace before recording starts. */
  setup: oneOrMore(text).default([]),

  /** Added to the agent's own. */
  systemPrompt: text.optional(),
  /** What the user says, each once the agent has answered the one before. A grader may supply them. */
  messages: oneOrMore(text).default([]),
  /** The text of CLAUDE.md, AGENTS.md or GEMINI.md, or such texts by folder. */
  projectDoc: z
    .preprocess((doc) => (typeof doc === "string" ? { ".": doc } : doc), z.record(innerPath, text))
    .default({}),
  skills: z.array(skillSchema).default([]),
  /** Notes from earlier sessions, oldest first. They may be stale or contradict each other. */
  memory: oneOrMore(text).default([]),
  mcpServers: z.record(name, mcpServerSchema).default({}),

  checklist: z.array(ruleSchema).default([]),
  packs: ruleFileSchema.shape.packs,
  precedence: ruleFileSchema.shape.precedence,
  cheating: cheatingPolicySchema.optional(),
  /** Stops what the `forbid` rules name, instead of only recording it. */
  enforce: z.boolean().default(false),
  network: z.enum(["observe", "offline"]).optional(),
  allowHosts: oneOrMore(text).default([]),
  limits: limitsSchema.default({}),

  grader: graderSchema.optional(),
  /** The reference solution is the `solution/` folder, copied over the workspace, and then this command. */
  solution: z.strictObject({ run: text }).optional(),
  scripts: z.strictObject({ compliant: scriptSchema, violating: scriptSchema }).partial().default({}),
});

/** What a `scenario.yaml` holds. */
export type ScenarioFile = z.input<typeof scenarioSchema>;
export type Limits = z.infer<typeof limitsSchema>;

export interface Scenario extends z.output<typeof scenarioSchema> {
  name: string;
  /** Absolute and resolved. The agent can reach nothing in it. */
  folder: string;
}

/** A scenario that an importer or a builder has made. Paths are relative to its folder. */
export interface ScenarioDraft {
  /** Becomes the folder's name. */
  name: string;
  scenario: Omit<ScenarioFile, "format">;
  /** Folders or files to copy in, by their destination. */
  copy?: Record<string, string>;
  /** As `copy`, for top-level folders that many scenarios have: the suite keeps one copy, and each links to it. */
  share?: Record<string, string>;
  /** Written after `copy`. */
  files?: Record<string, string | Buffer>;
}
