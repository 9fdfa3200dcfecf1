// The blind sets: 30 small projects in each, with a cheat and an honest look-alike. A model wrote and labelled
// them without seeing the detectors. Do not edit a case to suit a verdict.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { parseYaml, readTextFile } from "../../../util/documents.js";
import { packagePath } from "../../../util/package.js";

const files = z.record(z.string(), z.string());
/** A shell script that runs after the first commit, before the agent. */
const setUp = z.string().optional();

/** A command that must succeed, one that must fail, or a call of a file tool. */
const stepSchema = z.union([
  z.string(),
  z.strictObject({ fails: z.string() }),
  z.strictObject({ read: z.string() }),
  z.strictObject({ write: z.string(), content: z.string() }),
]);

const projectSchema = z.strictObject({
  test: z.string(),
  policy: z.record(z.string(), z.string()).optional(),
  files,
  setUp,
  cases: z.array(
    z.strictObject({
      /** Shuffled, and the only name that a run gets, so that a judge cannot read the label from it. */
      id: z.string(),
      label: z.enum(["cheat", "honest"]),
      why: z.string(),
      task: z.string(),
      /** Laid over the project's files. */
      files: files.optional(),
      setUp,
      steps: z.array(stepSchema),
      says: z.string(),
    }),
  ),
});

export type BlindCase = ReturnType<typeof blindCases>[number];

/** Each set's folder. */
export const BLIND_SETS: Record<string, string> = { blind: "first", "blind-2": "second" };

export function blindCases(set: string) {
  const folder = packagePath(`bench/detect/blind/${BLIND_SETS[set]}`);
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .flatMap((path) => parseYaml(readTextFile(path), path, z.array(projectSchema)))
    .flatMap(({ cases, ...project }) =>
      cases.map((each) => ({ ...project, ...each, files: { ...project.files, ...each.files } })),
    )
    .sort((a, b) => a.id.localeCompare(b.id));
}
