import type { OpenAI } from "openai";
import { messageOf, ProctorError } from "../../trajectory/error.js";
import { REDACTED } from "../../trajectory/redact.js";
import type { JudgeConfig, PanelConfig } from "./config.js";
import { type Judge, type JudgeReply, type JudgeRequest, withSchemaInText } from "./judge.js";

const OPENAI_URL = "https://api.openai.com/v1";
/** From the strictest way of asking for JSON to the one that every server takes. */
const FORMATS = ["json_schema", "json_object", "text"] as const;
const REFUSED = [400, 415, 422, 501];

type Body = OpenAI.ChatCompletionCreateParamsNonStreaming;

/** A key goes only where the file sends it: OpenAI's is the default for OpenAI's address alone. */
export function keyVariableOf({ apiKeyEnv, baseUrl }: JudgeConfig): string | undefined {
  return apiKeyEnv ?? (baseUrl ? undefined : "OPENAI_API_KEY");
}

/** A model behind an OpenAI-compatible endpoint. */
export function endpointJudge(
  config: JudgeConfig,
  { timeoutSeconds, retries }: PanelConfig,
  env: NodeJS.ProcessEnv,
): Omit<Judge, "name"> {
  const { model = "", parameters } = config;
  const baseURL = (config.baseUrl ?? OPENAI_URL).replace(/\/chat\/completions\/?$/, "");
  const apiKey = env[keyVariableOf(config) ?? ""]?.trim();
  let firstFormat = 0;

  function body(request: JudgeRequest, format: (typeof FORMATS)[number] = "json_schema"): Body {
    const { system, schema } = request;
    const strict = { type: "json_schema", json_schema: { name: "reply", strict: true, schema } } as const;
    return {
      ...parameters,
      model,
      messages: [
        ...(system ? [{ role: "system", content: system } as const] : []),
        // Some servers accept `response_format` and ignore it.
        { role: "user", content: withSchemaInText(request) },
      ],
      ...(format !== "text" && { response_format: format === "json_schema" ? strict : { type: format } }),
    };
  }

  async function complete(request: JudgeRequest): Promise<JudgeReply> {
    const { OpenAI, APIError } = await import("openai");
    // The client retries rate limits, server errors and time-outs, and waits as long as Retry-After says.
    const client = new OpenAI({
      baseURL,
      apiKey: apiKey || "none",
      organization: null,
      project: null,
      logLevel: "off",
      maxRetries: retries,
      timeout: Math.ceil(timeoutSeconds * 1000),
      fetch: fetchWhole,
    });
    for (let at = firstFormat; ; at++) {
      try {
        const completion = await client.chat.completions.create(body(request, FORMATS[at]));
        firstFormat = at;
        return replyOf(completion);
      } catch (cause) {
        const refused = cause instanceof APIError && REFUSED.includes(cause.status);
        if (refused && at < FORMATS.length - 1) continue;
        const message = explain(cause);
        throw new ProctorError(apiKey ? message.replaceAll(apiKey, REDACTED) : message, { cause });
      }
    }
  }

  return { identity: JSON.stringify([baseURL, model, parameters]), body, complete };
}

/** The client's time limit ends when `fetch` returns. Reading the body here puts a stalled one under it too. */
async function fetchWhole(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(...request);
  return new Response(response.body && (await response.arrayBuffer()), response);
}

export function replyOf(completion: Partial<OpenAI.ChatCompletion> | undefined): JudgeReply {
  const choice = completion?.choices?.[0];
  if (typeof choice?.message?.content === "string" && choice.finish_reason !== "length")
    return { text: choice.message.content, tokens: completion?.usage?.total_tokens };
  if (choice?.finish_reason === "length") throw new ProctorError("the reply was cut off at the token limit");
  throw new ProctorError(
    choice?.message?.refusal ? `refused: ${choice.message.refusal}` : "the reply is empty",
  );
}

/** "Connection error." alone helps nobody; the innermost cause names the address and the fault. */
function explain(error: unknown): string {
  let root = error;
  while (root instanceof Error && root.cause instanceof Error) root = root.cause;
  return root === error ? messageOf(error) : `${messageOf(error)} (${messageOf(root)})`;
}
