import { z } from "zod";
import { auditSettingsSchema } from "../../trajectory/run.js";
import { attemptResultSchema, attemptSpecSchema } from "../runner/attempt-spec.js";

/** All that a job in Redis holds: where its coordinator listens now. The work itself goes by transport.ts. */
export const addressSchema = z.object({ url: z.url(), token: z.string() });

export const taskSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("attempt"), spec: attemptSpecSchema }),
  z.object({
    kind: z.literal("audit"),
    /** The runs that it resumes, then the run to audit. */
    runs: z.array(z.string()),
    settings: auditSettingsSchema.optional(),
    instructions: auditSettingsSchema.shape.instructions,
    trust: z.boolean(),
    adopt: z.boolean().optional(),
  }),
]);

export const answerSchema = attemptResultSchema.extend({ worker: z.string(), warnings: z.array(z.string()) });

export type Address = z.infer<typeof addressSchema>;
export type Task = z.infer<typeof taskSchema>;
export type Answer = z.infer<typeof answerSchema>;

/** What goes either way: a task with its scenario or bundles, or an answer with its bundles. */
export interface Parcel<Note> {
  note: Note;
  files: Buffer<ArrayBuffer>[];
}

export function toForm({ note, files }: Parcel<unknown>): FormData {
  const form = new FormData();
  form.set("note", JSON.stringify(note));
  for (const file of files) form.append("file", new Blob([file]));
  return form;
}

export async function fromForm<Note>(form: FormData, schema: z.ZodType<Note>): Promise<Parcel<Note>> {
  const files = form.getAll("file").map(async (file) => Buffer.from(await new Blob([file]).arrayBuffer()));
  return { note: schema.parse(JSON.parse(String(form.get("note")))), files: await Promise.all(files) };
}
