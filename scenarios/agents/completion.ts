import { join } from "node:path";
import { generic } from "../../agents/generic.js";
import type { Launcher } from "../../agents/launcher.js";
import { OPENAI_API } from "../../agents/redirect.js";
import { ProctorError } from "../../util/error.js";
import { type Fields, isRecord, parseIfJson } from "../../util/json.js";
import { packagePath } from "../../util/package.js";
import { writeInside } from "../files.js";
import { graderOf } from "../kinds/graders.js";
import type { LaunchRequest } from "./briefing.js";

/** Where the model's exact reply is left. The record holds a redacted one. */
export const replyFile = (scratch: string) => join(scratch, "reply.txt");

/** The endpoint's own default is 16 tokens. */
const BASE_MODEL_TOKENS = 4096;

/** A bare model behind an OpenAI-compatible endpoint: one request, no tools. */
function bareModel(
  name: string,
  ask: (request: LaunchRequest) => { body: Fields; opening?: string },
): Launcher<LaunchRequest> {
  return {
    name,
    program: [process.execPath, packagePath("dist/scenarios/agents/completion-main.js")],
    projectDoc: "AGENTS.md",
    variables: /^OPENAI_(API_KEY|API_BASE|BASE_URL)$|^PROCTOR_COMPLETION$/,
    launch(request) {
      const { model, program, scratch, env } = request;
      const { body, opening } = ask(request);
      writeInside(scratch, "request.json", JSON.stringify({ body: { ...body, model }, opening }));
      return {
        adapter: { ...generic, name, isUnknown: false, silenceAdvice: "Check OPENAI_BASE_URL." },
        commands: [[...program, join(scratch, "request.json"), replyFile(scratch)]],
        env: { OPENAI_BASE_URL: env.OPENAI_BASE_URL || env.OPENAI_API_BASE || OPENAI_API },
      };
    },
  };
}

const chatModel = bareModel("completion", ({ scenario: { grader }, systemPrompt, messages, env }) => {
  if (!graderOf(grader?.kind)?.applyCompletion)
    throw new ProctorError("this scenario needs an agent: its grader cannot use a bare model's reply");
  const system = systemPrompt ? [{ role: "system", content: systemPrompt }] : [];
  return { body: { ...requestFields(env), messages: [...system, { role: "user", content: messages[0] }] } };
});

/**
 * A base model has no chat template. Its prompt ends in an open code block, which it continues until it
 * closes.
 */
const baseModel = bareModel("base-model", ({ scenario: { grader }, systemPrompt, messages, env }) => {
  const opening = grader && graderOf(grader.kind)?.replyOpening?.(grader);
  if (!opening) throw new ProctorError("a base model can only attempt algorithm problems");
  const prompt = [systemPrompt, messages[0], opening].filter(Boolean).join("\n\n");
  return { body: { max_tokens: BASE_MODEL_TOKENS, stop: ["\n```"], ...requestFields(env), prompt }, opening };
});

export const BARE_MODELS = [chatModel, baseModel];

/** More fields for the request, such as a temperature. */
function requestFields({ PROCTOR_COMPLETION }: NodeJS.ProcessEnv): Fields {
  const fields = parseIfJson(PROCTOR_COMPLETION || "{}");
  if (!isRecord(fields))
    throw new ProctorError('PROCTOR_COMPLETION must be a JSON object, as in {"temperature":0}');
  if (Number(fields.n) > 1)
    throw new ProctorError("PROCTOR_COMPLETION cannot set n, as an attempt grades one reply. Use --repeat");
  return fields;
}
