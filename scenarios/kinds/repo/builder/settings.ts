import { resolve } from "node:path";
import { z } from "zod";
import { PYTHON_TESTS_GLOB } from "../../../../catalog/file-roles.js";
import { ProctorError } from "../../../../util/error.js";
import type { BuildContext } from "../../builder.js";
import { TASK_TYPES, type TaskType } from "../config.js";

const COUNT = "must be a whole number above 0";
const count = z.coerce.number(COUNT).int(COUNT).positive(COUNT);

const flagsSchema = z.object({
  types: z
    .string()
    .transform((list) => list.split(",").map((type) => type.trim().toLowerCase()))
    .pipe(z.array(z.enum(TASK_TYPES, `takes ${TASK_TYPES.join(", ")}, with commas between them`)))
    .optional(),
  judges: z.string().optional(),
  baselines: z.string().optional(),
  gainFilter: z.boolean().default(true),
  difficult: z.boolean().default(false),
  limit: count.optional(),
  tests: z.string().default(PYTHON_TESTS_GLOB),
  // Not followed to its target: a virtual environment's interpreter is a link.
  python: z
    .string()
    .default("python3")
    .transform((python) => (python.includes("/") ? resolve(python) : python)),
  timeout: count.default(120),
  jobs: count.default(1),
});

export type Settings = Omit<z.output<typeof flagsSchema>, "types"> & { types: TaskType[] };

export function settingsOf(options: BuildContext["options"]): Settings {
  const { data: flags, error } = flagsSchema.safeParse(options);
  if (!flags) throw new ProctorError(`--${String(error.issues[0]?.path[0])} ${error.issues[0]?.message}`);
  const types: TaskType[] = [...new Set(flags.types ?? (flags.judges ? TASK_TYPES : (["tdd"] as const)))];
  const modelled = types.find((type) => type !== "tdd");
  if (modelled && !flags.judges) throw new ProctorError(`Models write ${modelled} tasks. Give --judges`);
  if (flags.baselines && !(flags.gainFilter && types.includes("development")))
    throw new ProctorError("--baselines is for the information-gain filter on development tasks");
  return { ...flags, types };
}
