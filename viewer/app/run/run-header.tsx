import "./run-header.css";
import { oneLine, plural } from "../../../util/text.js";
import { identityOf, titleOf } from "../../record/describe.js";
import { exportedRun } from "../model/api.js";
import { dateTime, duration } from "../model/format.js";
import { hrefOf, setParams } from "../model/route.js";
import { useRun } from "../model/selection.js";
import { Badge } from "../ui/badge.js";
import { Figures } from "../ui/figures.js";
import { scoreFigures } from "./scores.js";

export function RunHeader() {
  const { overview, verdict } = useRun();
  const { run } = overview;
  const facts = [
    run.startedAt !== null && dateTime(run.startedAt),
    duration(run.startedAt, run.endedAt),
    ...identityOf(run),
  ];
  return (
    <header className="run-header">
      <div className="clip grow">
        <h1 className="clip">{titleOf(run)}</h1>
        <div className="inline muted">
          <code>{run.id}</code>
          {run.status !== "finished" && <Badge>{run.status}</Badge>}
          {!exportedRun && (
            <a className="compare-link" href={hrefOf("/compare", { a: run.id })}>
              {run.fork ? "Compare with its parent" : "Compare"}
            </a>
          )}
          <CaptureLimits />
          <span className="clip">{oneLine(facts.filter(Boolean).join(" · "), 400)}</span>
        </div>
      </div>
      <Figures figures={scoreFigures(verdict)} />
    </header>
  );
}

function CaptureLimits() {
  const { run, turns } = useRun().overview;
  const gaps = turns.reduce((sum, turn) => sum + turn.gaps, 0);
  const limited = Object.entries(run.coverage).filter(([, { level }]) => level !== "full");
  const limits = [
    run.capture === "transcript" && "events inferred from a transcript",
    run.capture !== "transcript" &&
      limited.length > 0 &&
      `limited capture: ${limited.map(([name]) => name).join(", ")}`,
    gaps > 0 && plural(gaps, "gap"),
    run.warnings?.length && plural(run.warnings.length, "warning"),
  ].filter(Boolean);
  if (limits.length === 0) return null;
  return (
    <button type="button" className="capture-limits" onClick={() => setParams({ view: "capture" })}>
      {limits.map((limit) => (
        <Badge key={String(limit)} tone="warn">
          {limit}
        </Badge>
      ))}
    </button>
  );
}
