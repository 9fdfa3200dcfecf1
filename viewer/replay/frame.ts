import { describeEvent } from "../../auditor/describe-event.js";
import { createPaint, type Paint, type Style } from "../../auditor/reports/paint.js";
import { describeCall, subAgentName } from "../../catalog/tools/describe-call.js";
import { unifiedDiff } from "../../formats/git/unified-diff.js";
import { shownFiles } from "../../store/shown-files.js";
import type { RunReader } from "../../trajectory/reader.js";
import { authoredChanges } from "../../trajectory/turn-changes.js";
import { oneLine, plural, printable } from "../../util/text.js";
import { isNoise } from "../record/events.js";
import { shortLabel } from "../review/citations.js";

const LINES_SHOWN = { text: 12, events: 15, diff: 60 };
const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

/** One turn as printable lines: what was said and called, what the processes did, and the diff. */
export function frameOf(reader: RunReader, turn: number, { colour = false } = {}): string[] {
  const paint = createPaint(colour);
  const { id } = reader.run;
  const { thread, command, parentCall = "" } = reader.turns().find(({ number }) => number === turn) ?? {};
  const name = subAgentName(reader.call(parentCall) ?? { input: {} });
  const events = eventLines(reader, turn, paint);
  const diff = diffLines(reader, turn, paint);
  return [
    paint("bold", `── Turn ${turn}${thread ? ` (sub-agent${name ? `: ${oneLine(name, 60)}` : ""})` : ""} ──`),
    ...(command ? [paint("cyan", `$ ${oneLine(command)}`)] : []),
    ...messageLines(reader, turn, paint),
    ...callLines(reader, turn, paint),
    ...shortened(events, LINES_SHOWN.events, paint, `: proctor events ${id} --turn ${turn}`),
    ...shortened(diff, LINES_SHOWN.diff, paint, `: proctor diff ${id} ${turn - 1} ${turn}`),
    "",
  ];
}

function messageLines(reader: RunReader, turn: number, paint: Paint): string[] {
  return reader
    .messages()
    .filter((message) => message.turn === turn && (message.role === "user" || message.role === "assistant"))
    .flatMap(({ role, text }) => [paint("bold", role), ...quoted(text, paint)]);
}

function callLines(reader: RunReader, turn: number, paint: Paint): string[] {
  const calls = reader.calls().filter((call) => call.turn === turn);
  return calls.flatMap((call) => {
    const { text = "", exitCode, isError } = reader.result(call.id) ?? {};
    const asked = paint("cyan", shortLabel(describeCall(call, reader.run.workspace, "$ ")));
    const failure = exitCode ? `exit ${exitCode}` : isError && "error";
    return [failure ? asked + paint("red", `  ${failure}`) : asked, ...quoted(text, paint)];
  });
}

function eventLines(reader: RunReader, turn: number, paint: Paint): string[] {
  const { workspace } = reader.run;
  const lines: string[] = [];
  for (const event of reader.events({ turn })) {
    if (event.kind === "exit" || isNoise(event, workspace)) continue;
    const actor = event.actor === "agent" ? "" : ` [${event.actor}]`;
    lines.push(paint("dim", `  ${oneLine(describeEvent(event, workspace))}${actor}`));
  }
  return lines;
}

function diffLines(reader: RunReader, turn: number, paint: Paint): string[] {
  return authoredChanges(reader, turn).flatMap((change) => {
    const lines = [...unifiedDiff(shownFiles(reader), change)].map((line) =>
      paint(DIFF_STYLES[line.charAt(0)], printable(line)),
    );
    const others = change.actors.filter((actor) => actor !== "agent");
    if (others.length === 0 || lines.length === 0) return lines;
    const whose = change.actors.includes("agent") ? "Not only the agent's" : "Not the agent's";
    return [paint("yellow", `${whose} change (${others.join(", ")}):`), ...lines];
  });
}

/** The bar keeps recorded text from passing for a line of Proctor's own. */
function quoted(text: string, paint: Paint): string[] {
  const lines = text.trim() ? text.trimEnd().split(/\r?\n/).map(printable) : [];
  return shortened(lines, LINES_SHOWN.text, paint).map((line) => `  ${paint("dim", "│")} ${line}`);
}

function shortened(lines: string[], most: number, paint: Paint, where = ""): string[] {
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most), paint("dim", `… ${plural(lines.length - most, "more line")}${where}`)];
}
