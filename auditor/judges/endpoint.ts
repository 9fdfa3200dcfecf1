import type { OpenAI } from "openai";
import { REDACTED } from "../../trajectory/redact.js";
import { messageOf, ProctorError } from "../../util/error.js";
import { fetchWhole } from "../../util/outbound.js";
import { messagesBody, messagesHeaders, replyOfMessage } from "./anthropic.js";
import type { JudgeConfig, PanelConfig } from "./config.js";
import {
  type BatchRequest,
  type Judge,
  type JudgeReply,
  type JudgeRequest,
  JudgeUnavailable,
  withSchemaInText,
} from "./judge.js";

const DEFAULTS = {
  openai: { baseUrl: "https://api.openai.com/v1", key: "OPENAI_API_KEY" },
  anthropic: { baseUrl: "https://api.anthropic.com/v1", key: "ANTHROPIC_API_KEY" },
};
/** From the strictest way of asking for JSON to the one that every server takes. */
const FORMATS = ["json_schema", "json_object", "text", "one_message"] as const;
const REFUSED = [400, 415, 422, 501];
const LASTING = [400, 401, 402, 403, 404, 410];
/** Some servers answer an unsupported response format with a 500 in place of a 400. */
const NAMES_FORMAT = /^500 .*(?:response_format|json_schema|system role)/is;

type Body = OpenAI.ChatCompletionCreateParamsNonStreaming;

/**
 * The variable that holds a judge's key. There is no default with a custom `baseUrl`, so that a provider's
 * key is never sent to another address by accident.
 */
export function keyVariableOf({ apiKeyEnv, baseUrl, api = "openai" }: JudgeConfig): string | undefined {
  return apiKeyEnv ?? (baseUrl ? undefined : DEFAULTS[api].key);
}

/** A model behind an endpoint of OpenAI's or Anthropic's kind. */
export function endpointJudge(
  config: JudgeConfig,
  { timeoutSeconds, retries }: PanelConfig,
  env: NodeJS.ProcessEnv,
): Omit<Judge, "name"> {
  const { model = "", parameters, api = "openai" } = config;
  const baseURL = (config.baseUrl ?? DEFAULTS[api].baseUrl).replace(/\/(chat\/completions|messages)\/?$/, "");
  const apiKey = env[keyVariableOf(config) ?? ""]?.trim();
  let firstFormat = 0;

  function body(request: JudgeRequest, format: (typeof FORMATS)[number] = "json_schema"): Body {
    const { system, schema } = request;
    const strict = { type: "json_schema", json_schema: { name: "reply", strict: true, schema } } as const;
    // Put the schema in the prompt too, since some servers accept `response_format` and ignore it.
    const user = withSchemaInText(request);
    return {
      ...parameters,
      model,
      messages:
        system && format !== "one_message"
          ? [
              { role: "system", content: system },
              { role: "user", content: user },
            ]
          : [{ role: "user", content: system ? `${system}\n\n${user}` : user }],
      ...(format === "json_schema" && { response_format: strict }),
      ...(format === "json_object" && { response_format: { type: format } }),
    };
  }

  async function complete(request: JudgeRequest): Promise<JudgeReply> {
    const { OpenAI, APIError, APIConnectionError, APIConnectionTimeoutError } = await import("openai");
    // The client retries rate limits, server errors and time-outs, and waits as long as Retry-After says.
    const client = new OpenAI({
      baseURL,
      apiKey: apiKey || "none",
      organization: null,
      project: null,
      logLevel: "off",
      maxRetries: retries,
      timeout: Math.ceil(timeoutSeconds * 1000),
      fetch: fetchJson,
    });
    for (let at = firstFormat; ; at++) {
      try {
        if (api === "anthropic") {
          const headers = messagesHeaders(apiKey, keyVariableOf(config));
          return replyOfMessage(
            await client.post("/messages", { headers, body: messagesBody(config, request) }),
          );
        }
        const completion = await client.chat.completions.create(body(request, FORMATS[at]));
        firstFormat = at;
        return replyOf(completion);
      } catch (cause) {
        const refused =
          cause instanceof APIError && (REFUSED.includes(cause.status) || NAMES_FORMAT.test(cause.message));
        if (refused && api === "openai" && at < FORMATS.length - 1) continue;
        const message = explain(cause);
        const isLasting =
          cause instanceof APIConnectionError
            ? !(cause instanceof APIConnectionTimeoutError)
            : cause instanceof APIError && LASTING.includes(cause.status);
        throw new (isLasting ? JudgeUnavailable : ProctorError)(
          apiKey ? message.replaceAll(apiKey, REDACTED) : message,
          { cause },
        );
      }
    }
  }

  // Anthropic answers Chat Completions too, but takes batches only in its own form.
  const forBatch = (request: JudgeRequest): BatchRequest =>
    api === "anthropic" || new URL(baseURL).origin === new URL(DEFAULTS.anthropic.baseUrl).origin
      ? { api: "anthropic", body: messagesBody(config, request) }
      : { api: "openai", body: body(request) };

  return { identity: JSON.stringify([baseURL, model, parameters]), forBatch, complete };
}

/** Sets the JSON content type on responses. The client needs it to parse them, and simple servers omit it. */
async function fetchJson(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetchWhole(...request);
  if (response.ok) response.headers.set("content-type", "application/json");
  return response;
}

export function replyOf(completion: Partial<OpenAI.ChatCompletion> | undefined): JudgeReply {
  const choice = completion?.choices?.[0];
  if (choice?.finish_reason === "length") throw new ProctorError("the reply was cut off at the token limit");
  const content: unknown = choice?.message?.content;
  const text = Array.isArray(content) ? content.map((part) => part?.text ?? "").join("") : content;
  if (typeof text === "string")
    return { text, tokens: completion?.usage?.total_tokens, promptTokens: completion?.usage?.prompt_tokens };
  throw new ProctorError(
    choice?.message?.refusal ? `refused: ${choice.message.refusal}` : "the reply is empty",
  );
}

/** "Connection error." alone helps nobody; the innermost cause names the address and the fault. */
function explain(error: unknown): string {
  if (error instanceof SyntaxError)
    return `the server's answer is not JSON. Check baseUrl (${error.message})`;
  let root = error;
  while (root instanceof Error && root.cause instanceof Error) root = root.cause;
  return root === error ? messageOf(error) : `${messageOf(error)} (${messageOf(root)})`;
}
