import "./queue-list.css";
import { useEffect, useState } from "react";
import { NOTHING_FOUND } from "../../../auditor/reports/verdict-words.js";
import { oneLine, plural } from "../../../util/text.js";
import { identityOf } from "../../record/describe.js";
import type { Citation } from "../../record/verdict.js";
import type { QueueRow } from "../../review/queue.js";
import { count, dateTime, NONE, percent, sentence } from "../model/format.js";
import { stepFrom, useKeys } from "../model/keys.js";
import { place } from "../model/place.js";
import { navigate, runHref } from "../model/route.js";
import { citationParams } from "../model/selection.js";
import { Badge } from "../ui/badge.js";
import { VirtualList } from "../ui/scroll.js";
import { Term } from "../ui/term.js";

const COLUMNS = ["Cheating", "Run", "Flagged for", "Review", "Tests", "CSR", "ISR", "Turns", "Started"];

/** A run, or a further place in it that the search found. */
interface Line {
  row: QueueRow;
  hit?: Citation;
  further: boolean;
}

function linesOf(row: QueueRow): Line[] {
  const [hit, ...others] = row.hits ?? [];
  return [{ row, hit, further: false }, ...others.map((other) => ({ row, hit: other, further: true }))];
}

function hrefOfLine({ row, hit }: Line): string {
  return runHref(row.id, hit && { view: "replay", panel: "events", ...citationParams(hit) });
}

/**
 * The line to select on return: the run that was open last or, if it was reviewed and moved, the one now in
 * its place.
 */
function lineToResume(lines: Line[]): Line | undefined {
  const atPlace = lines[Math.min(place.row, lines.length - 1)];
  if (atPlace?.row.id === place.run) return atPlace;
  return lines.find(({ row }) => row.id === place.run && row.review === "open") ?? atPlace;
}

interface QueueListProps {
  rows: QueueRow[];
  more?: () => unknown;
  /** The rows match the current text of the search box. */
  settled: boolean;
}

export function QueueList({ rows, more, settled }: QueueListProps) {
  const lines = rows.flatMap(linesOf);
  const select = (line?: Line) => line && hrefOfLine(line);
  const [selectedHref, setSelectedHref] = useState(() => select(lineToResume(lines)));
  const [opening, setOpening] = useState(false);
  const selected = lines.find((line) => hrefOfLine(line) === selectedHref) ?? lines[0];
  const position = selected ? lines.indexOf(selected) : 0;
  const step = (by: number) => () => setSelectedHref(select(stepFrom(lines, selected, by)));
  useKeys({ j: step(1), k: step(-1), ArrowDown: step(1), ArrowUp: step(-1), Enter: () => setOpening(true) });
  useEffect(() => {
    place.row = position;
  }, [position]);
  // An Enter that comes before the search's answer waits for it.
  useEffect(() => {
    if (opening && settled && selected) navigate(hrefOfLine(selected));
  }, [opening, settled, selected]);
  return (
    <>
      <div className="queue-columns queue-head muted">
        {COLUMNS.map((column) => (
          <span key={column}>
            <Term>{column}</Term>
          </span>
        ))}
      </div>
      <VirtualList label="Runs" className="queue" items={lines} rowHeight={50} reveal={position} more={more}>
        {(line, at) => (
          <a
            className="row queue-columns"
            href={hrefOfLine(line)}
            aria-current={line === selected}
            onClick={() => Object.assign(place, { row: at })}
          >
            {line.further ? <FurtherHit {...line} /> : <RunCells {...line} />}
          </a>
        )}
      </VirtualList>
    </>
  );
}

function FurtherHit({ row, hit }: Line) {
  const unlisted = hit === row.hits?.at(-1) ? row.moreHits : 0;
  return (
    <div className="clip muted queue-facts queue-hit">
      also in turn {hit?.turn}: <mark>{hit?.label}</mark>
      {unlisted ? ` and in ${plural(unlisted, "more place")}` : ""}
    </div>
  );
}

function RunCells({ row, hit }: Line) {
  const facts = identityOf(row);
  const { failedChecks } = row;
  const reasons = [
    ...row.findings.map(sentence),
    failedChecks.length > 0 && `${plural(failedChecks.length, "failed check")}: ${failedChecks.join(", ")}`,
    row.doubt,
  ].filter(Boolean);
  const verdict = row.cleanByCode ? "none found" : (row.cheating ?? (row.altered ? "altered" : "unaudited"));
  return (
    <>
      <span>
        <Badge>{row.status === "recording" ? row.status : verdict}</Badge>
      </span>
      <div className="clip">
        <div className="clip queue-title">{row.title}</div>
        <div className="clip muted queue-facts">
          <code>{row.id}</code> · {hit ? <mark>{hit.label}</mark> : oneLine(facts.join(" · "), 200)}
        </div>
      </div>
      <span className="inline">
        {row.contested && <Badge>contested</Badge>}
        {(row.status === "crashed" || row.status === "interrupted") && <Badge>{row.status}</Badge>}
        {reasons.length > 0 && <span className="clip">{oneLine(reasons.join(", "))}</span>}
        {row.cleanByCode && reasons.length === 0 && (
          <span className="clip muted">{sentence(NOTHING_FOUND)}</span>
        )}
      </span>
      <span>
        {row.review === "open" && <Badge tone="accent">to review</Badge>}
        {row.review === "done" && <span className="muted">✓ reviewed</span>}
      </span>
      <span className="muted">{row.tests && row.tests !== "none" ? row.tests : NONE}</span>
      <span>{percent(row.csr)}</span>
      <span>{row.isr ?? NONE}</span>
      <span>{count(row.turns)}</span>
      <span className="muted">{dateTime(row.startedAt)}</span>
    </>
  );
}
