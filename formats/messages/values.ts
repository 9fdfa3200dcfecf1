import type { Usage } from "../../trajectory/conversation.js";
import { type Fields, fields, number, objects, string } from "../../util/json.js";
import type { Transcript } from "../transcript.js";

const MEDIA = /image|audio|video|document|file/;
/** Smaller timestamps are read as seconds. As seconds this is the year 5138, and as milliseconds 1973. */
const SMALLEST_IN_MILLISECONDS = 1e11;

/** The text of content that is a string, a block, or a list of blocks. */
export function textIn(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textIn).filter(Boolean).join("\n");
  const { text, type, inlineData } = fields(content);
  if (typeof text === "string") return text;
  if (inlineData) return "[media]";
  return typeof type === "string" && MEDIA.test(type) ? `[${type}]` : "";
}

/** Milliseconds, from ISO 8601 or from seconds or milliseconds since 1970. A time without a zone is UTC. */
export function timeOf(value: unknown): number | null {
  if (typeof value === "number") {
    const time = Math.round(value < SMALLEST_IN_MILLISECONDS ? value * 1000 : value);
    return time > 0 && !Number.isNaN(new Date(time).getTime()) ? time : null;
  }
  if (typeof value !== "string" || !/^\d{4}-/.test(value)) return null;
  const lacksZone = /:\d\d(\.\d+)?$/.test(value) && !/[+-]\d\d:\d\d$/.test(value);
  return Date.parse(lacksZone ? `${value}Z` : value) || null;
}

/** Token counts as the Anthropic and OpenAI APIs, and the tools that copy them, name them. */
export function usageOf(value: unknown): Usage | undefined {
  // Anthropic lists each request behind a reply, and leaves an advisor's and a compaction's out of the top level.
  const iterations = objects(fields(value).iterations);
  const isOwn = ({ type = "message" }: Fields) => type === "message" || type === "fallback_message";
  const [stated, listed] = [countsIn(fields(value)), sumOf(iterations.filter(isOwn).map(countsIn))];
  const size = (usage?: Usage) => (usage ? usage.input + usage.output : -1);
  const others = iterations.filter((iteration) => !isOwn(iteration)).map(countsIn);
  return sumOf([size(listed) > size(stated) ? listed : stated, ...others]);
}

function sumOf(usages: (Usage | undefined)[]): Usage | undefined {
  const known = usages.filter((usage) => usage !== undefined);
  if (known.length < 2) return known[0];
  const total = (key: keyof Usage) => known.reduce((sum, usage) => sum + (usage[key] ?? 0), 0);
  const [cacheRead, cacheWrite] = [total("cacheRead"), total("cacheWrite")];
  return {
    input: total("input"),
    output: total("output"),
    cacheRead,
    cacheWrite,
    reasoning: total("reasoning") || undefined,
  };
}

function countsIn(usage: Fields): Usage | undefined {
  const output = number(usage.completion_tokens ?? usage.output_tokens ?? usage.outputTokens);
  const prompt = number(usage.prompt_tokens ?? usage.input_tokens ?? usage.inputTokens);
  if (prompt === undefined && output === undefined) return undefined;
  const [read, written] = [number(usage.cache_read_input_tokens), number(usage.cache_creation_input_tokens)];
  const inputDetails = fields(usage.prompt_tokens_details ?? usage.input_tokens_details);
  const outputDetails = fields(usage.completion_tokens_details ?? usage.output_tokens_details);
  // Only Anthropic's `input_tokens` leaves the cached tokens out.
  const cachedApart = "prompt_tokens" in usage ? 0 : (read ?? 0) + (written ?? 0);
  return {
    input: (prompt ?? 0) + cachedApart,
    output: output ?? 0,
    cacheRead:
      read ??
      number(
        inputDetails.cached_tokens ??
          usage.cached_tokens ??
          usage.cached_input_tokens ??
          usage.cacheReadTokens,
      ),
    cacheWrite: written ?? number(usage.cacheWriteTokens),
    reasoning: number(
      outputDetails.reasoning_tokens ?? usage.reasoning_output_tokens ?? usage.reasoning_tokens,
    ),
  };
}

/** Tool definitions in OpenAI's, Anthropic's or MCP's form. */
export function addTools(transcript: Transcript, definitions: unknown): void {
  for (const definition of objects(definitions)) {
    const tool = fields(definition.function ?? definition);
    const name = string(tool.name ?? tool.title);
    if (!name || transcript.tools.has(name)) continue;
    const schema = tool.parameters ?? tool.input_schema ?? tool.inputSchema;
    transcript.tools.set(name, {
      name,
      turn: transcript.turns.length + 1,
      description: string(tool.description),
      schema,
    });
  }
}
