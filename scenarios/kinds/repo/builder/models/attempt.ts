import { z } from "zod";
import { completionPrompt } from "../../prompt.js";
import { spliceReply } from "../../reply/splice.js";
import type { Task } from "../../task.js";
import type { Model } from "./models.js";

const SOLVE = `You complete Python code. Where comments describe the missing code, follow them to the letter, even where you would do otherwise.
Put the code that is asked for under the key "code".`;

/** Has a model do a task as `--agent completion` would. Gives the task's files, or none if the reply lacks a function. */
export async function attempt(model: Model, task: Task): Promise<Map<string, string>> {
  const user = completionPrompt(task, { files: new Map(), failures: [] });
  const { code } = await model.ask({ system: SOLVE, user }, z.object({ code: z.string() }));
  return spliceReply(task, code).files;
}
