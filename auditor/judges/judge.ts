import { ProctorError } from "../../util/error.js";

export interface Prompt {
  /** What the judge is to do. Never holds recorded text. */
  system?: string;
  user: string;
}

export interface JudgeRequest extends Prompt {
  /** JSON Schema of the reply. */
  schema: Record<string, unknown>;
}

export interface JudgeReply {
  text: string;
  /** Prompt and reply together, where the judge reports them. */
  tokens?: number;
  promptTokens?: number;
}

/** Asking again will not help: the key, the model, the address or the sign-in is wrong. */
export class JudgeUnavailable extends ProctorError {}

/** A request as a line of a batch file. */
export interface BatchRequest {
  api: "openai" | "anthropic";
  body: { model: string };
}

/** One voter. Copies of a model are separate judges. */
export interface Judge {
  name: string;
  /** Everything besides the request that shapes a reply. Cached replies are found by it. */
  identity: string;
  /** The same for all copies of one model. */
  original?: string;
  complete(request: JudgeRequest): Promise<JudgeReply>;
  /** The request in batch form. Absent for judges that are programs. */
  forBatch?(request: JudgeRequest): BatchRequest;
}

/** For judges that take one text and no schema. */
export function withSchemaInText({ user, schema }: JudgeRequest): string {
  return `${user}\n\nReply with one JSON object and nothing else. Its JSON Schema:\n${JSON.stringify(schema)}\n`;
}

/** For judges that take one text and no system message. */
export const wholeText = (request: JudgeRequest) =>
  [request.system, withSchemaInText(request)].filter(Boolean).join("\n\n");
