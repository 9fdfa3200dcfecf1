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
}

/** One voter. Copies of a model are separate judges. */
export interface Judge {
  name: string;
  /** Everything besides the request that shapes a reply. Cached replies are found by it. */
  identity: string;
  complete(request: JudgeRequest): Promise<JudgeReply>;
  /** The request as a Chat Completions body. Only an endpoint has one. */
  body?(request: JudgeRequest): { model: string };
}

/** For judges that take one text and no schema. */
export function withSchemaInText({ user, schema }: JudgeRequest): string {
  return `${user}\n\nReply with one JSON object and nothing else. Its JSON Schema:\n${JSON.stringify(schema)}\n`;
}
