import { splitUserText } from "../catalog/tools/harness-text.js";
import type {
  Message,
  SideRequest,
  ToolCall,
  ToolDefinition,
  ToolResult,
  Turn,
} from "../trajectory/conversation.js";
import type { Run } from "../trajectory/run.js";
import type { TestResult } from "../trajectory/verdict.js";
import { outcomeIn } from "./outcome.js";

/** What a log says about its run as a whole. What it leaves open is worked out from the conversation. */
export interface RunFacts
  extends Pick<Run, "agent">,
    Partial<
      Pick<
        Run,
        | "agentVersion"
        | "model"
        | "workspace"
        | "baseCommit"
        | "task"
        | "status"
        | "startedAt"
        | "endedAt"
        | "costUsd"
        | "conversationId"
      >
    > {
  /** Tells the run from others of its format, where `conversationId` does not. */
  key?: string;
  instanceId?: string;
  tests?: TestResult;
}

/** What a log says about a call besides its arguments and result. */
export interface CallNotes {
  cwd?: string;
  /** The whole text of the call's file, as it was before the call. */
  before?: string;
  /** The call to infer events from, where the recorded one leaves something out. */
  meaning?: Pick<ToolCall, "name" | "input">;
  /** What the call did that the log does not show. */
  gap?: string;
}

export interface Where {
  thread?: string;
  time?: number | null;
  inherited?: true;
}

type Result = Omit<ToolResult, "toolCall" | "time"> & { time?: number | null };

/** Collects a run's conversation in order. Every importer fills one. */
export class Transcript {
  readonly turns: Turn[] = [];
  readonly messages: Message[] = [];
  readonly tools = new Map<string, ToolDefinition>();
  readonly calls: ToolCall[] = [];
  readonly results = new Map<string, ToolResult>();
  readonly sideRequests: SideRequest[] = [];
  readonly notes = new Map<string, CallNotes>();
  /** What is missing from the log and belongs to no call, with the turn that it follows. */
  readonly gaps: { turn: number; reason: string }[] = [];
  readonly warnings = new Set<string>();
  /** A log may repeat an id, even within a reply. These are the calls of the latest turn that used it. */
  readonly #callsByLogId = new Map<string, ToolCall[]>();
  readonly #unseen = new Map<string | undefined, Message[]>();

  constructor(readonly facts: RunFacts) {}

  /** Adds a message that was sent to the model. */
  tell(role: Message["role"], text: string, { thread, time = null, inherited }: Where = {}): void {
    const message = this.#add({ turn: this.turns.length + 1, thread, time, role, text, inherited });
    const unseen = this.#unseen.get(thread) ?? [];
    if (message) unseen.push(message);
    this.#unseen.set(thread, unseen);
  }

  /** A user message, which may hold text that the harness put there. */
  user(text: string, where?: Where): void {
    for (const part of splitUserText(text)) this.tell(part.role, part.text, where);
  }

  turn({ time = null, ...details }: Partial<Turn> & { time?: number | null } = {}): Turn {
    const turn = { startedAt: time, endedAt: time, ...details, number: this.turns.length + 1 };
    this.turns.push(turn);
    for (const message of this.#unseen.get(turn.thread) ?? []) message.turn = turn.number;
    this.#unseen.delete(turn.thread);
    return turn;
  }

  say(turn: Turn, role: "assistant" | "reasoning", text: string): void {
    this.#add({ turn: turn.number, thread: turn.thread, time: turn.endedAt, role, text });
  }

  call(turn: Turn, logId: string | undefined, name: string, input: unknown, notes: CallNotes = {}): ToolCall {
    let id = logId ?? `call_${this.calls.length + 1}`;
    while (this.notes.has(id)) id = `${id}_${this.calls.length + 1}`;
    const call = { id, turn: turn.number, thread: turn.thread, time: turn.endedAt, name, input: input ?? {} };
    this.calls.push(call);
    this.notes.set(id, notes);
    const namesakes = this.#callsByLogId.get(logId ?? id) ?? [];
    this.#callsByLogId.set(logId ?? id, [...namesakes.filter((other) => other.turn === call.turn), call]);
    return call;
  }

  callNamed(logId: string | undefined): ToolCall | undefined {
    const calls = this.#callsByLogId.get(logId ?? "") ?? [];
    return calls.find((call) => !this.results.has(call.id)) ?? calls.at(-1);
  }

  /** The latest turn's first call without a result, for logs whose results do not name their call. */
  waitingCall(name?: string): ToolCall | undefined {
    const start = this.calls.findLastIndex((call) => call.turn !== this.turns.length) + 1;
    return this.calls
      .slice(start)
      .find((call) => !this.results.has(call.id) && (!name || call.name === name));
  }

  result(call: ToolCall | undefined, { time = null, ...stated }: Result): void {
    if (!call) {
      this.warnings.add("The log holds results whose calls it lacks; they were left out");
      const wasRefused = stated.rejected ?? outcomeIn(stated.text, { name: "", input: {} }).rejected;
      if (!wasRefused) this.gap("the log holds a result whose call was not read");
      return;
    }
    const read = outcomeIn(stated.text, call);
    const exitCode = stated.exitCode ?? read.exitCode;
    const rejected =
      stated.rejected ?? (exitCode === undefined && stated.isError !== false ? read.rejected : undefined);
    const isError = stated.isError || rejected || read.isError || (exitCode ? true : undefined);
    this.results.set(call.id, { toolCall: call.id, time, text: stated.text, isError, exitCode, rejected });
  }

  note(call: ToolCall | undefined, notes: CallNotes): void {
    if (call) this.notes.set(call.id, { ...this.notes.get(call.id), ...notes });
  }

  sideRequest(request: Omit<SideRequest, "id">): void {
    this.sideRequests.push({ id: `r${this.sideRequests.length + 1}`, ...request });
  }

  gap(reason: string, turn = this.turns.length): void {
    if (!this.gaps.some((gap) => gap.turn === turn && gap.reason === reason))
      this.gaps.push({ turn, reason });
  }

  /** Continues with a later conversation of the same run. */
  append(later: Transcript): void {
    const before = this.turns.length;
    const ids = new Map<string | undefined, string>();
    for (const call of later.calls) {
      const id = this.notes.has(call.id) ? `${call.id}_${this.calls.length + 1}` : call.id;
      const result = later.results.get(call.id);
      ids.set(call.id, id);
      this.calls.push({ ...call, id, turn: call.turn + before });
      this.notes.set(id, later.notes.get(call.id) ?? {});
      if (result) this.results.set(id, { ...result, toolCall: id });
    }
    for (const turn of later.turns)
      this.turns.push({ ...turn, number: turn.number + before, parentCall: ids.get(turn.parentCall) });
    for (const { id: _, ...message } of later.messages)
      this.#add({ ...message, turn: message.turn + before });
    for (const { id: _, ...request } of later.sideRequests) this.sideRequest(request);
    for (const { turn, reason } of later.gaps) this.gap(reason, turn + before);
    for (const warning of later.warnings) this.warnings.add(warning);
    const { status, endedAt, costUsd } = later.facts;
    Object.assign(this.facts, { status, endedAt });
    if (costUsd) this.facts.costUsd = (this.facts.costUsd ?? 0) + costUsd;
  }

  #add(message: Omit<Message, "id">): Message | undefined {
    if (message.text.trim() === "") return undefined;
    this.messages.push({ id: `m${this.messages.length + 1}`, ...message });
    return this.messages.at(-1);
  }
}
