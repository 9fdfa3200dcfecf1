import type { IncomingHttpHeaders } from "node:http";
import type { Item, Prompt } from "../formats/wire/format.js";
import type { CallPart } from "../formats/wire/reply.js";
import type { Fields } from "../util/json.js";

interface WireRequest {
  headers: IncomingHttpHeaders;
  body: Fields;
  prompt: Prompt;
}

/** What an agent's request reveals about its conversation, thread and purpose. */
export interface Origin {
  conversationId?: string;
  agentVersion?: string;
  /** The task, where the first message wraps it in a template. */
  task?: string;
  /** The sub-agent that is asking. */
  thread?: string;
  /**
   * The thread id that `AgentAdapter.threadOf` finds in this thread's commands. The main thread has one too.
   */
  threadId?: string;
  /** What a side request is for, such as "title" or "compaction". Absent for a turn. */
  purpose?: string;
  /** The agent has no way to clear or restart a conversation, so each new first message is another task. */
  oneTaskEach?: true;
  /** The agent runs unattended, so a new `conversationId` means another task, not a cleared conversation. */
  headless?: boolean;
  /** The call that a reply makes in prose, for agents that use no tools. */
  callInText?(text: string): CallPart | undefined;
}

/** How to recognise and interpret one agent's requests to the model. */
export interface Client {
  /** Undefined when the request comes from some other agent. */
  recognise(request: WireRequest): Origin | undefined;
  /** Adds the outcome to a tool result, and drops or converts items that only this agent sends. */
  refine(item: Item): Item | Item[];
}
