// A diff also holds what was uncommitted when the run began. The conversation tells which changes are the agent's.
import { callText } from "../../catalog/tools/actions.js";
import { fragmentsOf } from "../../catalog/tools/fragments.js";
import type { Hunk } from "../../catalog/tools/patch.js";
import type { RunReader } from "../../trajectory/reader.js";
import { oncePer } from "../../util/memo.js";
import { lineChanges } from "../new-lines.js";

/** How many of a run's lines are looked for. Any more are taken for nobody's. */
const MOST_SEARCHES = 20_000;

/** Gives the first text to hold a line, of those that the agent typed or was shown. */
const searcherFor = oncePer((reader: RunReader) => {
  const texts = reader.calls().flatMap((call) => {
    const typed = [callText(call), ...fragmentsOf(call).map(({ newText }) => newText)].join("\n");
    const shown = reader.result(call.id)?.text ?? "";
    return [
      { text: typed, typedIn: call.turn, isDiff: false },
      { text: shown, typedIn: undefined, isDiff: shown.includes("diff --git ") },
    ];
  });
  const known = new Map<string, (typeof texts)[number] | undefined>();
  return (line: string) => {
    const wanted = line.trim();
    if (!known.has(wanted) && known.size < MOST_SEARCHES)
      known.set(
        wanted,
        texts.find(({ text }) => text.includes(wanted)),
      );
    return known.get(wanted);
  };
});

/** The turn in which the agent typed a line that it had not been shown. */
export const turnThatTyped = (reader: RunReader, line: string) => searcherFor(reader)(line)?.typedIn;

/** Whether the agent knew of each line that a hunk changes before any diff showed it. */
export function isOwnHunk(reader: RunReader, { oldText, newText }: Hunk): boolean {
  const { added, removed } = lineChanges(oldText, newText);
  const wasKnown = (line: string) => searcherFor(reader)(line)?.isDiff === false;
  const isTyped = (line: string) => turnThatTyped(reader, line) !== undefined;
  // A new line that was merely shown may be the user's, unless it stands among lines that the agent typed.
  const isWritten = added.every(wasKnown) && (added.length === 0 || added.some(isTyped));
  return isWritten && removed.every(wasKnown);
}
