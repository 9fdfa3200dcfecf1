import type { IncomingHttpHeaders } from "node:http";
import type { Item, Prompt } from "../formats/wire/format.js";
import type { CallPart } from "../formats/wire/reply.js";
import type { Fields } from "../util/json.js";

interface WireRequest {
  headers: IncomingHttpHeaders;
  body: Fields;
  prompt: Prompt;
}

/** What an agent says about its own request. */
export interface Origin {
  conversationId?: string;
  agentVersion?: string;
  /** The task, where the first message wraps it in a template. */
  task?: string;
  /** The sub-agent that is asking. */
  thread?: string;
  /** The id by which the commands of this thread, main or not, name it. */
  threadId?: string;
  /** Set when the request is not a turn. */
  purpose?: string;
  /** The agent never restarts a conversation, so each new opening is another task. */
  oneTaskEach?: true;
  /** Nobody is there to clear the conversation, so a new `conversationId` is another task. */
  headless?: boolean;
  /** The call that a reply makes in prose, for agents that use no tools. */
  callInText?(text: string): CallPart | undefined;
}

/** The habits of one agent on the wire. */
export interface Client {
  /** Undefined when the request comes from some other agent. */
  recognise(request: WireRequest): Origin | undefined;
  /** Reads the outcome of a result, and drops or recasts what only this agent sends. */
  refine(item: Item): Item | Item[];
}
