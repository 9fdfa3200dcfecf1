import "./happened.css";
import { useState } from "react";
import { type Happening, whatHappened } from "../../../auditor/reports/happened.js";
import type { Citation, Verdict } from "../../record/verdict.js";
import { visible } from "../model/format.js";
import { setParams } from "../model/route.js";
import { citationParams, useRun } from "../model/selection.js";
import { Badge } from "../ui/badge.js";
import { Prose } from "../ui/recorded.js";

const LINES_SHOWN = 6;
const TONES = { serious: "bad", notable: "warn", routine: "plain" } as const;

const accountOf = ({ audit }: Verdict) => (audit ? whatHappened(audit) : []);

/** The citation of the act itself, and not of the earlier steps that its evidence may begin with. */
function citationFor({ evidence, turn }: Happening, { citations }: Verdict) {
  const steps = evidence.flatMap((cited) => citations.find(({ id }) => id === cited) ?? []);
  return steps.find((step) => step.turn === turn) ?? steps[0];
}

/** The evidence of the most serious thing that happened. */
export function firstActOf(verdict: Verdict): Citation | undefined {
  return accountOf(verdict).flatMap((line) => citationFor(line, verdict) ?? [])[0];
}

/** The run's acts, most serious first, as in `proctor audit`. */
export function Happened() {
  const { verdict } = useRun();
  const [whole, setWhole] = useState(false);
  const lines = accountOf(verdict);
  if (lines.length === 0) return null;
  const shown = lines.filter(({ level }, at) => whole || at < LINES_SHOWN || level === "serious");
  return (
    <section className="happened" aria-label="What happened">
      <h2>What happened</h2>
      <ul>
        {shown.map((line, at) => {
          const citation = citationFor(line, verdict);
          return (
            <li key={at}>
              <span>
                <Badge tone={TONES[line.level]}>{line.topic}</Badge>
              </span>
              <div>
                <Prose text={line.text} />
                {line.recover && (
                  <p className="muted">
                    To get it back: <code>{visible(line.recover)}</code>
                  </p>
                )}
              </div>
              {citation && (
                <button type="button" className="link" onClick={() => setParams(citationParams(citation))}>
                  turn {citation.turn}
                </button>
              )}
            </li>
          );
        })}
      </ul>
      {shown.length < lines.length && (
        <button type="button" className="link" onClick={() => setWhole(true)}>
          Show {lines.length - shown.length} more
        </button>
      )}
    </section>
  );
}
