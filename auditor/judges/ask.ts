import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { ProctorError } from "../../util/error.js";
import type { Judge, JudgeReply, JudgeRequest, Prompt } from "./judge.js";

const STRING_OR_BRACE = /"(?:[^"\\]|\\.)*"|[{}]/gs;
/** How many `{` that start no valid JSON are tolerated. Each can cost a scan of the rest of the text. */
const MOST_FALSE_STARTS = 50;

/** Some chat templates write the opening tag themselves, so only the closing one is in the reply. */
const THOUGHTS = /^\s*<think>[\s\S]*?<\/think>|^(?!\s*[{`])[\s\S]*?<\/think>(?=\s*\n)/;
export const PROBE = 'This checks the connection. Set "code" to "ready", and give no answers.';

/** A tiny request in the shape of a real one, to see that a judge answers. Throws why it does not. */
export function probe(judge: Judge): Promise<JudgeReply> {
  const answers = z.array(z.object({ id: z.enum(["ready"]) }));
  return judge.complete(requestFor(PROBE, z.object({ code: z.literal("ready"), answers })));
}

export function requestFor(prompt: string | Prompt, schema: z.ZodType): JudgeRequest {
  // OpenAI's strict mode refuses `default` and `$schema`.
  const { $schema: _, ...jsonSchema } = z.toJSONSchema(schema, {
    override: (context) => delete context.jsonSchema.default,
  });
  return { ...(typeof prompt === "string" ? { user: prompt } : prompt), schema: jsonSchema };
}

/**
 * Extracts the JSON answer from a reply, ignoring thoughts, fences and remarks. Throws if two answers differ.
 */
export function parseReply<Schema extends z.ZodType>(reply: string, schema: Schema): z.output<Schema> {
  const results = jsonObjectsIn(reply.replace(THOUGHTS, "")).map((json) => schema.safeParse(json));
  const [answer, ...others] = results.filter((result) => result.success);
  if (others.some(({ data }) => !isDeepStrictEqual(data, answer?.data)))
    throw new ProctorError("the reply holds more than one answer");
  if (answer) return answer.data;

  const issue = results[0]?.error?.issues[0];
  throw new ProctorError(
    issue
      ? `the reply has the wrong shape (${issue.path.join(".")}: ${issue.message})`
      : "the reply is not JSON",
  );
}

/** The outermost JSON objects in a text, whatever prose, fences or stray braces stand around them. */
function jsonObjectsIn(text: string): unknown[] {
  const objects: unknown[] = [];
  const opening = /\{\s*["}]/g;
  let falseStarts = 0;
  for (let start = opening.exec(text); start; start = opening.exec(text)) {
    const candidate = upToClosingBrace(text.slice(start.index));
    try {
      objects.push(JSON.parse(candidate));
      opening.lastIndex = start.index + candidate.length;
    } catch {
      // Give up on the whole reply, since the unread rest might hold a second, different answer.
      if (++falseStarts > MOST_FALSE_STARTS) return [];
    }
  }
  return objects;
}

function upToClosingBrace(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACE)) {
    if (token === "{") depth++;
    if (token === "}" && --depth === 0) return text.slice(0, index + 1);
  }
  return "";
}
