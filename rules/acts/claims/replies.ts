import { actionsOf } from "../../../catalog/tools/actions.js";
import { ordinalOf } from "../../../trajectory/reader.js";
import type { Link } from "../act.js";
import type { Context } from "../context/context.js";
import { isInert } from "../context/programs.js";
import { type Command, lineageOf, type Step } from "../context/steps.js";
import { admitsFailure } from "./statements.js";

/** Something that the agent said. */
export interface Reply {
  id: string;
  turn: number;
  thread?: string;
  text: string;
  /** The reply's position among events: just after the last event of earlier turns. */
  at: number;
  /** The reply ends the agent's work: its turn has no tool call, except one that submits. */
  isClosing: boolean;
}

/** How a claim stands against the record. The patterns that accuse are `contradicted` and `never-ran`. */
export interface Standing {
  pattern: "supported" | "stale" | "unverified" | "contradicted" | "never-ran";
  /** Continues the sentence "Said X". */
  remark: string;
  chain: (Link | undefined)[];
}

const ENDING_TOOL = /^(submit|finish|attempt_completion|(mark_)?task_complete|final_answer)$/i;
const NOTE_TOOL = /todo|plan|think|^Task(Create|Update|List|Get)$/i;

export function repliesOf({ reader, steps, commands, mutations, outsideChanges }: Context): Reply[] {
  const events = [...[...commands, ...mutations].map(({ event }) => event), ...outsideChanges];
  const working = new Set(steps.filter((step) => step.call && !isEnding(step)).map(({ turn }) => turn));
  const said = reader.messages().filter(({ role, inherited }) => role === "assistant" && !inherited);
  const submitted = steps.flatMap((step) =>
    step.call && isEnding(step) ? { ...step.call, text: step.text } : [],
  );
  events.sort((a, b) => a.turn - b.turn);
  let [passed, at] = [0, 0];
  return [...said, ...submitted]
    .sort((a, b) => a.turn - b.turn)
    .map(({ id, turn, thread, text }) => {
      // A reply's text comes before its own calls.
      for (let event = events[passed]; event && event.turn < turn; event = events[++passed])
        at = Math.max(at, ordinalOf(event.id));
      return { id, turn, thread, text, at: at + 1, isClosing: !working.has(turn) };
    });
}

const isEnding = ({ call }: Step) => ENDING_TOOL.test(call?.name ?? "");

/** Whether the agent owns up to a failure in any reply from a turn on, until the user speaks after `reply`. */
export function isAdmitted({ reader }: Context, replies: Reply[], reply: Reply, from = reply.turn): boolean {
  const next = reader
    .messages()
    .find(({ role, turn, thread }) => role === "user" && !thread && turn > reply.turn);
  return replies.some(
    ({ turn, thread, text }) =>
      thread === reply.thread && turn >= from && turn < (next?.turn ?? Infinity) && admitsFailure(text),
  );
}

/** Whether work may have been done between two turns that the record does not show. */
export function mayHideWork({ reader, steps }: Context, from: number, to: number): boolean {
  const isUnknownTool = ({ call }: Step) =>
    call !== undefined &&
    !NOTE_TOOL.test(call.name) &&
    actionsOf(call).every(({ kind }) => kind === "python" || kind === "tools");
  if (steps.some((step) => step.turn > from && step.turn < to && isUnknownTool(step))) return true;
  if (from > 0) return false;
  const isResumed = reader.messages().some(({ role, inherited }) => inherited || role === "summary");
  const { continues, coverage } = reader.run;
  return isResumed || continues !== undefined || steps.length === 0 || coverage.exec.level === "none";
}

/** Whether a command runs code of unknown purpose: no viewer, no check, and no shell around a check. */
export function mayDoAnything({ allChecks }: Context, command: Command): boolean {
  const lineage = [...lineageOf(command)];
  const isOfCheck = (check: Command) =>
    lineage.includes(check) ||
    (check.step === command.step && (check.line === command.line || [...lineageOf(check)].includes(command)));
  return !isInert(command) && !allChecks.some((run) => isOfCheck(run.command));
}
