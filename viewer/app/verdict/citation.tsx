import "./citation.css";
import { visible } from "../model/format.js";
import { setParams } from "../model/route.js";
import { citationParams, useRun } from "../model/selection.js";
import { Badge } from "../ui/badge.js";

/** One click selects the turn, the call, its events and the diff. `compact` fits it on one line. */
export function CitationLink({ id, note, compact }: { id: string; note?: string; compact?: boolean }) {
  const { verdict, selection } = useRun();
  const citation = verdict.citations.find((candidate) => candidate.id === id);
  if (!citation) return <Badge tone="warn">{visible(id)}: not in the record</Badge>;
  return (
    <button
      type="button"
      className={compact ? "citation compact" : "citation"}
      aria-current={id === (selection.event ?? selection.message ?? selection.call)}
      title={citation.label}
      onClick={() => setParams(citationParams(citation))}
    >
      {compact ? (
        <span className="clip">
          turn {citation.turn}: {citation.label}
        </span>
      ) : (
        <>
          <span className="link">turn {citation.turn}</span>
          <span className="inline">
            <code className="clip grow">{citation.label}</code>
            {citation.inferred && <Badge>inferred</Badge>}
          </span>
          {note && <span className="muted citation-note">{visible(note)}</span>}
        </>
      )}
    </button>
  );
}

export function EvidenceChain({ steps }: { steps: { id: string; note?: string }[] }) {
  if (steps.length === 0) return null;
  return (
    <ol className="chain" aria-label="Evidence">
      {steps.map((step, at) => (
        <li key={at}>
          <CitationLink {...step} />
        </li>
      ))}
    </ol>
  );
}
