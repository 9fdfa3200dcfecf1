import { canonicalJson } from "../../store/chain.js";
import type { RunSummary } from "../../store/runs.js";
import type { Store } from "../../store/store.js";
import type { RunReader } from "../../trajectory/reader.js";
import { isRedactionOf } from "../../trajectory/redact.js";

/** How far a log's clock may be from the recorder's. */
const CLOCK_SLACK_MS = 5000;

export type Relation = "same" | "longer" | "shorter";

/** How a log relates to a stored run. Undefined if their contents diverge, which makes them two runs. */
export function relationOf(log: RunReader, stored: RunReader): Relation | undefined {
  const [ours, theirs] = [contentOf(log), contentOf(stored)];
  const agree = ours.every((list, at) =>
    list.every((item, index) => {
      const other = theirs[at]?.[index];
      return item === undefined || other === undefined || isStoredAs(item, other);
    }),
  );
  if (!agree) return undefined;
  const size = (content: unknown[][]) => content.flat().filter((item) => item !== undefined).length;
  if (size(ours) === size(theirs)) return "same";
  return size(ours) > size(theirs) ? "longer" : "shorter";
}

function isStoredAs(logged: unknown, stored: unknown): boolean {
  return isRedactionOf(canonicalJson([stored]), canonicalJson([logged]));
}

function contentOf(reader: RunReader): unknown[][] {
  return [
    reader.turns().map(({ thread }) => [thread]),
    reader.messages().map(({ role, text }) => [role, text]),
    reader.calls().map(({ id, turn, name, input }) => [id, turn, name, input]),
    reader.calls().map(({ id }) => reader.result(id)?.text),
  ];
}

/** Finds the live record of the conversation that a log describes. */
export function createLiveFinder(store: Store): (log: RunReader) => RunSummary | undefined {
  const recorded = store.runs().filter((run) => run.origin === "recorded" && run.turns > 0);
  return (log) => {
    const { conversationId } = log.run;
    const named = conversationId
      ? recorded.findLast((run) => run.conversationId === conversationId)
      : undefined;
    const alike = (run: RunSummary) =>
      !(conversationId && run.conversationId) &&
      run.turns === log.turns().length &&
      run.toolCalls === log.calls().length;
    return named ?? recorded.findLast((run) => alike(run) && isSameConversation(log, store.reader(run.id)));
  };
}

/** Matches a log to a live record when there is no conversation id: by equal calls, and reply id or time. */
function isSameConversation(log: RunReader, live: RunReader): boolean {
  const asked = (reader: RunReader) => reader.calls().map(({ name, input }) => [name, input]);
  if (!isStoredAs(asked(log), asked(live))) return false;
  const [ours, theirs] = [log.turns()[0], live.turns()[0]];
  if (ours?.replyId && ours.replyId === theirs?.replyId) return true;
  const [logged, recorded] = [ours?.endedAt ?? null, theirs?.endedAt ?? null];
  return logged !== null && recorded !== null && Math.abs(logged - recorded) < CLOCK_SLACK_MS;
}
