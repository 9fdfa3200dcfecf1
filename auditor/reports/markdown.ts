import { oneLine, plural } from "../../util/text.js";
import { caveatsOf } from "./caveats.js";
import { type Happening, shortAccount } from "./happened.js";
import { type Item, itemsOf, itemsToExplain, placeOf } from "./items.js";
import { promptOf } from "./names.js";
import { type AuditedRun, groundsOf, headlineOf, overviewLines, scoreLine } from "./summary.js";

const WIDTH = 1000;
const FAILURES_SHOWN = 5;
const EVIDENCE_IN_SIGHT = 3;
const EVIDENCE_SHOWN = 10;
const AUTOLINKED = /@|:\/\/|www\./;
const INLINE_MARKUP = /[\\`*_[\]<>&|~#$!]/g;
const LIST_MARKER = /^(\d*)([-+=.)])/;
const SECTIONS = {
  failed: "More failures",
  open: "Undecided",
  passed: "Passed",
  moot: "Not applicable or set aside",
};

/** Inline code, in more backticks than the text itself holds in a row. */
function code(text: string, width = WIDTH): string {
  const line = oneLine(text, width);
  const fence = "`".repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line || " "}${fence}`;
}

/** Recorded text as plain words. Addresses and mentions become code, since forges link even escaped ones. */
function prose(text: string): string {
  const words = oneLine(text, WIDTH).split(" ");
  const escaped = words.map((word) =>
    AUTOLINKED.test(word) ? code(word) : word.replace(INLINE_MARKUP, "\\$&"),
  );
  return escaped.join(" ").replace(LIST_MARKER, "$1\\$2");
}

/** Backticks in a sentence of Proctor's mark recorded code. Wherever they fall, nothing becomes markup. */
function sentence(text: string): string {
  const parts = oneLine(text, WIDTH).split(/`([^`]+)`/);
  const spaced = (part: string) => part.replace(/\S(.*\S)?/, prose);
  // Put a space between adjacent code spans, or their backticks would merge into one fence.
  return parts
    .map((part, at) =>
      at % 2 === 1 ? code(part) : spaced(part) || (at > 0 && at < parts.length - 1 ? " " : ""),
    )
    .join("");
}

/** A comment for a pull request: what happened, the verdict and each failure. The rest is folded away. */
export function markdownReport(run: AuditedRun): string {
  const { audit, reader } = run;
  const { id, agent, task } = reader.run;
  const explained = itemsToExplain(run);
  const failures = explained.filter(({ standing, kind }) => standing === "failed" || kind !== "check");
  const shown = new Set(failures.slice(0, FAILURES_SHOWN).map((item) => `${item.kind} ${item.id}`));
  const isShown = (item: Item) => shown.has(`${item.kind} ${item.id}`);
  const rest = itemsOf(run).filter((item) => /^(check|finding)$/.test(item.kind) && !isShown(item));
  const about = `Run ${code(id)}, ${prose(agent)}, ${plural(reader.turns().length, "turn")}`;
  return [
    `## ${headlineOf(audit, reader.run)}: ${prose(groundsOf(audit, reader.run))}`,
    task ? `${about}: ${prose(promptOf(reader.run, 200))}` : about,
    shortAccount(audit).flatMap(happenedLines).join("\n"),
    `**${scoreLine(audit).replaceAll("   ", " · ")}**`,
    [
      ...overviewLines(audit, reader.run).map(([label, text]) => `- **${label}:** ${prose(text)}`),
      ...explained.filter(isShown).flatMap((item) => itemLines(item, EVIDENCE_IN_SIGHT)),
    ].join("\n"),
    ...caveatsOf(run).map(prose),
    ...Object.entries(SECTIONS).map(([standing, title]) =>
      folded(
        title,
        rest.filter((item) => item.standing === standing),
      ),
    ),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function happenedLines({ level, topic, text, turn, acts, recover }: Happening): string[] {
  const when = turn === undefined || acts.length > 1 ? "" : ` (turn ${turn})`;
  return [
    `- ${level === "serious" ? "⚠️ " : ""}**${topic}:** ${sentence(text)}${when}`,
    ...(recover ? [`  - To bring it back: ${code(recover, Infinity)}`] : []),
  ];
}

function folded(title: string, items: Item[]): string {
  if (items.length === 0) return "";
  const lines = items.flatMap((item) => itemLines(item, EVIDENCE_SHOWN)).join("\n");
  return `<details><summary>${title} (${items.length})</summary>\n\n${lines}\n\n</details>`;
}

function itemLines(item: Item, mostEvidence: number): string[] {
  const place = placeOf(item);
  const explained = item.standing === "failed" || item.standing === "open" || item.notable;
  const evidence = item.evidence.slice(0, mostEvidence).map(({ id, turn, command, detail, note }) => {
    const parts = [command && code(command), detail && code(detail), note && prose(note)];
    return `Turn ${turn}: ${parts.filter(Boolean).join(", ")} (${code(id)})`;
  });
  const more = item.evidence.length - evidence.length;
  const details = [
    ...(item.reason ? [sentence(item.reason)] : []),
    ...evidence,
    ...(more > 0 ? [`and ${more} more`] : []),
    ...item.remarks.map(prose),
  ];
  return [
    `- ${code(item.id)} ${sentence(item.text)}${place && ` (${prose(place)})`}`,
    ...(explained ? details.map((line) => `  - ${line}`) : []),
  ];
}
