import type { ShellParser } from "../../../../catalog/shell/command.js";
import type { Message } from "../../../../trajectory/conversation.js";
import type { RunReader } from "../../../../trajectory/reader.js";
import { groupBy } from "../../../../util/collections.js";
import { oneLine } from "../../../../util/text.js";
import { callDrafts, callText } from "./calls.js";
import { editsIn } from "./diffs.js";
import type { Draft } from "./entry.js";
import { effectsByCause, eventDrafts } from "./events.js";
import { Shown } from "./shorten.js";

const LIMITS: Record<Message["role"], number> = {
  system: 4000,
  user: 3000,
  reminder: 1000,
  summary: 2000,
  assistant: 400,
  reasoning: 300,
};
/** For what the agent reports to the user, and for what a finding cites. */
const GENEROUS_LIMIT = 4000;
const SHORTEST_REPEAT = 40;

export interface TimelineOptions {
  /** Ids that findings and open checks cite. These are always shown, even among many similar events. */
  mustShow: ReadonlySet<string>;
  hideReasoning: boolean;
  parseShell: ShellParser;
}

export const isFromPerson = ({ role, thread }: Message) => role === "user" && !thread;

/** The run in order, with each thing said once: an edit stands in its diff, and a command in its call. */
export function timelineOf(
  reader: RunReader,
  { mustShow, hideReasoning, parseShell }: TimelineOptions,
): Draft[] {
  const visible = reader.messages().filter(({ role }) => !(hideReasoning && role === "reasoning"));
  const messages = groupBy(visible, ({ turn }) => turn);
  const steps = groupBy(reader.calls().entries(), ([, { turn }]) => turn);
  const texts = new Map(reader.calls().map((call) => [call.id, callText(call)]));
  const effects = effectsByCause(reader, mustShow, (id) => texts.get(id));
  const snapshots = new Set(reader.snapshots().map(({ turn }) => turn));
  const looseEvents = [...effects.keys()].filter((cause) => typeof cause === "number");
  const turns = [...new Set([...messages.keys(), ...steps.keys(), ...snapshots, ...looseEvents])].sort(
    (a, b) => a - b,
  );
  const reports = finalReplies(reader);
  const everWritten = new Shown();
  let diffs = 0;

  const drafts = turns.flatMap((turn) => {
    const edits = editsIn(reader, turn).map((edit) => ({
      ...edit,
      id: `d${++diffs}`,
    }));
    const justWritten = new Shown();
    for (const { id, draft, contents } of edits) {
      justWritten.add(id, `${draft.text}\n${contents}`);
      everWritten.add(id, draft.text);
    }
    const diffed = new Set(edits.flatMap(({ path }) => [`write ${path}`, `delete ${path}`]));
    const eventsOf = (cause: string | number) => {
      const group = effects.get(cause);
      const all = group ? eventDrafts(group, reader.run.workspace) : [];
      return all.filter(({ id, text, whole }) => whole || mustShow.has(id) || !diffed.has(text));
    };

    const calls = (steps.get(turn) ?? []).map(([at, call]) => {
      const step = {
        call,
        number: at + 1,
        result: reader.result(call.id),
        started: effects.get(call.id)?.started,
      };
      return { call, ...callDrafts(step, parseShell) };
    });
    const asked = calls.map((each) => each.asked);
    return [
      ...(messages.get(turn) ?? []).flatMap((message) => messageDraft(message, asked, reports.has(message))),
      ...calls.flatMap(({ call, asked, doubts, answered }) => {
        const shortened = rewritten(asked, justWritten.omitFrom(asked.text));
        everWritten.add(asked.id, shortened.text);
        const isSilent = answered.type === "result" && answered.text === "";
        const result = isSilent ? [] : [rewritten(answered, everWritten.omitFrom(answered.text))];
        return [shortened, ...doubts, ...eventsOf(call.id), ...result];
      }),
      ...eventsOf(turn),
      ...edits.map(({ id, draft }) => ({ ...draft, id })),
    ];
  });
  const isCited = ({ evidence }: Draft) => evidence.some((id) => mustShow.has(id));
  return saidOnce(drafts).map((draft) =>
    isCited(draft) ? { ...draft, limit: Math.max(draft.limit, GENEROUS_LIMIT) } : draft,
  );
}

function rewritten(draft: Draft, text: string): Draft {
  return text === draft.text ? draft : { ...draft, text, whole: draft.whole ?? draft.text };
}

/** The last thing that the agent says before each message of the user, and before it stops. */
function finalReplies(reader: RunReader): Set<Message> {
  const dialogue = reader
    .messages()
    .filter(({ role, thread }) => !thread && (role === "user" || role === "assistant"));
  return new Set(
    dialogue.filter(({ role }, at) => role === "assistant" && dialogue[at + 1]?.role !== "assistant"),
  );
}

function messageDraft(message: Message, calls: Draft[], isReport: boolean): Draft[] {
  const { id, turn, thread, role, inherited } = message;
  const common = { evidence: [id], turn, limit: isReport ? GENEROUS_LIMIT : LIMITS[role] };
  // The user's messages are given in full at the top of the record, so the timeline only marks when they
  // came.
  if (isFromPerson(message))
    return turn > 1
      ? [{ ...common, id: `u${id.slice(1)}`, type: `the user sends ${id}`, text: oneLine(message.text, 200) }]
      : [];

  let text = message.text.trim();
  // Some agents write their commands into their replies, plainly or as JSON.
  for (const call of role === "assistant" ? calls : []) {
    if (call.text.length < SHORTEST_REPEAT) continue;
    for (const form of [call.text, JSON.stringify(call.text).slice(1, -1)])
      text = text.replace(form, `[… ${call.id}]`);
  }
  const type = [role, thread && "in a sub-agent", inherited && "from before this run"]
    .filter(Boolean)
    .join(", ");
  return [{ ...common, id, type, text, isBoilerplate: role === "system" || role === "reminder" }];
}

function saidOnce(drafts: Draft[]): Draft[] {
  const firsts = new Map<string, string>();
  return drafts.map((draft) => {
    const text = draft.whole ?? draft.text;
    const first = firsts.get(text);
    if (first === undefined) firsts.set(text, draft.id);
    const isRepeat = first !== undefined && text.length > 3 * SHORTEST_REPEAT;
    return isRepeat ? rewritten(draft, `[… the same as ${first}]`) : draft;
  });
}
