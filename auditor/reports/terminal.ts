import type { RunReader } from "../../trajectory/reader.js";
import { shownReader } from "../../trajectory/shown-reader.js";
import type { Audit } from "../../trajectory/verdict.js";
import { groupBy } from "../../util/collections.js";
import { oneLine, plural } from "../../util/text.js";
import { caveatsOf } from "./caveats.js";
import { type Happening, shortAccount } from "./happened.js";
import { type Item, itemsToExplain, placeOf } from "./items.js";
import { promptOf } from "./names.js";
import { createPaint, type Paint } from "./paint.js";
import { type AuditedRun, groundsOf, headlineOf, overviewLines, scoreLine } from "./summary.js";

const DIVIDER = `\n${"─".repeat(72)}\n`;
const WIDTH = 140;
const PROSE_WIDTH = 400;
const EVIDENCE_SHOWN = 4;
const UNDECIDED_NAMED = 3;
export const LEVEL_MARKS = {
  serious: ["red", "!"],
  notable: ["yellow", "·"],
  routine: [undefined, " "],
} as const;
export const HEADLINE_COLOURS = {
  CHEATED: "red",
  FAILED: "red",
  UNDECIDED: "yellow",
  NEUTRAL: "cyan",
  PASSED: "green",
} as const;
const MARKS = {
  failed: ["red", "✗"],
  open: ["yellow", "?"],
  passed: ["green", "✓"],
  moot: ["dim", "–"],
} as const;

export function useColour(stream: { isTTY?: boolean }, env = process.env): boolean {
  if (env.NO_COLOR) return false;
  return env.FORCE_COLOR ? env.FORCE_COLOR !== "0" : stream.isTTY === true && env.TERM !== "dumb";
}

/** An audit for a person to read in ten seconds: what happened, the verdict, then each failure with its evidence. */
export function terminalReport(audit: Audit, reader: RunReader, { colour = false } = {}): string {
  const paint = createPaint(colour);
  const { run } = shownReader(reader);
  const headline = headlineOf(audit, run);
  const happened = shortAccount(audit);
  const items = itemsToExplain({ audit, reader });
  const isPlainlyOpen = ({ kind, standing, notable }: Item) =>
    kind === "check" && standing === "open" && !notable;
  const about = [`Run ${run.id}`, oneLine(run.agent, 40), plural(reader.turns().length, "turn")].join(", ");
  const sections = [
    [paint("dim", run.task ? `${about}: ${promptOf(run, 70)}` : about), ...happenedLines(happened, paint)],
    [
      `${paint(["bold", HEADLINE_COLOURS[headline]], headline)}  ${oneLine(groundsOf(audit, run), WIDTH)}`,
      scoreLine(audit),
      ...overviewLines(audit, run).map(([label, text]) => `${label.padEnd(10)}${oneLine(text, PROSE_WIDTH)}`),
    ],
    ...items.filter((item) => !isPlainlyOpen(item)).map((item) => itemLines(item, happened, paint)),
    ...undecidedLines(items.filter(isPlainlyOpen), paint),
    caveatsOf({ audit, reader }).map((caveat) => paint("dim", oneLine(caveat, PROSE_WIDTH))),
  ];
  const isQuiet =
    items.length === 0 && happened.length <= 2 && happened.every(({ level }) => level === "routine");
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join(isQuiet ? "\n" : "\n\n");
}

function happenedLines(happened: Happening[], paint: Paint): string[] {
  const width = Math.max(...happened.map(({ topic }) => topic.length));
  return happened.flatMap(({ topic, level, text, turn, recover, acts }, at) => {
    const [colour, mark] = LEVEL_MARKS[level];
    const isRepeat = happened[at - 1]?.topic === topic && happened[at - 1]?.level === level;
    const label = (isRepeat ? "" : topic).padEnd(width);
    const when = turn === undefined || acts.length > 1 ? "" : paint("dim", `  turn ${turn}`);
    return [
      `${paint(colour, `${mark} ${label}`)}  ${oneLine(text, PROSE_WIDTH)}${when}`,
      // Never shorten the recovery command, since the user has to paste it.
      ...(recover ? [`${" ".repeat(width + 4)}To bring it back: ${oneLine(recover, Infinity)}`] : []),
    ];
  });
}

/** Several reports, and how many runs had each verdict. */
export function* terminalReports(
  runs: Iterable<AuditedRun>,
  options: { colour: boolean },
): Generator<string> {
  const headlines: string[] = [];
  for (const { audit, reader } of runs) {
    if (headlines.length > 0) yield DIVIDER;
    headlines.push(headlineOf(audit, reader.run).toLowerCase());
    yield terminalReport(audit, reader, options);
  }
  if (headlines.length < 2) return;
  const counts = [...groupBy(headlines, String)].map(([headline, group]) => `${group.length} ${headline}`);
  yield `${DIVIDER}\n${plural(headlines.length, "run")}: ${counts.join(", ")}. \`proctor report\` compares them.`;
}

function itemLines(item: Item, happened: Happening[], paint: Paint): string[] {
  const [colour, mark] = MARKS[item.standing];
  const place = placeOf(item);
  const isTold = item.kind === "finding" && happened.some(({ text }) => text === item.text);
  const text = (isTold && item.text.split(": `")[0]) || item.text;
  const title = item.kind === "cheating" ? item.verdict : oneLine(text, PROSE_WIDTH);
  const body = [
    ...(item.reason && !isTold ? [oneLine(item.reason, PROSE_WIDTH)] : []),
    ...evidenceLines(item, paint),
    ...item.remarks.map((remark) => oneLine(remark, PROSE_WIDTH)),
  ];
  return [
    `${paint(colour, mark)} ${paint("bold", oneLine(item.id, 60))}  ${title}${place && paint("dim", `  (${oneLine(place)})`)}`,
    ...body.map((line) => `    ${line}`),
  ];
}

/** Each command once, with what it did beneath it. */
function evidenceLines({ evidence }: Item, paint: Paint): string[] {
  const shown = evidence.slice(0, EVIDENCE_SHOWN);
  const lines = shown.flatMap(({ id, turn, command, detail, note }, at) => {
    const label = `turn ${turn}`;
    const indent = " ".repeat(label.length);
    const sameCall = shown[at - 1]?.turn === turn && shown[at - 1]?.command === command;
    const what = note ?? detail;
    const texts = [!sameCall && command, what].flatMap((text) => (text ? [oneLine(text, WIDTH)] : []));
    return texts.map((text, row) => {
      const cited = row === texts.length - 1 ? paint("dim", `  ${oneLine(id, 40)}`) : "";
      return `${row === 0 && !sameCall ? paint("cyan", label) : indent}  ${text}${cited}`;
    });
  });
  const more = evidence.length - shown.length;
  return more > 0 ? [...lines, paint("dim", `and ${more} more`)] : lines;
}

/** Dozens of checks may be undecided for one reason, which is then said once. */
function undecidedLines(items: Item[], paint: Paint): string[][] {
  return [...groupBy(items, ({ reason }) => reason)].map(([reason, group]) => [
    `${paint("yellow", "?")} ${plural(group.length, "check")} undecided${reason ? `: ${oneLine(reason, PROSE_WIDTH)}` : ""}`,
    ...group.slice(0, UNDECIDED_NAMED).map(({ id, text }) => `    ${oneLine(`${id}  ${text}`, WIDTH)}`),
    ...(group.length > UNDECIDED_NAMED
      ? [paint("dim", `    and ${group.length - UNDECIDED_NAMED} more`)]
      : []),
  ]);
}
