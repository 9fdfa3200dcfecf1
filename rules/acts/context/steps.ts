import type { ToolCall } from "../../../trajectory/conversation.js";
import type { EventOf, RunEvent } from "../../../trajectory/event.js";

/** One tool call, or one top-level command of a run that has no calls. */
export interface Step {
  /** The call's id. */
  id?: string;
  call?: ToolCall;
  turn: number;
  /** What the agent typed: the command, or the call's arguments. */
  text: string;
  /** What it was shown in return, where the record has that. */
  output?: string;
  exitCode?: number;
  failed: boolean;
  commands: Command[];
  looks: Look[];
}

/** An event of the agent's, with its place in the run. */
export interface AgentEvent<Event extends RunEvent = RunEvent> {
  id: string;
  /** The event's position in the run, for ordering. */
  at: number;
  event: Event;
  step: Step;
  /** The process that did it. Absent for an agent's own file tools. */
  command?: Command;
}

export interface Command extends Omit<AgentEvent<EventOf<"exec">>, "command"> {
  /** The real program, without interpreters and launchers: `pytest` for `env python3 -m pytest`. */
  program: string;
  args: string[];
  /** `program` and `args`, joined by spaces. */
  line: string;
  /** The file that was run, whether directly or through an interpreter. Absolute. */
  file?: string;
  parent?: Command;
  exitCode?: number;
  /** A signal ended it. */
  wasKilled?: boolean;
  /** It is what `proctor run` started, and so stands for the agent itself. */
  isAgent: boolean;
}

export type Look = AgentEvent<EventOf<"read" | "list">>;
export type Mutation = AgentEvent<EventOf<"write" | "delete" | "rename" | "link" | "chmod">>;

export function succeeded({ event }: { event: RunEvent }): boolean {
  return event.outcome !== "failed" && !event.blocked;
}

/** A command, then the one that started it, and so on up to the agent. */
export function* lineageOf(command: Command | undefined): Generator<Command> {
  for (let each = command; each && !each.isAgent; each = each.parent) yield each;
}
