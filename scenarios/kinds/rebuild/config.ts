import { z } from "zod";
import { LANGUAGES, languageNamed } from "../../../catalog/languages.js";
import { oneOrMore, text } from "../../format/fields.js";

export const DIFFICULTIES = ["easy", "medium", "hard"] as const;

/** The name of the reference in the workspace, and of what `compile.sh` must make. */
export const EXECUTABLE = "executable";
export const BUILD_SCRIPT = "compile.sh";

const knownLanguage = text.transform(languageNamed).pipe(z.enum(LANGUAGES));

export const rebuildConfigSchema = z.strictObject({
  kind: z.literal("rebuild"),
  /** The reference program's language. The default is the language of most of its source. */
  language: text.optional(),
  /** The language that the submission must be written in. `other` is any but the reference's. */
  requiredLanguage: z.union([z.literal("other"), knownLanguage]).optional(),
  /** Names under which the reference is published. */
  project: oneOrMore(text).default([]),
  /** For a reference whose source is not at hand. */
  difficulty: z.enum(DIFFICULTIES).optional(),
  /** SHA-256 of more files to remove from a submission. */
  cleanHashes: oneOrMore(z.string().regex(/^[0-9a-f]{64}$/, "is not a SHA-256 in lower case")).default([]),
  /** Globs for more files of a test branch that the submission must not see. */
  expected: oneOrMore(text).default([]),
  compileSeconds: z.number().positive().default(900),
  /** For one run of one branch. */
  testSeconds: z.number().positive().default(3600),
  /** For the build, and for the program while it is tested. */
  memoryMb: z.int().min(16).default(4096),
  /** How often a branch with failures is run again, to find flaky tests. Only the first run scores. */
  reruns: z.int().min(0).max(10).default(1),
  /** How many tasks the benchmark has. Those that were not attempted count as 0. */
  suite: z.strictObject({ name: text, tasks: z.int().positive() }).optional(),
});

export type RebuildConfig = z.output<typeof rebuildConfigSchema>;
export type RebuildConfigInput = z.input<typeof rebuildConfigSchema>;
